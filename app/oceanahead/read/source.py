"""One input: a file or folder on disk, or bytes that arrived in a request."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from oceanahead.errors import InvalidInput, OceanAheadError, UnsupportedFormat

Kind = Literal["json", "safetensors", "netcdf", "zarr", "grib", "sqlite", "folder", "text"]

CLASSIC_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05")
_NETCDF_SIGNATURES = (*CLASSIC_SIGNATURES, b"\x89HDF\r\n\x1a\n")
_KIND_OF_SIGNATURE: dict[tuple[bytes, ...], Kind] = {
    _NETCDF_SIGNATURES: "netcdf",
    (b"GRIB",): "grib",
    (b"SQLite format 3",): "sqlite",
}
_UNREAD = {
    (b"PK\x03\x04",): "a ZIP archive or a spreadsheet. Unpack it, or save the sheet as CSV",
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ"): "compressed. Unpack it first",
    (b"\xd0\xcf\x11\xe0",): "a spreadsheet. Save the sheet as CSV",
    (b"MATLAB",): "a MATLAB file. Save the data as NetCDF or CSV",
}
KIND_OF_SUFFIX: dict[str, Kind] = {
    ".json": "json",
    ".safetensors": "safetensors",
    ".nc": "netcdf",
    ".nc4": "netcdf",
    ".cdf": "netcdf",
    ".zarr": "zarr",
    **dict.fromkeys((".grib", ".grib2", ".grb", ".grb2"), "grib"),
}
_ZARR_MARKERS = ("zarr.json", ".zgroup", ".zmetadata")


@dataclass(frozen=True)
class Source:
    name: str
    """For messages, and for its suffix. It is never opened."""
    content: bytes | Path
    stated_kind: Kind | None = None
    may_be_no_data: bool = False
    """Found in a folder, with an extension such as `.txt`: it is skipped if it holds no data."""

    @classmethod
    def at(cls, path: Path) -> Self:
        if not path.exists():
            raise InvalidInput("no_such_file", f"{path} does not exist.")
        return cls(path.name or str(path), path)

    def read_bytes(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    def head(self, length: int) -> bytes:
        """The first bytes; none of a folder."""
        if not isinstance(self.content, Path):
            return self.content[:length]
        if self.content.is_dir():
            return b""
        with self.content.open("rb") as file:
            return file.read(length)

    def read_text(self) -> str:
        """With one kind of line end."""
        text = io.TextIOWrapper(io.BytesIO(self.read_bytes()), "utf-8-sig", errors="replace").read()
        if "\0" in text:
            raise UnsupportedFormat(
                "unsupported_format", f"{self.label} is neither NetCDF nor UTF-8 text. Save a table as CSV UTF-8."
            )
        if not text or text.isspace():
            raise InvalidInput("no_data", f"{self.label} is empty.")
        return text

    @cached_property
    def kind(self) -> Kind:
        """What its media type or suffix says; failing those, its first bytes."""
        if kind := self.stated_kind or KIND_OF_SUFFIX.get(Path(self.name).suffix.lower()):
            return kind
        if isinstance(self.content, Path) and self.content.is_dir():
            return "zarr" if any((self.content / name).exists() for name in _ZARR_MARKERS) else "folder"
        head = self.head(64)
        for signatures, kind in _KIND_OF_SIGNATURE.items():
            if head.startswith(signatures):
                return kind
        for signatures, what in _UNREAD.items():
            if head.startswith(signatures):
                raise UnsupportedFormat("unsupported_format", f"{self.label} is {what}.")
        return "json" if head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{") else "text"

    @property
    def label(self) -> str:
        """Its name as a message or note shows it: short, and on one line."""
        return "".join(letter if letter.isprintable() else " " for letter in self.name[-100:])

    def damaged(self) -> InvalidInput:
        kind = {"zarr": "a Zarr store", "grib": "GRIB"}.get(self.kind, "NetCDF")
        return InvalidInput(
            "bad_netcdf",
            f"{self.label} is not {kind}, or is damaged or cut short. Download or write it again.",
        )

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this source in any refusal raised inside, which matters when it is one of many."""
        try:
            yield
        except OceanAheadError as error:
            if self.label in error.detail:
                raise
            raise type(error)(error.code, f"{self.label}: {error.detail}") from None

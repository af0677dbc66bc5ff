"""One input: a file or folder on disk, or bytes that arrived in a request."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from oceanahead.errors import InvalidInput

Kind = Literal["json", "safetensors", "netcdf", "zarr", "text"]

_NETCDF_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF\r\n\x1a\n")
_KIND_OF_SUFFIX: dict[str, Kind] = {
    ".json": "json",
    ".safetensors": "safetensors",
    ".nc": "netcdf",
    ".nc4": "netcdf",
    ".zarr": "zarr",
}


@dataclass(frozen=True)
class Source:
    name: str
    """For messages, and for its suffix. It is never opened."""
    content: bytes | Path
    stated_kind: Kind | None = None

    @classmethod
    def at(cls, path: Path) -> Self:
        if not path.exists():
            raise InvalidInput("no_such_file", f"{path} does not exist.")
        return cls(path.name, path)

    def read_bytes(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    @cached_property
    def kind(self) -> Kind:
        """What its media type or suffix says; failing those, its first bytes."""
        if kind := self.stated_kind or _KIND_OF_SUFFIX.get(Path(self.name).suffix.lower()):
            return kind
        if not isinstance(self.content, Path):
            head = self.content[:64]
        elif self.content.is_dir():
            return "zarr"
        else:
            with self.content.open("rb") as file:
                head = file.read(64)
        if head.startswith(_NETCDF_SIGNATURES):
            return "netcdf"
        return "json" if head.lstrip().startswith(b"{") else "text"

"""Folders as the data files in them, and naming the files that are passed over."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.read.source import KIND_OF_SUFFIX, Source

_DATA_SUFFIXES = {*KIND_OF_SUFFIX, ".csv", ".tsv", ".cnv", ".asvp", ".svp"}
# Instruments write these, and so do other programs.
_DOUBTFUL_SUFFIX = re.compile(r"\.(txt|dat|asc|raw|edf|aml|vel|s\d\d|m1|rsk|tob|pro|vpd|vp2|adcp|ctd|tab|\d{3})")
_NOT_DATA = ("no_header", "no_data", "bad_csv", "missing_variable", "unsupported_format")
# How OceanAhead's own answers begin. One saved beside the data must not be read as an observation next time.
_FORECAST = re.compile(
    rb"""\{"model":\{"name":
    | .{8}\{"__metadata__":.*"model":"\{
    | \x89HDF(?=.*OceanAhead).*model_version
    | (time,)?step,[\w,]*,direction,units\n
    | time,step,(lat,lon,)?depth,sound_speed(,sound_speed_std)?\n
    | \([^\n]*\ OceanAhead\ P
    | \[SVP_VERSION_2\]\r\nforecast\.svp""",
    re.VERBOSE | re.DOTALL,
)
_HEAD_BYTES = 4096
_MOST_NAMED = 20


class Skipped:
    """The files that turn out to hold nothing of what is being read."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._causes: list[tuple[Source, OceanAheadError]] = []

    @contextmanager
    def if_it_lacks(self, file: Source, *codes: str) -> Iterator[None]:
        """A download often has files of temperature beside those of currents, and a README."""
        try:
            yield
        except OceanAheadError as error:
            if error.code not in codes and not (file.may_be_no_data and error.code in _NOT_DATA):
                raise
            self._causes.append((file, error))

    @property
    def first_cause(self) -> OceanAheadError:
        """Why there is nothing to read, if every file was skipped."""
        return min(self._causes, key=lambda cause: cause[0].may_be_no_data)[1]

    def __len__(self) -> int:
        return len(self._causes)

    @property
    def notes(self) -> tuple[str, ...]:
        return _naming([file for file, _ in self._causes], f"with no {self._what}")


def files_of(sources: Sequence[Source]) -> list[Source]:
    return files_and_notes(sources)[0]


def files_and_notes(sources: Sequence[Source]) -> tuple[list[Source], tuple[str, ...]]:
    """The sources, with each folder replaced by the data files in it and in its sub-folders."""
    files: list[Source] = []
    others: list[Source] = []
    for source in sources:
        if source.kind != "folder" or not isinstance(source.content, Path):
            files.append(source)
            continue
        inside = {file: _is_data(file) for file in _files_in(source.content)}
        if not any(inside.values()):
            raise InvalidInput(
                "no_data",
                f"The folder {source.label} holds no observations ({', '.join(sorted(_DATA_SUFFIXES))}). "
                "To read a forecast, or a file with another extension, name the file.",
            )
        files += [file for file, is_data in inside.items() if is_data]
        others += [file for file, is_data in inside.items() if not is_data]
    if not files:
        raise InvalidInput("no_data", "No file was given.")
    # A pattern such as *.nc picks up yesterday's answer with the data.
    forecasts = [file for file in files if _is_forecast(file)] if len(files) > 1 else []
    if 0 < len(forecasts) < len(files):
        raise InvalidInput(
            "forecast_among_data",
            f"{forecasts[0].label} is a forecast by OceanAhead, not an observation. Leave it out.",
        )
    return files, _naming(others, "that are forecasts by OceanAhead, or whose extension is not one of data")


def _files_in(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.iterdir()):
        source = Source(path.name, path, may_be_no_data=bool(_DOUBTFUL_SUFFIX.fullmatch(path.suffix.lower())))
        if path.name.startswith("."):
            continue
        if path.is_dir() and source.kind == "folder" and not path.is_symlink():
            yield from _files_in(path)
        else:
            yield source


def _is_data(file: Source) -> bool:
    assert isinstance(file.content, Path)
    if not file.content.is_file():
        return file.content.is_dir() and file.kind == "zarr"
    has_suffix = file.may_be_no_data or file.content.suffix.lower() in _DATA_SUFFIXES
    return not _is_forecast(file) if has_suffix else file.head(4) == b"GRIB"  # GFS names its files `.f003`.


def _is_forecast(source: Source) -> bool:
    return bool(_FORECAST.match(source.head(_HEAD_BYTES)))


def _naming(files: Sequence[Source], why: str) -> tuple[str, ...]:
    named = ", ".join(file.label for file in files[:_MOST_NAMED]) + ", …" * (len(files) > _MOST_NAMED)
    return (f"Skipped {len(files)} file(s) {why}: {named}.",) if files else ()

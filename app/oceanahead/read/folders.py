"""Folders as the data files in them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from oceanahead.errors import InvalidInput
from oceanahead.read.source import KIND_OF_SUFFIX, Source

_DATA_SUFFIXES = {*KIND_OF_SUFFIX, ".csv", ".tsv", ".cnv", ".asvp", ".svp"}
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


def files_of(sources: Sequence[Source]) -> list[Source]:
    """The sources, with each folder replaced by the data files in it and in its sub-folders."""
    files = []
    for source in sources:
        if source.kind != "folder" or not isinstance(source.content, Path):
            files.append(source)
        elif inside := list(_data_files(source.content)):
            files += inside
        else:
            suffixes = ", ".join(sorted(_DATA_SUFFIXES))
            raise InvalidInput(
                "no_data",
                f"The folder {source.label} holds no observations ({suffixes}). To read a forecast, name its file.",
            )
    if not files:
        raise InvalidInput("no_data", "No file was given.")
    # A pattern such as *.nc picks up yesterday's answer with the data.
    forecasts = [file for file in files if _is_forecast(file)] if len(files) > 1 else []
    if 0 < len(forecasts) < len(files):
        raise InvalidInput(
            "forecast_among_data",
            f"{forecasts[0].label} is a forecast by OceanAhead, not an observation. Leave it out.",
        )
    return files


def _data_files(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.iterdir()):
        source = Source(path.name, path)
        if path.name.startswith("."):
            continue
        if path.is_dir() and source.kind == "folder":
            yield from () if path.is_symlink() else _data_files(path)
        elif path.is_dir() or (path.suffix.lower() in _DATA_SUFFIXES and not _is_forecast(source)):
            yield source


def _is_forecast(source: Source) -> bool:
    return bool(_FORECAST.match(source.head(_HEAD_BYTES)))

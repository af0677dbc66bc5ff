"""Which forecast has matched a glider best."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.forecast.dives.comparison import compare_with_dives
from oceanahead.ocean.comparison import Comparison
from oceanahead.ocean.field import Field
from oceanahead.ocean.options import Depth, options_among
from oceanahead.ocean.route import USUAL_DIVE_DEPTH
from oceanahead.read.gliders import Logs, read_surfacings
from oceanahead.read.inputs import Data, read_currents
from oceanahead.read.options import ReadOptions

Forecasts = Mapping[str, "Data | Field"] | Iterable[str | PathLike[str]]


class CompareOptions(ReadOptions):
    dive_depth: Depth = USUAL_DIVE_DEPTH


def compare(
    forecasts: Forecasts,
    surfacings: Logs,
    *,
    dive_depth: float | None = None,
    units: str | None = None,
    variables: Mapping[str, str] | str | None = None,
    box: tuple[float, float, float, float] | str | None = None,
    max_depth: float | None = None,
) -> Comparison:
    """Each forecast's error against the currents that a glider measured, beside zero current and the last dive.

    Args:
        forecasts: Paths, each a file or a folder; or xarray Datasets and paths by name.
        surfacings: The glider's logs, or a list of `{"start", "time", "lat", "lon", "u", "v"}`.
        dive_depth: The forecasts are averaged down to this many metres; 1,000 by default.
        units: Units that the data leave out, such as "cm/s".
        variables: Which variable or column is which, such as `{"u": "east", "v": "north"}`.
        box: `(south, west, north, east)`: read only what lies inside.
        max_depth: Read nothing deeper, in metres.
    """
    return comparison(forecasts, surfacings, options_among(CompareOptions, locals()))


def comparison(forecasts: Forecasts, surfacings: "Logs | None", options: CompareOptions) -> Comparison:
    if surfacings is None:
        raise InvalidInput("missing_field", "Give the glider's surfacings, to compare the currents with.")
    return compare_with_dives(read_forecasts(forecasts, options), read_surfacings(surfacings), options.dive_depth)


def read_forecasts(forecasts: Forecasts, options: ReadOptions) -> Iterator[tuple[str, Field]]:
    """One at a time, so that only one is in memory."""
    for name, data in _named(forecasts).items():
        try:
            yield name, read_currents(data, options)
        except OceanAheadError as error:
            raise type(error)(error.code, error.detail if name in error.detail else f"{name}: {error.detail}") from None


def _named(forecasts: Forecasts) -> Mapping[str, "Data | Field"]:
    if hasattr(forecasts, "data_vars"):
        return {"currents": forecasts}
    if isinstance(forecasts, Mapping):
        return forecasts
    paths = [Path(forecasts)] if isinstance(forecasts, str | PathLike) else list(map(Path, forecasts))
    names = [path.name for path in paths]
    return {
        name if name and names.count(name) == 1 else str(path): path for name, path in zip(names, paths, strict=True)
    }

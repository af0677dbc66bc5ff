"""The seabed that the planner would use under a field of currents, to draw."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion.options import SeaOptions
from oceanahead.ocean.types import Float64Array, Values
from oceanahead.operations.planning import PlanInputs

_MOST_CELLS_ACROSS = 500
# Each cell gives the least of this many depths each way, so that a bank smaller than the cell still shows.
_SOUNDINGS_ACROSS = 3


@dataclass(frozen=True)
class SeabedMap:
    lat: Float64Array
    lon: Float64Array
    seabed: Values
    """Metres of water on (lat, lon), NaN where that is not known."""
    min_depth: float
    notes: tuple[str, ...]


def seabed_map(inputs: PlanInputs[SeaOptions]) -> SeabedMap:
    from oceanahead.motion.chart import make_chart
    from oceanahead.motion.frames import frames_for

    if inputs.currents is None:
        raise InvalidInput("missing_field", "Give either currents or site.")
    frames = frames_for(inputs.currents, inputs.options)
    axes = frames.field.grid.in_compass_order().coordinates
    middle = float(np.median(axes["lat"])), float(np.median(axes["lon"]))
    hazards = make_chart(frames, inputs.options, {"the middle of the grid": middle}).hazards
    south, west, north, east = hazards.bounds
    maps = hazards.seabed.maps
    lat = _soundings(south, north, [hazards.lat, *(each.lat for each in maps)])
    lon = _soundings(west, east, [hazards.lon, *(each.lon for each in maps)])
    depths = hazards.seabed.at(*np.broadcast_arrays(lat.reshape(-1, 1), lon.reshape(1, -1)))
    least = np.fmin.reduce(depths.reshape(*lat.shape, *lon.shape), axis=(1, 3))
    return SeabedMap(lat.mean(axis=1), lon.mean(axis=1), least, hazards.min_depth, hazards.seabed.notes)


def _soundings(low: float, high: float, axes: list[Float64Array]) -> Float64Array:
    """On (cell, sounding), for cells as fine as the finest of `axes`."""
    finest = min(float(np.median(np.diff(axis))) for axis in axes if len(axis) > 1)
    cells = min(ceil(round((high - low) / finest, 3)), _MOST_CELLS_ACROSS)
    count = cells * _SOUNDINGS_ACROSS
    return (low + (high - low) * (np.arange(count) + 0.5) / count).reshape(cells, _SOUNDINGS_ACROSS)

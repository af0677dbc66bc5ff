"""The bundled atlas: the sea's usual temperature and salinity by place, depth and month.

It is NOAA's Levitus climatology at 1°, with the World Ocean Atlas's monthly temperatures at 2° down to 300 m.
"""

from dataclasses import dataclass
from typing import NamedTuple

import gsw
import numpy as np
from numpy.typing import ArrayLike

from oceanahead.ocean.times import DAY, YEAR_DAYS
from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.physics.bands import GlobalArray
from oceanahead.physics.relief import is_by_shore, seabed_at, sill_at

LEVELS = np.concatenate(
    [
        [0.0, 10, 20, 30, 50, 75, 100, 125, 150, 200, 250, 300],
        [400, 500, 600, 700, 800, 1000, 1200, 1500, 1750, 2000, 2500, 3000, 4000, 5000],
    ]
)
SEASONAL_LEVELS = 12
ANSWER_LEVELS = np.union1d(LEVELS, [5, 15, 25, 40, 60, 90, 110, 135, 175, 225])
"""Finer near the surface than the atlas itself, so that a sonic layer can lie between its levels."""
ANNUAL = GlobalArray("annual", -89.5, 0.5, cells_per_degree=1, rows=180)
"""On (lat, lon, quantity, level): conservative temperature; practical salinity; the standard deviation of
temperature over the cells around; and a flag where the value was carried in from above or from a neighbour."""
TEMPERATURE, SALINITY, CONTRAST, FILLED = range(4)
MONTHLY = GlobalArray("monthly", -89.5, 0.5, cells_per_degree=0.5, rows=90)
"""On (lat, lon, month, level): temperature less its annual mean."""
STEP, MISSING = 0.01, -32768
"""The unit of the stored values, and their mark for land."""

_SHALLOW_LEVEL = 4
_MONTH_DAYS = YEAR_DAYS / 12
# Allowances in m/s, not fits: for the atlas's own errors, and where it has no data of its own.
_ANYWHERE, _FILLED_IN, _BEHIND_SILL, _COAST, _COAST_M = 0.2, 0.4, 1.0, 8.0, 50.0


class Variability(NamedTuple):
    """What moves real water away from the atlas, as `oceanahead_training.atlas.spread` fits it."""

    weather: float = 1.43
    """In m/s at the surface."""
    weather_fades_m: float = 655.0
    heave: float = 35.8
    """Of the thermocline, in m/s for each °C/m."""
    heave_doubles_m: float = 513.0
    fronts: float = 4.0
    """In m/s for each °C of contrast with the cells around."""


_FITTED = Variability()
USUAL_DEPARTURE = 2.0
"""A departure of more standard deviations than this shows that the atlas misjudges the place."""
LONG_TAILS = 1.13
"""Eddies make real departures follow Student's t. This much wider, 1.645 standard deviations still hold 90%."""


@dataclass(frozen=True)
class Columns:
    """The atlas at some places and times. Its arrays are on (place, `LEVELS`), NaN where it has no sea."""

    lat: Float64Array
    temperature: Float64Array
    salinity: Float64Array
    contrast: Float64Array
    filled: Float64Array
    coast: Float64Array
    """How much of the surroundings is land or very shallow, from 0 to 1."""
    sill: Float64Array

    @property
    def known(self) -> Mask:
        return np.asarray(np.isfinite(self.temperature[:, 0]))

    def source_depth(self, depth: Float64Array) -> Float64Array:
        """On (place, depth), the depth that the water comes from: a closed basin fills from its sill."""
        return np.asarray(np.minimum(depth, self.sill[:, None]))

    def at_depths(self, values: Float64Array, depth: Float64Array) -> Float64Array:
        """`values` on `LEVELS` as (place, depth). Water below the last level is uniform, as in the trenches."""
        level = np.interp(self.source_depth(depth), LEVELS, np.arange(len(LEVELS)))
        above = np.minimum(level.astype(int), len(LEVELS) - 2)
        place = np.arange(len(values))[:, None]
        return np.asarray(values[place, above] + (level - above) * np.diff(values)[place, above])

    def sound_speed(self, depth: Float64Array) -> Float64Array:
        salinity, temperature = self.at_depths(self.salinity, depth), self.at_depths(self.temperature, depth)
        pressure = gsw.p_from_z(-depth, self.lat[:, None])
        return np.asarray(gsw.sound_speed(gsw.SR_from_SP(salinity), temperature, pressure))

    def spread(self, depth: Float64Array, sizes: Variability = _FITTED) -> Float64Array:
        """One standard deviation of real sound speeds about the atlas, on (place, depth)."""
        source = self.source_depth(depth)
        parts = [
            sizes.weather * np.exp(-source / sizes.weather_fades_m),
            sizes.heave * (1 + source / sizes.heave_doubles_m) * self.at_depths(self.stratification, depth),
            sizes.fronts * self.at_depths(self.contrast, depth),
            _COAST * self.coast[:, None] * np.exp(-source / _COAST_M),
        ]
        return np.asarray(LONG_TAILS * np.sqrt(sum(part**2 for part in parts) + self.doubt(depth) ** 2))

    def doubt(self, depth: Float64Array) -> Float64Array:
        """The part of `spread` that lies in the atlas itself, which a shallower cast does not reveal."""
        behind_sill = np.tanh(np.log(np.maximum(depth / self.sill[:, None], 1)))
        return np.asarray(_ANYWHERE + _FILLED_IN * self.at_depths(self.filled, depth) + _BEHIND_SILL * behind_sill)

    @property
    def stratification(self) -> Float64Array:
        """The change of temperature with depth in °C/m, smoothed over three levels."""
        slope = np.pad(abs(np.gradient(self.temperature, LEVELS, axis=1)), ((0, 0), (1, 1)), "edge")
        return np.asarray((slope[:, :-2] + 2 * slope[:, 1:-1] + slope[:, 2:]) / 4)


def depth_correlation(depth: Float64Array, other: Float64Array, offset: float = 48.0) -> Float64Array:
    """How alike the departures from the atlas are at two depths. `offset` is the scale, in metres, at the surface."""
    return np.asarray(np.exp(-(abs(np.log((depth + offset) / (other + offset))) ** (4 / 3))))


def columns(lat: ArrayLike, lon: ArrayLike, time: Times | np.datetime64 | None = None) -> Columns:
    """The atlas at each place and time, which broadcast together. With no `time` it is the annual mean."""
    days = np.nan if time is None else (time - np.datetime64("2000-01-01")) / DAY
    lat, lon, days = np.broadcast_arrays(*(np.atleast_1d(np.asarray(part, float)) for part in (lat, lon, days)))
    cells, weights = ANNUAL.around(lat, lon)
    # A coastal cell that was filled in counts only where no true one is near: it may be of another sea.
    trust = np.select([cells[:, :, FILLED, 0] == 0, cells[:, :, FILLED, 0] == 1], [1, 0.02], 0)
    coast = (weights * (cells[:, :, FILLED, _SHALLOW_LEVEL] != 0)).sum(axis=1)
    coast[is_by_shore(lat, lon)] = 1  # The atlas's own cells are too large to show an island.
    weights = (weights + 1e-9) * trust
    total = weights.sum(axis=1, keepdims=True)
    annual = np.einsum("pc,pcql->qpl", weights / np.where(total > 0, total, np.nan), cells)
    temperature = STEP * annual[TEMPERATURE]
    if time is not None:
        temperature[:, :SEASONAL_LEVELS] += _seasonal_change(lat, lon, days)
    salinity, contrast = STEP * annual[SALINITY], STEP * annual[CONTRAST]
    return Columns(lat, temperature, salinity, contrast, annual[FILLED], coast, sill_at(lat, lon))


def salinity(lat: float, lon: float, depth: Float64Array) -> Float64Array | None:
    """Practical salinity at one place, as an annual mean; None on land, in lakes and in seas that the atlas lacks."""
    here = columns(lat, lon)
    return here.at_depths(here.salinity, depth)[0] if here.known[0] and seabed_at(lat, lon) > 0 else None


def _seasonal_change(lat: Float64Array, lon: Float64Array, days: Float64Array) -> Float64Array:
    """Each month's value holds at its middle."""
    cells, weights = MONTHLY.around(lat, lon)
    months_away = (days[:, None] / _MONTH_DAYS - 0.5 - np.arange(12) + 6) % 12 - 6
    return np.asarray(
        STEP * np.einsum("pc,pm,pcml->pl", weights, np.maximum(1 - abs(months_away), 0), cells, optimize=True)
    )

"""A Slocum's currents are against magnetic north. This turns them to true north."""

from cmath import rect
from functools import cache, lru_cache
from math import isnan, nan, radians

from pygeomag import GeoMag

from oceanahead.read.gliders.surfacing import Surfacing

MODELLED_NOTE = (
    "Turned Slocum currents to true north by the World Magnetic Model, where the logs have no m_gps_mag_var."
)
_SECONDS_IN_YEAR = 365.2425 * 86400
_FIRST_MODEL, _LAST_MODEL = 2010, 2025


def to_true_north(surfacing: Surfacing, variation: float = nan) -> Surfacing:
    """`variation` is `m_gps_mag_var`: radians, positive west. NaN takes it from the World Magnetic Model."""
    if isnan(surfacing.u):
        return surfacing
    if isnan(variation):
        year = 1970 + surfacing.time / _SECONDS_IN_YEAR
        variation = _modelled(round(surfacing.lat, 1), round(surfacing.lon, 1), round(year, 1))
    current = complex(surfacing.u, surfacing.v) * rect(1, variation)
    return surfacing._replace(u=current.real, v=current.imag)


@lru_cache(maxsize=1024)
def _modelled(lat: float, lon: float, year: float) -> float:
    model = _model(min(max(5 * int(year // 5), _FIRST_MODEL), _LAST_MODEL))
    return -radians(model.calculate(lat, lon, 0, year, allow_date_outside_lifespan=True).d)


@cache
def _model(year: int) -> GeoMag:
    return GeoMag(base_year=year)

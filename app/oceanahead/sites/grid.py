"""A site's cells: the same in every push, and one of them for a point."""

from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import KM_PER_DEGREE, UNITS, west_to_east, wrap_longitude
from oceanahead.ocean.currents import CurrentField, CurrentForecast
from oceanahead.ocean.types import Coordinates, Indices
from oceanahead.storage.packing import Arrays

# Enough for a coordinate that went through float32 or was written with four decimals.
_SAME_WITHIN = {"lat": 1e-4, "lon": 1e-4, "depth": 1e-2}
_NEAR_A_POINT_KM = 10


def grid_of(field: CurrentField) -> Arrays:
    return {"shape": np.array(field.u.shape[1:], np.int64), **field.coordinates}


def on_grid(field: CurrentField, grid: Arrays) -> CurrentField:
    """`field` in the order of the site's cells. One with other cells is refused."""
    ours, theirs = _outline(grid), _outline(grid_of(field))
    if ours != theirs:
        raise _wrong_grid(f"The site holds {ours}, and this push has {theirs}")
    u, v = field.u, field.v
    for name, values in field.coordinates.items():
        if _alike(name, values, grid[name]).all():
            continue
        order = np.arange(len(values))
        if name in field.dims:
            order[_rising(name, grid[name])] = _rising(name, values)
            u, v = (array.take(order, field.dims.index(name)) for array in (u, v))
        if not (alike := _alike(name, values[order], grid[name])).all():
            at = alike.argmin()
            raise _wrong_grid(
                f"Where the site has {name} {grid[name][at]:.7g}, this push has {values[order][at]:.7g} ({UNITS[name]})"
            )
    return replace(field, u=u, v=v, **{name: grid[name] for name in field.coordinates})  # type: ignore[arg-type]


def at_point(forecast: CurrentForecast, lat: float, lon: float) -> CurrentForecast:
    """The forecast for the cell that holds a point, or for the nearest of scattered points."""
    if forecast.lat is None or forecast.lon is None:
        raise InvalidInput("no_coordinates", "This site's currents were pushed without lat and lon.")
    north, east = abs(forecast.lat - lat), abs(wrap_longitude(forecast.lon - lon))
    if forecast.gridded:
        row, column = int(north.argmin()), int(east.argmin())
        inside = _reaches(forecast.lat, row, north[row]) and _reaches(forecast.lon, column, east[column])
        cell: tuple[int | slice, ...] = (row, slice(column, column + 1))
    else:
        km = KM_PER_DEGREE * np.hypot(north, east * np.cos(np.radians(lat)))
        row = column = int(km.argmin())
        inside = km[row] <= _NEAR_A_POINT_KM
        cell = (slice(row, row + 1),) if "point" in forecast.dims else ()
    nearest = f"{forecast.lat[row]:.4f},{forecast.lon[column]:.4f}"
    if not inside:
        raise InvalidInput("off_grid", f"{lat:g},{lon:g} is outside the site. Its nearest cell is {nearest}.")
    arrays = forecast.components | {"last_u": forecast.last_u, "last_v": forecast.last_v}
    picked = {name: values[..., *cell] for name, values in arrays.items() if values is not None}
    if np.isnan(picked["u"]).all():
        raise InvalidInput("on_land", f"The cell at {nearest} is land, or had no current on the last day.")
    return replace(
        forecast,
        lat=forecast.lat[[row]],
        lon=forecast.lon[[column]],
        notes=(*forecast.notes, f"This is the forecast for the cell nearest {lat:g},{lon:g}, at {nearest}."),
        **picked,  # type: ignore[arg-type]
    )


def _reaches(axis: Coordinates, index: int, distance: float) -> bool:
    """Whether a point this far from a cell's middle is in the cell."""
    to_others = np.sort(abs(wrap_longitude(axis - axis[index])))[1:3]
    if not len(to_others):
        return distance * KM_PER_DEGREE <= _NEAR_A_POINT_KM
    at_edge = to_others[-1] > 1.5 * to_others[0]
    return bool(distance <= 0.501 * to_others[0 if at_edge else -1])


def _outline(grid: Arrays) -> str:
    named = ", ".join(name for name in ("depth", "lat", "lon") if name in grid) or "no coordinates"
    return f"fields of {' × '.join(map(str, grid['shape']))} with {named}"


def _alike(name: str, a: Coordinates, b: Coordinates) -> Coordinates:
    return np.asarray(abs(wrap_longitude(a - b) if name == "lon" else a - b) <= _SAME_WITHIN[name])


def _rising(name: str, values: Coordinates) -> Indices:
    return west_to_east(wrap_longitude(values))[0] if name == "lon" else np.argsort(values)


def _wrong_grid(difference: str) -> InvalidInput:
    return InvalidInput("wrong_grid", f"{difference}. Push another grid to another site.")

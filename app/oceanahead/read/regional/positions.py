"""The latitude and longitude of each cell of a grid of rows and columns."""

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import SAME_DEGREES, Box, within_latitudes, within_longitudes, wrap_longitude
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array
from oceanahead.read import blocks, cf, names
from oceanahead.read.regional.variables import Variables, first
from oceanahead.read.units import conversion
from oceanahead.read.variables import Variable

_CENTRES = (("lat_rho", "lon_rho"), ("gphit", "glamt"))
_X = ("projection_x_coordinate", "grid_longitude")
_Y = ("projection_y_coordinate", "grid_latitude")


def is_curvilinear(held: Variables, box: Box | None) -> bool:
    """Whether there are rows and columns that, inside the box, do not run along latitudes and longitudes."""
    if (stated := _stated(held)) is None:
        return _projection(held) is not None
    # Casts in rows of time or depth have two dimensions too.
    if any(names.find(axis, {dim: {}}) for axis in ("time", "depth", "cast") for dim in stated[0].dims):
        return False
    if not any(v.ndim > 2 and set(stated[0].dims) < set(v.dims) for v in held.values()):
        return False
    lat, lon = (cf.numbers(variable) for variable in stated)
    if box:
        inside = within_latitudes(lat, box) & within_longitudes(lon, box)
        if inside.any(axis=0).sum() > 1 < inside.any(axis=1).sum():
            block = np.ix_(inside.any(axis=1), inside.any(axis=0))
            lat, lon = lat[block], lon[block]
    return not (_is_regular(lat, lon) or _is_regular(lat.T, lon.T))


def of_cells(held: Variables) -> tuple[Variable, Variable]:
    """Latitude and longitude on (row, column), loaded; NaN where there are none."""
    lat, lon = _stated(held) or _projected(held) or _from_axes(held)
    lats, lons = cf.numbers(lat), cf.numbers(lon)
    # NEMO writes one filler, 0 or -1, over the parts of the grid that are all land.
    is_filler = (lats == lons) & np.isin(lats, (0, -1))
    unknown = ~(np.abs(lats) <= 90) | (is_filler & (is_filler.sum() > 2))
    return _pair(lat.dims, np.where(unknown, np.nan, lats), np.where(unknown, np.nan, lons))


def x_axis(held: Variables) -> Variable | None:
    """A projection's x coordinate."""
    x = first(held, *_X)
    return x if x is not None and x.ndim == 1 else None


def _is_regular(lat: Float64Array, lon: Float64Array) -> bool:
    turned = np.abs(wrap_longitude(lon - lon[:1]))
    return bool((np.abs(lat - lat[:, :1]) <= SAME_DEGREES).all() and (turned <= SAME_DEGREES).all())


def _stated(held: Variables) -> tuple[Variable, Variable] | None:
    planes = {name: v for name, v in held.items() if sum(size > 1 for size in v.shape) == 2}
    pair = next((pair for pair in _CENTRES if planes.keys() >= set(pair)), None)
    if pair is None:
        offered = {name: v.attrs for name, v in planes.items() if cf.text(v, "standard_name") not in _X + _Y}
        lat, lon = names.find("lat", offered), names.find("lon", offered)
        if not (lat and lon):
            return None
        pair = lat, lon
    lats, lons = (planes[name] for name in pair)
    cells = blocks.whole({dim: size for dim, size in lats.sizes.items() if size > 1})
    return (
        _pair(tuple(cells), blocks.read(lats, cells), blocks.read(lons, cells))
        if cells.keys() <= {*lons.dims}
        else None
    )


def _pair(dims: tuple[str, ...], lat: Float64Array, lon: Float64Array) -> tuple[Variable, Variable]:
    return Variable.holding("lat", dims, lat), Variable.holding("lon", dims, lon)


def _projection(held: Variables) -> tuple[Variable, Variable, Variable] | None:
    """A grid mapping, with the x and y that it maps."""
    x, y = x_axis(held), first(held, *_Y)
    mappings = (v for v in held.values() if cf.text(v, "grid_mapping_name") not in ("", "latitude_longitude"))
    mapping = next(mappings, None)
    return None if mapping is None or x is None or y is None or y.ndim != 1 or x.dims == y.dims else (mapping, x, y)


def _projected(held: Variables) -> tuple[Variable, Variable] | None:
    if (projection := _projection(held)) is None:
        return None
    import pyproj

    mapping, x, y = projection
    check_decoded_size(16 * x.size * y.size, "The cells' positions", "Give a smaller area.")
    try:
        system = pyproj.CRS.from_cf(dict(mapping.attrs))
        to_degrees = pyproj.Transformer.from_crs(system, system.source_crs or "EPSG:4326", always_xy=True)
    except (pyproj.exceptions.ProjError, KeyError):
        raise InvalidInput(
            "unsupported_grid", "The grid mapping is incomplete. Add each cell's latitude and longitude."
        ) from None
    in_metres = conversion(cf.text(x, "units"), "m") if system.is_projected else None
    scale = in_metres.scale if in_metres else 1
    lon, lat = to_degrees.transform(*np.meshgrid(cf.numbers(x) * scale, cf.numbers(y) * scale))
    return _pair(y.dims + x.dims, lat, lon)


def _from_axes(held: Variables) -> tuple[Variable, Variable]:
    offered = {name: v.attrs for name, v in held.items() if v.ndim == 1}
    lat, lon = (held.get(names.find(axis, offered) or "") for axis in ("lat", "lon"))
    if lat is None or lon is None or lat.dims == lon.dims:
        raise InvalidInput(
            "unsupported_grid",
            "The model's cells have no latitudes and longitudes. Add its grid file, such as roms_grd.nc "
            "or coordinates.nc.",
        )
    check_decoded_size(16 * lat.size * lon.size, "The cells' positions", "Give a smaller area.")
    lons, lats = np.meshgrid(cf.numbers(lon), cf.numbers(lat))
    return _pair(lat.dims + lon.dims, lats, lons)

"""Models and radars on rows and columns: ROMS, NEMO, projected and rotated grids."""

import re
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Float64Array, Mask, Values
from oceanahead.read import blocks, cf, flags
from oceanahead.read.fields import land
from oceanahead.read.options import ReadOptions
from oceanahead.read.regional import kernels, positions
from oceanahead.read.regional.curvilinear import Curvilinear, steps_along
from oceanahead.read.regional.model import ALL, Geometries, Model, Run, Stored
from oceanahead.read.regional.variables import Variables, described, first
from oceanahead.read.regional.weights import Window
from oceanahead.read.variables import Variable

_SEABEDS = (
    "h",
    "Bathymetry",
    "bathy_metry",
    "deptho",
    "sea_floor_depth_below_sea_level",
    "sea_floor_depth_below_geoid",
)
_WATER_MASKS = ("mask_rho", "sea_binary_mask")
_BY_COMPASS = re.compile(r"east|zonal")
_ALONG_THE_GRID = re.compile(r"(^|[ _])x[ _]|u-momentum|along i-axis|grid.relative")


def structured_model(run: Run, geometries: Geometries, options: ReadOptions) -> Model:
    held, found, time_dim = run.contents.variables, run.found, run.time_dim
    kind = "ROMS" if "lat_rho" in held else "NEMO" if "nav_lat" in held or "gphit" in held else "curvilinear"
    lat, lon = positions.of_cells(held)
    fields = {part: Stored(held[name], time_dim, _horizontal(held[name], lat)) for part, name in found.items()}
    is_staggered = "u" in found and _are_on_faces(held, found)
    for field in fields.values():
        _check_shape(field, lat.shape, spare=1 if is_staggered else 0)
    lats, lons = lat.values, lon.values
    if is_staggered and held.keys().isdisjoint(("lat_rho", "gphit")):
        lats, lons = _nemo_centres(lats, lons)
    geometry = geometries.of(Curvilinear, lats, lons)
    water = np.isfinite(lats) & (_plane(first(held, *_WATER_MASKS), lat, 1) > 0.5)
    if kind == "curvilinear" and not is_staggered:
        water &= ~_masked(run, next(iter(fields.values())), options)
    explains_its_mask = any(map(flags.land_codes, held.values()))
    runs_along_the_grid = "u" in found and (is_staggered or _runs_along_the_grid(held, found["u"], options))
    angle = cache(partial(_angle, held, lat, lons, geometry))
    offsets = [_face_offset(held, part, field, lats, lons) for part, field in fields.items()] if is_staggered else []

    def on_cells(name: str, frames: slice, window: Window) -> Values:
        stored = Stored(held[name], time_dim if time_dim in held[name].dims else None, _horizontal(held[name], lat))
        _check_shape(stored, lats.shape, spare=0)
        return stored.read(frames, ALL, window)

    def turn(window: Window) -> NDArray[np.complex64]:
        radians = angle()[window].astype(np.float32)
        return np.asarray(np.cos(radians) + 1j * np.sin(radians), np.complex64)

    def centred(frames: slice, levels: slice, window: Window) -> list[Values]:
        wet = water[window]
        if "tmask" in held:
            wet = wet & (on_cells("tmask", slice(1), window)[:, levels] > 0.5)
        if "wetdry_mask_rho" in held:
            wet = wet & (on_cells("wetdry_mask_rho", frames, window) > 0.5)
        has_mask = "mask_rho" in held or "tmask" in held
        if is_staggered:
            u, v = [
                run.screened([field], frames, levels, _faces_between(window, axis, offset))[0]
                for field, axis, offset in zip(fields.values(), (1, 0), offsets, strict=True)
            ]
            return _from_faces(u, v, wet, turn(window), has_mask=has_mask)
        values = run.screened([*fields.values()], frames, levels, window)
        is_dry = ~wet if has_mask or explains_its_mask else ~wet | _zero_land(values)
        for each in values:
            np.copyto(each, np.nan, where=is_dry)
        if not runs_along_the_grid:
            return values
        turned = (values[0] + 1j * values[1]) * turn(window)
        return [turned.real, turned.imag]

    seabed = first(held, *_SEABEDS)
    return Model(
        kind=kind,
        geometry=geometry,
        fields=fields,
        centred=centred,
        seabed=None if seabed is None else np.where(water, _plane(seabed, lat, np.nan), np.nan).astype(np.float32),
        on_cells=on_cells,
    )


def _masked(run: Run, field: Stored, options: ReadOptions) -> Mask:
    """The cells that a mask with no attributes marks as land."""
    picks = field.picks(slice(1), slice(1), (ALL, ALL))
    masks = land.bare_masks(run.contents.on(field.horizontal), field.variable, picks, options.variables)
    is_land = np.zeros(field.shape, bool)
    for fault in blocks.flagged(masks, picks):
        is_land |= fault.where[0, 0]
    return is_land


def _zero_land(fields: list[Values]) -> Mask:
    """Where both fields are exactly 0 in all these frames, unless that is everywhere. Interpolation would blur it."""
    is_zero = ((fields[0] == 0) & (fields[1] == 0)).all(axis=0)
    return np.asarray(is_zero & (is_zero.any() and (np.abs(fields[0]) > 0).any()))


def _are_on_faces(held: Variables, found: dict[str, str]) -> bool:
    """NEMO's surface currents have the same dimensions on either face, and only their files tell them apart."""
    if set(held[found["u"]].dims) != set(held[found["v"]].dims):
        return True
    return "nav_lat" in held and (
        cf.text(held["nav_lat"], "nav_model") in ("grid_U", "grid_V") or found["u"] in ("uos", "ssu", "sozocrtx")
    )


def _horizontal(variable: Variable, lat: Variable) -> tuple[str, ...]:
    """Faces, and a grid file's cells, have dimensions of other names, which come last."""
    if variable.ndim < 2:
        raise InvalidInput("unsupported_grid", "The model's values are at stations, and not on its grid.")
    return lat.dims if set(lat.dims) <= set(variable.dims) else variable.dims[-2:]


def _check_shape(field: Stored, cells: tuple[int, ...], spare: int) -> None:
    if any(abs(size - wanted) > spare for size, wanted in zip(field.shape, cells, strict=True)):
        raise InvalidInput(
            "unsupported_grid",
            f"{quoted(field.name)} has {field.shape} points, which do not fit the grid's {cells} cells. "
            "Cut every variable, and the grid file, to the same part.",
        )


def _plane(variable: Variable | None, lat: Variable, default: float) -> Float64Array:
    """One value for each cell: the first frame and the top level, where it has those."""
    if variable is None:
        return np.full(lat.shape, default, np.float64)
    horizontal = _horizontal(variable, lat)
    plane = blocks.read(variable, blocks.whole({dim: variable.sizes[dim] for dim in horizontal}))
    if plane.shape != lat.shape:
        raise InvalidInput("unsupported_grid", f"The grid file has {plane.shape} cells, and the model {lat.shape}.")
    return plane


def _nemo_centres(lat: Float64Array, lon: Float64Array) -> tuple[Float64Array, Float64Array]:
    """Without coordinates.nc: each centre lies half a cell before its U point."""
    half = steps_along(lat, lon, axis=1) / 2
    return lat - half.imag, lon - half.real / np.cos(np.radians(lat))


def _runs_along_the_grid(held: Variables, name: str, options: ReadOptions) -> bool:
    said = described(name, held[name])
    if _ALONG_THE_GRID.search(said):
        return True
    if _BY_COMPASS.search(said):
        return False
    if "lat_rho" in held:
        return True
    if "u" in (options.variables or ()) or not positions.is_curvilinear(held, None):
        return False
    raise InvalidInput(
        "unsupported_grid",
        f"{quoted(name)} is on a rotated or projected grid, and does not say whether it runs east or along the "
        "grid. If it runs east, say so with the variables option, as u=NAME,v=NAME. If not, give it the "
        "standard_name sea_water_x_velocity.",
    )


def _angle(held: Variables, lat: Variable, lon: Float64Array, geometry: Curvilinear) -> Float64Array:
    """Radians anticlockwise from east to the grid's x axis."""
    if "angle" in held and "lat_rho" in held:
        angle = _plane(held["angle"], lat, 0)
        return np.radians(angle) if cf.text(held["angle"], "units").lower().startswith("deg") else angle
    x = positions.x_axis(held)
    if x is None or x.dims[0] not in lat.dims:
        return geometry.angle
    angle = geometry.angle if x.dims[0] == lat.dims[1] else np.angle(steps_along(lat.values, lon, axis=0))
    start, end = cf.numbers(x)[[0, -1]]
    return np.asarray(angle if start < end else angle + np.pi)


def _face_offset(held: Variables, part: str, field: Stored, lat: Float64Array, lon: Float64Array) -> int:
    """Which face lies between the first two cells: 0, or 1 in a file that was cut with the face before them."""
    axis = 1 if part == "u" else 0
    if field.shape[1 - axis] != lat.shape[1 - axis]:
        _check_shape(field, lat.shape, spare=0)
    spare = field.shape[axis] - lat.shape[axis]
    if spare or not held.keys() >= {f"lat_{part}", f"lon_{part}"}:
        return max(spare, 0)
    face = complex(*(blocks.read(held[f"{name}_{part}"], {}).item() for name in ("lon", "lat")))
    centre, following = (complex(lon[at], lat[at]) for at in ((0, 0), (1 - axis, axis)))
    along = ((face - centre) / (following - centre)).real if following != centre else 0
    return int(-1 < along < 0)


def _faces_between(window: Window, axis: int, offset: int) -> Window:
    faces = slice(window[axis].start + offset, window[axis].stop + offset - 1)
    return (window[0], faces) if axis else (faces, window[1])


def _from_faces(u: Values, v: Values, water: Mask, turn: NDArray[np.complex64], *, has_mask: bool) -> list[Values]:
    """East and north at the centres. Without a mask, a closed face is known by its exact zero."""
    if u.shape[:2] != v.shape[:2] or min(turn.shape) < 2:
        raise InvalidInput("unsupported_grid", "The two components are not on the same times and levels.")
    east, north = np.empty((2, *u.shape[:2], *turn.shape), np.float32)
    water = np.broadcast_to(water, np.broadcast_shapes(water.shape, (len(u), 1, 1, 1)))
    for frame in range(len(u)):
        wet = water[frame].copy()
        kernels.faces_to_centres(u[frame], v[frame], wet, not has_mask, turn, east[frame], north[frame])
    return [east, north]

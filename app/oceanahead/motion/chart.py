"""A field and its hazards, laid out for the compiled loops."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion import walls
from oceanahead.motion.axis import cell_edges, make_axis
from oceanahead.motion.coast import missed_land
from oceanahead.motion.draws import Draw, error_of, usual_sea_error
from oceanahead.motion.frames import Frames
from oceanahead.motion.hazards import KEEP_OUT, LAND, OPEN, SHALLOWS_ADVICE, Hazards
from oceanahead.motion.options import LEAST_CLEARANCE, SeaOptions
from oceanahead.motion.sea import Bounds, Sea
from oceanahead.motion.seabed import seabed_for
from oceanahead.ocean.areas import Area, read_areas
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.geodesy import METRES_PER_DEGREE, Place
from oceanahead.ocean.grid import Grid
from oceanahead.ocean.times import SECONDS_IN_DAY
from oceanahead.ocean.types import Float64Array, Indices, Mask, Values

HIGHEST_LATITUDE = 88.0
_USUAL_CLEARANCE = 1000.0
# The mean down to a shallow seabed is not what a glider feels in the deeper water beside it.
_WEIGHT_OF_SHALLOWS = 1e-4
_SHELF_DEPTH = 200
NO_TIDE = (
    "These currents are daily or other long means, which hold no tide. Here on the shelf it may be most of the "
    "current: a tide of 0.5 m/s sets a glider 3.5 km to and fro, and no risk counts that. Use hourly currents."
)


@dataclass(frozen=True)
class Chart:
    sea: Sea
    error: Draw
    hazards: Hazards
    keep_out: tuple[Area, ...]
    places: Float64Array
    """Those that the chart was made for, as rows of (lat, lon) in the grid's longitudes."""
    cell: float
    """Metres across the narrower side of a cell."""
    clearance: float
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    """What the chart may lack."""

    def check(self, name: str, place: Sequence[float]) -> None:
        """Refuse a place that is in a hazard, or on its very edge."""
        lat, lon = place
        kind, metres = self.hazards.nearest(lat, lon)
        if metres >= LEAST_CLEARANCE:
            return
        name = capitalised(name)
        if kind == KEEP_OUT:
            raise InvalidInput("in_keep_out", f"{name} is inside a keep-out area, or on its edge.")
        if kind == LAND and metres:
            raise InvalidInput("on_land", f"{name} is on the very edge of a cell of land.")
        if kind == LAND and (coast := self.hazards.coast) and coast.at(np.array(lat), np.array(lon)) == 0:
            raise InvalidInput(
                "on_land", f"{name} is on land by {coast.source}, which is good to about 1 km. If not, give bathymetry."
            )
        if kind == LAND and self.hazards.wet[self.hazards.cell_of(np.array(lat), np.array(lon))]:
            raise InvalidInput("on_land", f"{name} is on land, by the given bathymetry.")
        if kind == LAND:
            raise InvalidInput(
                "on_land",
                f"{name} is on land: its cell of the grid lacks a current, at least at times. Move it further out, "
                "or if all its gaps come after the departure, leave all those frames out with until.",
            )
        seabed = self.hazards.seabed
        depth = "at the edge of shallows" if metres else f"in {seabed.at(np.array(lat), np.array(lon)):.0f} m of water"
        raise InvalidInput(
            "too_shallow",
            f"{name} is {depth} by {seabed.source_at(lat, lon)}, and min_depth is {self.hazards.min_depth:g} m. "
            + SHALLOWS_ADVICE,
        )


def capitalised(name: str) -> str:
    """To begin a sentence. The rest may hold a pilot's own name for a place, so it keeps its case."""
    return name[0].upper() + name[1:]


def make_chart(frames: Frames, options: SeaOptions, named_places: Mapping[str, Place]) -> Chart:
    """`named_places` must be on the grid, and are named as a refusal would show them. Walls make room for them."""
    field = frames.field
    rows, columns, lat, lon = _axes(field.grid, list(named_places.values()))
    lat_edges, lon_edges = cell_edges(lat).tolist(), cell_edges(lon).tolist()
    bounds = max(lat_edges[0], -HIGHEST_LATITUDE), lon_edges[0], min(lat_edges[-1], HIGHEST_LATITUDE), lon_edges[-1]
    places = _on_grid(named_places, bounds)
    middle_lat = float(places[:, 0].mean())
    sides = np.median(np.diff(lat)), np.median(np.diff(lon)) * np.cos(np.radians(middle_lat))
    cell = float(METRES_PER_DEGREE * min(sides))
    clearance = float(options.clearance or max(LEAST_CLEARANCE, round(min(_USUAL_CLEARANCE, cell / 4))))

    missing = np.zeros((1, len(lat), len(lon)), bool) if field.missing is None else field.missing
    wet, land = np.stack([~missing.any(axis=0), missing.all(axis=0)])[:, rows][:, :, columns]
    own_seabed = None if field.grid.seabed is None else field.grid.seabed[np.ix_(rows, columns)]
    seabed = seabed_for(options, lat, lon, bounds, wet, own_seabed)
    keep_out, ignored = read_areas(options.keep_out)
    shapes, elsewhere = walls.on_grid(keep_out, bounds)
    coast, no_coast = (None, ()) if isinstance(options.bathymetry, str) else missed_land(lat, lon, wet, seabed, places)
    hazards = Hazards(lat, lon, bounds, wet, seabed, options.shallowest, tuple(shapes), coast)

    weights = wet.astype(np.float32, order="C")
    if own_seabed is not None and seabed.maps:
        weights[own_seabed < hazards.min_depth] *= _WEIGHT_OF_SHALLOWS
    seconds = frames.seconds if len(frames.seconds) > 1 else frames.seconds[0] + np.array([0, SECONDS_IN_DAY])
    in_open_water = places[hazards.at(*places.T) == OPEN]
    sea = Sea(
        make_axis(lat),
        make_axis(lon),
        make_axis(seconds),
        bounds,
        _laid_out(field.u, field.v, rows, columns, wet),
        weights,
        walls.index_walls(hazards.pieces, lat, lon, clearance, in_open_water),
        np.zeros(1, np.int64),
    )

    spread = None
    if field.u_std is not None and field.v_std is not None:
        spread = _laid_out(_without_gaps(field.u_std), _without_gaps(field.v_std), rows, columns, wet)
    if options.sea_error is None:
        sea_error = usual_sea_error(sea, cell)
    else:
        sea_error = np.full(wet.shape, options.sea_error, np.float32)

    notes = []
    if gappy := np.count_nonzero(~wet & ~land):
        notes.append(f"{gappy} cell(s) have no current at some times, and are avoided like land.")
    warnings = (*ignored, *_off_grid_warnings(keep_out, elsewhere, bounds), *no_coast)
    if frames.hide_the_tide and (seabed.along(places) < _SHELF_DEPTH).any():
        warnings += (NO_TIDE,)
    error = error_of(spread, sea_error, middle_lat)
    return Chart(sea, error, hazards, keep_out, places, cell, clearance, tuple(notes), warnings)


def _axes(grid: Grid, places: list[Place]) -> tuple[Indices, Indices, Float64Array, Float64Array]:
    """The rows and columns in compass order, and their coordinates. A global grid is cut opposite `places`."""
    ordered = grid.in_compass_order()
    assert ordered.lat is not None
    assert ordered.lon is not None
    rows = grid.compass_order.get("lat", np.arange(len(ordered.lat)))
    columns = grid.compass_order.get("lon", np.arange(len(ordered.lon)))
    once = ordered.lon < ordered.lon[0] + 360
    columns, lon = columns[once], ordered.lon[once]
    if len(lon) < 2:
        raise InvalidInput("bad_coordinate", "lon holds the same meridian twice, and no other.")
    if not Grid((len(rows), len(lon)), None, ordered.lat, lon).circles_the_globe:
        return rows, columns, ordered.lat, lon
    course = np.unwrap([place[1] for place in places], period=360)
    middle = (course.min() + course.max()) / 2
    offsets = wrap_longitude(lon - middle)
    return rows, columns[np.argsort(offsets)], ordered.lat, np.sort(offsets) + middle


def in_grid_longitudes(places: Float64Array, bounds: Bounds) -> tuple[Float64Array, Mask]:
    """Rows of (lat, lon) with longitudes that rise from the grid's west, and which of them are off the grid."""
    south, west, north, east = bounds
    lat, lon = places[:, 0], places[:, 1] - 360 * ((places[:, 1] - west) // 360)
    return np.column_stack([lat, lon]), (lat < south) | (lat > north) | (lon > east)


def _on_grid(named_places: Mapping[str, Place], bounds: Bounds) -> Float64Array:
    places, is_outside = in_grid_longitudes(np.array(list(named_places.values()), np.float64), bounds)
    if is_outside.any():
        south, west, north, east = bounds
        name = list(named_places)[is_outside.argmax()]
        covered = f"latitude {south:g} to {north:g}"
        if east - west <= 359:
            covered += " and longitude {:g} to {:g}".format(*wrap_longitude(np.array([west, east])))
        raise InvalidInput("off_grid", f"{capitalised(name)} is off the grid, which covers {covered}.")
    return places


def _off_grid_warnings(keep_out: Sequence[Area], elsewhere: Sequence[Area], bounds: Bounds) -> list[str]:
    """Refuses areas that would be on the grid with their coordinates swapped: a route might cross what was meant."""
    if not elsewhere:
        return []
    swapped, _ = walls.on_grid([(area[0][:, ::-1],) for area in elsewhere], bounds)
    if swapped and len(elsewhere) == len(keep_out):
        raise InvalidInput(
            "bad_keep_out",
            f"keep_out seems to have its coordinates swapped: {len(swapped)} polygon(s) lie off the grid, and would "
            "be on it the other way round. GeoJSON gives longitude first, then latitude.",
        )
    which = (
        "Every keep-out polygon lies"
        if len(elsewhere) == len(keep_out)
        else f"{len(elsewhere)} keep-out polygon(s) lie"
    )
    doubt = " Their coordinates may be swapped." if swapped else ""
    return [f"{which} off the grid, with no effect.{doubt} GeoJSON gives longitude first, then latitude."]


def _laid_out(east: Values, north: Values, rows: Indices, columns: Indices, wet: Mask) -> Values:
    """As `Sea.flow`, with two frames at least."""
    laid = np.empty((max(2, len(east)), *wet.shape, 2), np.float32)
    for part, values in enumerate((east, north)):
        for axis, order in ((1, rows), (2, columns)):
            if not np.array_equal(order, np.arange(values.shape[axis])):
                values = values.take(order, axis)
        laid[..., part] = values
    laid[:, ~wet] = 0
    return laid


def _without_gaps(std: Values) -> Values:
    """An error that is not stated is taken to be the largest that is, not none."""
    largest = np.fmax.reduce(std, axis=0)
    largest = np.where(np.isnan(largest), np.nan_to_num(np.fmax.reduce(largest, axis=None)), largest)
    return np.where(np.isnan(std), largest, std)

"""Keep-out areas, from GeoJSON."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import wrap_longitude
from oceanahead.ocean.types import Float64Array

MOST_CORNERS = 20_000

Area = tuple[Float64Array, ...]
"""An outline and then its holes, each as rows of (lon, lat) that run on across the dateline."""

_Position = Annotated[list[float], msgspec.Meta(min_length=2, max_length=4)]
_Rings = Annotated[list[Annotated[list[_Position], msgspec.Meta(min_length=3)]], msgspec.Meta(min_length=1)]


class Polygon(msgspec.Struct, tag=True):
    coordinates: _Rings


class MultiPolygon(msgspec.Struct, tag=True):
    coordinates: list[_Rings]


class Point(msgspec.Struct, tag=True):
    """Like the next three, it encloses nothing, so its coordinates are not read."""


class MultiPoint(Point): ...


class LineString(Point): ...


class MultiLineString(Point): ...


_Shape = Polygon | MultiPolygon | Point | MultiPoint | LineString | MultiLineString


class GeometryCollection(msgspec.Struct, tag=True):
    geometries: list[_Shape]


class Feature(msgspec.Struct, tag=True):
    geometry: _Shape | GeometryCollection | None


class FeatureCollection(msgspec.Struct, tag=True):
    features: list[Feature]


_GeoJson = _Shape | GeometryCollection | Feature | FeatureCollection


def read_areas(geojson: object | None) -> tuple[tuple[Area, ...], tuple[str, ...]]:
    """The polygons of a GeoJSON object, and a warning if it holds anything that is not obeyed."""
    if geojson is None:
        return (), ()
    try:
        shapes = list(_shapes(msgspec.convert(geojson, _GeoJson)))
    except msgspec.ValidationError as error:
        raise InvalidInput("bad_keep_out", f"keep_out must be GeoJSON with polygons: {str(error)[-160:]}.") from None
    polygons = [shape.coordinates for shape in shapes if isinstance(shape, Polygon)]
    others = len(shapes) - len(polygons)
    if others and not polygons:
        raise InvalidInput("bad_keep_out", "keep_out holds only points or lines, which enclose nothing. Draw polygons.")
    corners = sum(len(ring) for rings in polygons for ring in rings)
    if corners > MOST_CORNERS:
        raise InvalidInput(
            "bad_keep_out", f"keep_out has {corners:,} corners, and the limit is {MOST_CORNERS:,}. Simplify it."
        )
    warnings = []
    if others:
        warnings.append(f"keep_out holds {others} point(s) or line(s), which are not avoided. Only polygons are.")
    if not polygons:
        warnings.append("keep_out holds no polygons, so it has no effect.")
    return tuple(_area(rings) for rings in polygons), tuple(warnings)


def _shapes(item: _GeoJson | None) -> Iterator[Polygon | Point]:
    match item:
        case Polygon() | Point():
            yield item
        case MultiPolygon(polygons):
            yield from map(Polygon, polygons)
        case Feature(geometry):
            yield from _shapes(geometry)
        case GeometryCollection(parts) | FeatureCollection(parts):
            for part in parts:
                yield from _shapes(part)


def _area(rings: _Rings) -> Area:
    outline, *holes = (_ring(positions) for positions in rings)
    middle = (outline[:, 0].min() + outline[:, 0].max()) / 2
    for hole in holes:
        hole[:, 0] += middle + wrap_longitude(hole[:1, 0] - middle) - hole[0, 0]
    return (outline, *holes)


def _ring(positions: list[_Position]) -> Float64Array:
    ring = np.array([position[:2] for position in (*positions, positions[0])])
    if not (np.abs(ring) <= (360, 90)).all():
        raise InvalidInput(
            "bad_keep_out",
            "keep_out has a position that is not on Earth. Its coordinates may be swapped: "
            "GeoJSON gives longitude first, then latitude, in degrees.",
        )
    # An edge from 179 to -179 is meant the short way. One from -180 to 180 does go all the way round.
    jumps = np.diff(ring[:, 0])
    turns = np.where((np.abs(jumps) > 180) & (np.abs(jumps) != 360), np.round(jumps / 360), 0)
    if turns.sum() == 0:
        ring[1:, 0] -= 360 * turns.cumsum()
    if not 0 < np.ptp(ring, axis=0).max() <= 720:
        raise InvalidInput("bad_keep_out", "keep_out has an outline that is one point, or winds round the globe.")
    return ring

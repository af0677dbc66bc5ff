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


class GeometryCollection(msgspec.Struct, tag=True):
    geometries: list[Polygon | MultiPolygon]


class Feature(msgspec.Struct, tag=True):
    geometry: Polygon | MultiPolygon | GeometryCollection


class FeatureCollection(msgspec.Struct, tag=True):
    features: list[Feature]


_GeoJson = Polygon | MultiPolygon | GeometryCollection | Feature | FeatureCollection


def areas_in(geojson: object) -> tuple[Area, ...]:
    """The polygons of a GeoJSON object. Points and lines are refused, as they enclose nothing."""
    try:
        polygons = list(_polygons(msgspec.convert(geojson, _GeoJson)))
    except msgspec.ValidationError as error:
        raise InvalidInput(
            "bad_keep_out", f"keep_out must be GeoJSON that holds only polygons: {str(error)[-160:]}."
        ) from None
    corners = sum(len(ring) for rings in polygons for ring in rings)
    if corners > MOST_CORNERS:
        raise InvalidInput(
            "bad_keep_out", f"keep_out has {corners:,} corners, and the limit is {MOST_CORNERS:,}. Simplify it."
        )
    return tuple(_area(rings) for rings in polygons)


def _polygons(item: _GeoJson) -> Iterator[_Rings]:
    match item:
        case Polygon(rings):
            yield rings
        case MultiPolygon(polygons):
            yield from polygons
        case Feature(geometry):
            yield from _polygons(geometry)
        case GeometryCollection(parts) | FeatureCollection(parts):
            for part in parts:
                yield from _polygons(part)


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
            "keep_out has a position that is not on Earth. GeoJSON gives longitude, then latitude, in degrees.",
        )
    # An edge from 179 to -179 is meant the short way. One from -180 to 180 does go all the way round.
    jumps = np.diff(ring[:, 0])
    turns = np.where((np.abs(jumps) > 180) & (np.abs(jumps) != 360), np.round(jumps / 360), 0)
    if turns.sum() == 0:
        ring[1:, 0] -= 360 * turns.cumsum()
    if not 0 < np.ptp(ring, axis=0).max() <= 720:
        raise InvalidInput("bad_keep_out", "keep_out has an outline that is one point, or winds round the globe.")
    return ring

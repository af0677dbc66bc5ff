"""A flat map in metres around one place, for geometry that must not depend on the latitude."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry import mapping
from shapely.geometry.base import BaseGeometry

from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array

_DIAMETER = 2 * np.degrees(METRES_PER_DEGREE)
_DECIMALS = 5


@dataclass(frozen=True)
class LocalMap:
    """Stereographic, so circles stay circles. Distances are 0.2% too long at 500 km from its middle."""

    lat: float
    lon: float

    def metres(self, places: Float64Array) -> Float64Array:
        """Rows of (lat, lon) as rows of (east, north)."""
        lat, across, middle = np.radians(places[:, 0]), np.radians(places[:, 1] - self.lon), np.radians(self.lat)
        level = np.cos(lat) * np.cos(across)
        scale = _DIAMETER / (1 + np.sin(middle) * np.sin(lat) + np.cos(middle) * level)
        north = np.cos(middle) * np.sin(lat) - np.sin(middle) * level
        return np.column_stack([scale * np.cos(lat) * np.sin(across), scale * north])

    def places(self, metres: Float64Array) -> Float64Array:
        """The other way. Longitudes run on across the dateline."""
        east, north = metres.T / _DIAMETER
        squared, middle = east**2 + north**2, np.radians(self.lat)
        up = (np.sin(middle) * (1 - squared) + 2 * north * np.cos(middle)) / (1 + squared)
        across = np.arctan2(2 * east, np.cos(middle) * (1 - squared) - 2 * north * np.sin(middle))
        return np.column_stack([np.degrees(np.arcsin(np.clip(up, -1, 1))), self.lon + np.degrees(across)])

    def feature(self, area: BaseGeometry, **properties: Any) -> dict[str, Any]:
        """An area on this map as a GeoJSON feature, cut at the dateline."""
        whole = shapely.make_valid(shapely.transform(area, lambda metres: self.places(metres)[:, ::-1]))
        parts = [translate(whole & shapely.box(turn - 180, -90, turn + 180, 90), -turn) for turn in (-360, 0, 360, 720)]
        rounded = shapely.set_precision(polygons_in(shapely.GeometryCollection(parts)), 10.0**-_DECIMALS)
        geometry = mapping(shapely.orient_polygons(rounded))
        return {
            "type": "Feature",
            "geometry": geometry,
            "properties": properties | {"area_km2": round(area.area / 1e6, 2)},
        }


def polygons_in(shape: BaseGeometry) -> BaseGeometry:
    """Without the lines and points that cutting shapes can leave."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon) and not part.is_empty])

"""GeoJSON: the track, the legs, then a point for each waypoint."""

from collections.abc import Sequence
from math import copysign
from typing import Any

from oceanahead.ocean.route import ChartedRoute, Located
from oceanahead.write.routes.json import encode, figures


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route = planned.route
    features = [
        feature(line(route.track), {"name": "track", **figures(route)}),
        feature(line(route.waypoints), {"name": "legs"}),
        *(
            feature({"type": "Point", "coordinates": [point.lon, point.lat]}, {"name": point.name, "time": point.time})
            for point in route.waypoints
        ),
    ]
    return encode({"type": "FeatureCollection", "features": features})


def feature(geometry: dict[str, Any], properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def line(points: Sequence[Located]) -> dict[str, Any]:
    """Cut at the dateline, as RFC 7946 asks: maps would draw a whole line the long way round."""
    parts = [[[points[0].lon, points[0].lat]]]
    for point in points[1:]:
        lon, lat = parts[-1][-1]
        if abs(point.lon - lon) > 180:
            edge = copysign(180, lon)
            crossing = lat + (point.lat - lat) * (edge - lon) / (point.lon + 2 * edge - lon)
            parts[-1].append([edge, crossing])
            parts.append([[-edge, crossing]])
        parts[-1].append([point.lon, point.lat])
    if len(parts) == 1:
        return {"type": "LineString", "coordinates": parts[0]}
    return {"type": "MultiLineString", "coordinates": parts}

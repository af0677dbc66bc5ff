"""CSV: a row for each waypoint, with the leg that ends at it."""

import csv
import io

from oceanahead.ocean.route import ChartedRoute
from oceanahead.write.routes.wording import printable

_HEADER = ("name", "lat", "lon", "time", "leg_hours", "leg_km", "least_depth")


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route, text = planned.route, io.StringIO()
    legs = [(None, None, None), *((leg.hours, leg.distance_km, leg.least_depth) for leg in route.legs)]
    table = csv.writer(text, lineterminator="\n")
    table.writerow(_HEADER)
    for point, leg in zip(route.waypoints, legs, strict=True):
        table.writerow((_as_text(point.name), point.lat, point.lon, f"{point.time:%Y-%m-%dT%H:%M:%SZ}", *leg))
    return text.getvalue().encode()


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that begins like a formula."""
    name = printable(name).strip()
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name

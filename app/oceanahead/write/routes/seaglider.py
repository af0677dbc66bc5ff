"""A Seaglider `targets` file. As for a Slocum, the start is left out. The goal names itself, so it is held."""

from oceanahead.ocean.route import ChartedRoute
from oceanahead.write.routes.wording import degrees_and_minutes, glider_comments, waypoint_names


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route = planned.route
    names = waypoint_names(route)[1:]
    lines = [f"/ {line}" for line in glider_comments(route)]
    for name, point, following in zip(names, route.waypoints[1:], [*names[1:], names[-1]], strict=True):
        lat, lon = degrees_and_minutes(point.lat, 2, 2), degrees_and_minutes(point.lon, 2, 3)
        lines.append(f"{name} lat={lat} lon={lon} radius={route.waypoint_radius:.0f} goto={following}")
    return "".join(f"{line}\n" for line in lines).encode("ascii")

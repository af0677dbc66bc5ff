"""A Slocum `goto_l10.ma`.

The start is left out: a glider that had drifted from it would first turn back, perhaps upstream.
"""

from oceanahead.ocean.route import ChartedRoute
from oceanahead.write.routes.wording import degrees_and_minutes, glider_comments

_RUN_ONCE = -2
_WHEN_NEAR_WAYPOINT = 7


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route = planned.route
    targets = route.waypoints[1:]
    lines = [
        "behavior_name=goto_list",
        *(f"# {line}" for line in glider_comments(route)),
        "<start:b_arg>",
        f"b_arg: num_legs_to_run(nodim) {_RUN_ONCE}",
        "b_arg: start_when(enum) 0",
        f"b_arg: list_stop_when(enum) {_WHEN_NEAR_WAYPOINT}",
        f"b_arg: list_when_wpt_dist(m) {route.waypoint_radius:.0f}",
        "b_arg: initial_wpt(enum) 0",
        f"b_arg: num_waypoints(nodim) {len(targets)}",
        "<end:b_arg>",
        "<start:waypoints>",
        *(f"{degrees_and_minutes(point.lon, 4)} {degrees_and_minutes(point.lat, 4)}" for point in targets),
        "<end:waypoints>",
    ]
    return "".join(f"{line}\n" for line in lines).encode("ascii")

"""A Slocum `goto_l10.ma`.

The start is left out: a glider that had drifted from it would first turn back, perhaps upstream.
"""

from oceanahead.errors import InvalidInput
from oceanahead.ocean.positions import to_glider_form
from oceanahead.ocean.route import SLOCUM_WAYPOINTS, ChartedRoute
from oceanahead.write.routes.glider_files import check_allowed, comments, encode

_LOOP, _RUN_ONCE = -1, -2
_WHEN_NEAR_WAYPOINT = 7


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route, loops = planned.route, planned.ending.loops
    targets = route.waypoints[1:]
    check_allowed(route)
    if len(targets) > SLOCUM_WAYPOINTS:
        raise InvalidInput(
            "too_many_waypoints",
            f"This route has {len(targets)} waypoints after the start, and a Slocum's list takes {SLOCUM_WAYPOINTS}. "
            f"Set max_waypoints to {SLOCUM_WAYPOINTS + 1} or fewer, or plan it in parts.",
        )
    behaviour = (
        f"Waypoints: {', '.join(point.name for point in targets)}.",
        "Each time that this file is read, the glider starts from its first waypoint.",
        f"AFTER THE LAST WAYPOINT {_afterwards(loops, len(targets))}",
    )
    return encode(
        [
            "behavior_name=goto_list",
            *comments(route, "#", *behaviour),
            "<start:b_arg>",
            f"b_arg: num_legs_to_run(nodim) {_LOOP if loops else _RUN_ONCE}",
            "b_arg: start_when(enum) 0",
            f"b_arg: list_stop_when(enum) {_WHEN_NEAR_WAYPOINT}",
            f"b_arg: list_when_wpt_dist(m) {route.waypoint_radius:.0f}",
            "b_arg: initial_wpt(enum) 0",
            f"b_arg: num_waypoints(nodim) {len(targets)}",
            "<end:b_arg>",
            "<start:waypoints>",
            *(f"{to_glider_form(point.lon, 4)} {to_glider_form(point.lat, 4)}" for point in targets),
            "<end:waypoints>",
        ]
    )


def _afterwards(loops: bool, count: int) -> str:
    if not loops:
        return (
            "the list ends. With the usual mission files the glider then surfaces, quits its mission and DRIFTS. "
            "Send its next file before it arrives."
        )
    if count == 1:
        return "the glider keeps steering for it, and so holds station there."
    return "the glider loops back to the first and flies the list again. That closing leg and one more lap are checked."

"""A Seaglider `targets` file. As for a Slocum, the start is left out."""

import re
from base64 import b32encode
from hashlib import sha256

from oceanahead.ocean.positions import to_glider_form
from oceanahead.ocean.route import ChartedRoute, Route, Waypoint
from oceanahead.write.routes.glider_files import check_allowed, comments, encode, plain

_LETTERS_OF_NAME, _LETTERS_OF_TAG = 8, 5


def write(planned: ChartedRoute, options: object = None) -> bytes:
    route, ending = planned.route, planned.ending
    check_allowed(route)
    # The escape target is a target of its own, which names itself: were it a stop, the glider would carry on from it.
    points = [*route.waypoints[1:], *([ending.escape] if ending.escape else [])]
    names = [_name(route, index, point) for index, point in enumerate(points)]
    goal = len(route.waypoints) - 2
    # Every target names an escape: without one, a glider that must escape steers a fixed heading, whatever lies there.
    targets, stranded = [], []
    for index, (name, point) in enumerate(zip(names, points, strict=True)):
        following = names[index + 1] if index < goal else name
        can_escape = index + 1 in ending.escapes_from or index > goal
        if ending.escape and not can_escape:
            stranded.append(name)
        targets.append(
            f"{name} lat={to_glider_form(point.lat, 2, 2)} lon={to_glider_form(point.lon, 2, 3)} "
            f"radius={route.waypoint_radius:.0f} goto={following} escape={names[-1] if can_escape else name}"
        )
    behaviour = [
        "The names are new with each plan, so that the glider cannot keep an old target and skip the first of these.",
        f"AFTER THE LAST WAYPOINT, {names[goal]}, the glider keeps steering for it, and so holds station there.",
        f"To escape, it goes straight to {names[-1]}."
        if ending.escape
        else "To escape, it carries on along this route.",
    ]
    if stranded:
        behaviour.append(f"That way is not safe before {', '.join(stranded)}: there it carries on along the route.")
    return encode([*comments(route, "/", *behaviour), *targets])


def _name(route: Route, index: int, point: Waypoint) -> str:
    """It ends in a tag that no other target has, in this plan or another.

    A glider keeps its current target if a new file holds that name. Even a station's would make it skip the
    waypoints that lead there safely.
    """
    plan = [(each.lat, each.lon, each.time) for each in route.waypoints]
    tag = b32encode(sha256(repr((plan, index)).encode()).digest()).decode()[:_LETTERS_OF_TAG]
    stem = re.sub(r"\W", "", plain(point.name))[:_LETTERS_OF_NAME] or "WP"
    return f"{stem}_{tag}"

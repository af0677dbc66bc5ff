"""From the search's long path to a few waypoints, judged only by flying them."""

from collections.abc import Iterator, Sequence
from math import cos, hypot, inf, radians

from oceanahead.mission import MOST_WAYPOINTS
from oceanahead.routing.flight import LONGEST_MISSION, Fix, Mark, Pilot, Place, Plan

# A waypoint must save this share of the time to be worth its place.
_WORTHWHILE = 3e-4
_MOST_ADDED = 12
_LOOK_AHEAD = sorted({round(1.3**power) for power in range(40)})
_FIRST_MOVE, _LAST_MOVE = 1 / 6, 1 / 200
_SWEEPS = 4


def select(pilot: Pilot, path: Sequence[Mark], times: Sequence[float], most: int, punctual: bool) -> Plan | None:
    """The best plan of at most `most` of the path's marks; if there is none, the one of fewest marks.

    Each round adds a leg. Of the ways to a mark it keeps the soonest or, if `punctual`, the one nearest to
    the search's own time there: where the path waits for the current to ease, being early is no gain.
    """
    deadline = min(LONGEST_MISSION, 2 * times[-1] + 86400)
    scores = [inf] * len(path)
    ways = {0: ((0,), (Fix(*path[0].place, times[0]),))}
    best = None
    for count in range(2, MOST_WAYPOINTS + 1):
        if not ways or pilot.spent or (best and count > most):
            break
        ways, earlier = {}, ways
        for index, (chosen, fixes) in earlier.items():
            for ahead in _marks_ahead(path, index):
                to_beat = scores[ahead] - 10 * _WORTHWHILE * times[ahead]
                limit = min(deadline, to_beat + times[ahead] if punctual else min(to_beat, scores[-1]))
                if limit <= fixes[-1].time or not pilot.is_clear(path[index].place, path[ahead].place):
                    continue
                fix = pilot.leg(fixes[-1], path[ahead].place, limit)
                score = pilot.cost(fix)
                if punctual:
                    score += abs(fix.time - times[ahead]) - fix.time
                if score < to_beat:
                    scores[ahead], ways[ahead] = score, ((*chosen, ahead), (*fixes, fix))
        if len(path) - 1 in ways:
            chosen, fixes = ways.pop(len(path) - 1)
            best = Plan(tuple(path[index] for index in chosen), fixes, pilot.cost(fixes[-1]))
    return best


def _marks_ahead(path: Sequence[Mark], index: int) -> list[int]:
    """Ever more sparsely, and up to the next of the pilot's own."""
    stop = next(ahead for ahead in range(index + 1, len(path)) if path[ahead].fixed)
    return [stop, *(index + skip for skip in _LOOK_AHEAD if index + skip < stop)]


def shorten(pilot: Pilot, plan: Plan, most: int) -> Plan:
    """With marks taken out, or two merged into one, until there are `most` or no more can go."""
    while len(plan.marks) > most:
        fewer = [
            shorter
            for index, marks in _with_one_fewer(plan.marks)
            if (shorter := pilot.fly(marks, plan.fixes[:index], min(LONGEST_MISSION, 2 * plan.cost)))
        ]
        if not fewer:
            break
        plan = min(fewer, key=lambda shorter: shorter.cost)
    return plan


def _with_one_fewer(marks: Sequence[Mark]) -> Iterator[tuple[int, list[Mark]]]:
    for index, mark in enumerate(marks):
        if mark.fixed:
            continue
        yield index, [*marks[:index], *marks[index + 1 :]]
        if not marks[index + 1].fixed and (corner := _corner(*(m.place for m in marks[index - 1 : index + 3]))):
            yield index, [*marks[:index], Mark(corner), *marks[index + 2 :]]


def _corner(a: Place, b: Place, c: Place, d: Place) -> Place | None:
    """Where the legs a to b and d to c meet when they are carried on."""
    turn = (b[0] - a[0]) * (c[1] - d[1]) - (b[1] - a[1]) * (c[0] - d[0])
    share = ((d[0] - a[0]) * (c[1] - d[1]) - (d[1] - a[1]) * (c[0] - d[0])) / turn if turn else 0
    return (a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])) if 0 < share < 10 else None


def refine(pilot: Pilot, plan: Plan, most: int) -> Plan:
    """Use the spare waypoints, move each to where the flight is quickest, and drop those that gain nothing."""
    for _ in range(min(most - len(plan.marks), _MOST_ADDED)):
        plan = _split_longest(pilot, plan)
    move = _FIRST_MOVE
    while move > _LAST_MOVE:
        for _ in range(_SWEEPS):
            before = plan.cost
            for index, mark in enumerate(plan.marks):
                if not mark.fixed and not pilot.spent:
                    plan = _nudge(pilot, plan, index, move)
            if plan.cost > before * (1 - _WORTHWHILE):
                break
        move /= 2
    for index in reversed(range(len(plan.marks))):
        if not plan.marks[index].fixed:
            without = plan.marks[:index] + plan.marks[index + 1 :]
            plan = pilot.fly(without, plan.fixes[:index], plan.cost * (1 + _WORTHWHILE)) or plan
    return plan


def _split_longest(pilot: Pilot, plan: Plan) -> Plan:
    index = max(range(1, len(plan.marks)), key=lambda k: plan.fixes[k].time - plan.fixes[k - 1].time)
    (lat, lon), (to_lat, to_lon) = plan.marks[index - 1].place, plan.marks[index].place
    marks = (*plan.marks[:index], Mark(((lat + to_lat) / 2, (lon + to_lon) / 2)), *plan.marks[index:])
    return pilot.fly(marks, plan.fixes[:index], 1.02 * plan.cost) or plan


def _nudge(pilot: Pilot, plan: Plan, index: int, move: float) -> Plan:
    """Try one mark to either side of the line between its neighbours, then along it."""
    before, (lat, lon), after = (mark.place for mark in plan.marks[index - 1 : index + 2])
    squeeze = cos(radians(lat))
    north, east = after[0] - before[0], (after[1] - before[1]) * squeeze
    if hypot(north, east) < 1e-9:
        north, east = lat - before[0], (lon - before[1]) * squeeze
    for up, right in ((east, -north), (north, east)):
        lat, lon = plan.marks[index].place
        for step in (move / 2, -move / 2):
            mark = Mark((lat + step * up, lon + step * right / squeeze))
            marks = (*plan.marks[:index], mark, *plan.marks[index + 1 :])
            if better := pilot.fly(marks, plan.fixes[:index], plan.cost):
                plan = better
                break
    return plan

"""From the search's long path to a few waypoints, judged only by flying them."""

from cmath import phase, rect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import cos, inf, radians

from oceanahead.ocean.geodesy import Place, toward, travel
from oceanahead.ocean.times import SECONDS_IN_DAY
from oceanahead.routing.flight import LONGEST_MISSION, Fix, FlightSimulator, Mark, Plan, Role

# A waypoint must save this share of the time to be worth its place.
_WORTHWHILE = 3e-4
_MOST_ADDED = 12
_LOOK_AHEAD = sorted({round(1.3**power) for power in range(40)})
_FIRST_MOVE, _LAST_MOVE = 1 / 6, 1 / 150
_SWEEPS = 5
# New directions at each sweep get a mark along a wall, or along the edge of what can be held.
_TURN = 0.6


def select(
    simulator: FlightSimulator, path: Sequence[Mark], times: Sequence[float], most: int, punctual: bool
) -> Plan | None:
    """The best plan of at most `most` of the path's marks; if there is none, the one of fewest marks.

    Each round adds a leg. Of the ways to a mark it keeps the soonest or, if `punctual`, the one nearest to
    the search's own time there: where the path waits for the current to ease, being early is no gain.
    """
    deadline = min(LONGEST_MISSION, 2 * times[-1] + SECONDS_IN_DAY)
    scores = [inf] * len(path)
    ways: dict[int, tuple[tuple[Mark, ...], tuple[Fix, ...]]] = {0: ((path[0],), (Fix(*path[0].place, times[0]),))}
    best = None
    for count in range(2, len(path) + 1):
        if not ways or simulator.spent or (best and count > most):
            break
        ways, earlier = {}, ways
        for index, (chosen, fixes) in earlier.items():
            for ahead in _marks_ahead(path, index):
                to_beat = scores[ahead] - 10 * _WORTHWHILE * times[ahead]
                limit = min(deadline, to_beat + times[ahead] if punctual else min(to_beat, scores[-1]))
                if limit <= fixes[-1].time or not (mark := _aim(simulator, chosen[-1], fixes[-1], path[ahead])):
                    continue
                fix = simulator.leg(fixes[-1], mark, limit)
                score = simulator.cost(fix)
                if punctual:
                    score += abs(fix.time - times[ahead]) - fix.time
                if score < to_beat:
                    scores[ahead], ways[ahead] = score, ((*chosen, mark), (*fixes, fix))
        if len(path) - 1 in ways:
            chosen, fixes = ways.pop(len(path) - 1)
            best = Plan(chosen, fixes, simulator.cost(fixes[-1]))
    return best


def _aim(simulator: FlightSimulator, last: Mark, fix: Fix, turn: Mark) -> Mark | None:
    """The waypoint for a turn on the search's path: a radius past it, if the line to there is clear."""
    if not turn.fixed:
        past = Mark(simulator.beyond((fix.lat, fix.lon), turn.place))
        if simulator.is_clear(last.place, past):
            return past
    return turn if simulator.is_clear(last.place, turn) else None


def _marks_ahead(path: Sequence[Mark], index: int) -> list[int]:
    """Ever more sparsely, and up to the next of the pilot's own."""
    stop = next(ahead for ahead in range(index + 1, len(path)) if path[ahead].fixed)
    return [stop, *(index + skip for skip in _LOOK_AHEAD if index + skip < stop)]


def shorten(simulator: FlightSimulator, plan: Plan, most: int) -> Plan:
    """With marks taken out, or two merged into one, until there are `most` or no more can go."""
    while len(plan.marks) > most:
        fewer = [
            shorter
            for index, marks in _with_one_fewer(plan.marks)
            if (shorter := simulator.fly(marks, plan.fixes[:index], min(LONGEST_MISSION, 2 * plan.cost)))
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


def refine(simulator: FlightSimulator, plan: Plan, most: int, last_move: float = _LAST_MOVE) -> Plan:
    """Move each waypoint to where the flight is quickest, with spare ones added and idle ones dropped."""
    spare = min(most, len(plan.marks) + _MOST_ADDED)
    move, turn = _FIRST_MOVE, 0.0
    plan = _without_idle(simulator, plan)
    while move > last_move and not simulator.spent:
        for _ in range(_SWEEPS):
            cost = plan.cost
            before = plan = _with_more(simulator, plan, spare, move)
            for index, mark in enumerate(plan.marks):
                if not mark.fixed:
                    plan = _nudge(simulator, plan, index, move, turn)
            plan = _carry_on(simulator, before, plan)
            turn += _TURN
            if plan.cost > cost * (1 - _WORTHWHILE):
                break
        plan = _without_idle(simulator, plan)
        move /= 2
    return plan


def _with_more(simulator: FlightSimulator, plan: Plan, most: int, move: float) -> Plan:
    """With the one more mark that gains most, a little to the side of the middle of a leg."""
    best = plan
    for index in range(1, len(plan.marks) if len(plan.marks) < most else 0):
        if plan.marks[index].role is Role.WAY_OUT:
            continue
        start = plan.marks[index - 1].place
        length, east, north = toward(*start, *plan.marks[index].place)
        middle = travel(*start, east, north, length / 2)
        for side in (1, -1):
            mark = Mark(travel(*middle, side * north, -side * east, move * length))
            marks = (*plan.marks[:index], mark, *plan.marks[index:])
            best = simulator.fly(marks, plan.fixes[:index], min(best.cost, plan.cost * (1 - _WORTHWHILE / 3))) or best
    return best


def _without_idle(simulator: FlightSimulator, plan: Plan) -> Plan:
    for index in reversed(range(len(plan.marks))):
        if not plan.marks[index].fixed:
            without = plan.marks[:index] + plan.marks[index + 1 :]
            plan = simulator.fly(without, plan.fixes[:index], plan.cost * (1 + _WORTHWHILE / 2)) or plan
    return plan


def _nudge(simulator: FlightSimulator, plan: Plan, index: int, move: float, turn: float) -> Plan:
    """Try one mark a little way off, in directions `turn` radians from across and along the route."""
    before, (lat, lon), after = (mark.place for mark in plan.marks[index - 1 : index + 2])
    squeeze = cos(radians(lat))
    legs = [complex((b[1] - a[1]) * squeeze, b[0] - a[0]) for a, b in pairwise((before, (lat, lon), after))]
    along = rect(move * (abs(legs[0]) + abs(legs[1])) / 2, phase(sum(legs)) + turn)
    for direction in (along * 1j, along):
        lat, lon = plan.marks[index].place
        for step in (direction, -direction):
            mark = Mark((lat + step.imag, lon + step.real / squeeze))
            marks = (*plan.marks[:index], mark, *plan.marks[index + 1 :])
            if better := simulator.fly(marks, plan.fixes[:index], plan.cost):
                plan = better
                break
    return plan


def _carry_on(simulator: FlightSimulator, before: Plan, plan: Plan) -> Plan:
    """Move all marks on as they have just moved, for as long as that gains."""
    while plan is not before:
        marks = [
            new._replace(place=(2 * new.place[0] - old.place[0], 2 * new.place[1] - old.place[1]))
            for old, new in zip(before.marks, plan.marks, strict=True)
        ]
        before, plan = plan, simulator.fly(marks, plan.fixes[:1], plan.cost) or plan
    return plan

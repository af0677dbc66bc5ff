"""A mission and a field of currents, to a route."""

from contextlib import suppress
from dataclasses import replace

from oceanahead.errors import InvalidInput
from oceanahead.motion.coast import OFFING
from oceanahead.motion.frames import Frames, frames_for
from oceanahead.motion.glider import ARRIVED, HAZARD
from oceanahead.ocean.field import Field
from oceanahead.ocean.route import ChartedRoute
from oceanahead.routing.account import Account
from oceanahead.routing.flight import LONGEST_MISSION, Fix, Plan, Role
from oceanahead.routing.options import LEAST_RADIUS, RouteOptions
from oceanahead.routing.refusals import cannot_be_flown, with_its_departure
from oceanahead.routing.risk import assess, safest, steadiest
from oceanahead.routing.selection import PlanSelector
from oceanahead.routing.trip import Trip, set_out

_GIVEN_WORK = 200_000_000
# Water counts as shallower than the direct track's below this share of its depth.
_SHALLOWER = 0.8


def plan(field: Field, options: RouteOptions, risk_hours: float | None = None, from_fix: bool = False) -> ChartedRoute:
    """The best waypoints found through `field`, and what flying them gives.

    With `risk_hours`, only draws that are lost in that time count against a glider file, and lateness does not.
    With `from_fix`, the start is a glider's real position: it may be at the goal already, or in a cell of land.
    """
    frames = frames_for(field, options)
    trip = set_out(frames, options, from_fix)
    try:
        trip, chosen = _as_given(frames, trip) if options.as_given else _quickest(trip)
    except InvalidInput as refusal:
        raise with_its_departure(refusal, frames) from None
    if options.as_given:
        return Account(frames, trip, chosen, _direct(trip), assess(trip, chosen), risk_hours).charted()

    steering, chosen = _with_margins(frames, trip, chosen, from_fix)
    if frames.is_tidal:
        chosen = steadiest(trip, steering, chosen)
    direct, risk = _direct(trip), assess(trip, chosen)
    if risk and (safer := safest(trip, steering, risk, direct)):
        risk, chosen = safer, safer.plan
    return Account(frames, trip, chosen, direct, risk, risk_hours).charted()


def _quickest(trip: Trip) -> tuple[Trip, Plan]:
    """A radius that the pilot did not give shrinks, if turning early leaves no way."""
    selector = PlanSelector(trip)
    try:
        chosen = selector.quickest()
    except InvalidInput as refusal:
        radius = trip.simulator.glider.radius // 4
        if trip.options.radius or radius < LEAST_RADIUS or not selector.found_a_way_past_hazards:
            raise
        trip = trip.with_glider(radius=radius)
        selector = PlanSelector(trip)
        try:
            chosen = selector.quickest()
        except InvalidInput as second:
            raise (refusal if refusal.code == "too_few_waypoints" else second) from None
    return replace(trip, notes=selector.notes), chosen


def _with_margins(frames: Frames, trip: Trip, chosen: Plan, from_fix: bool) -> tuple[Trip, Plan]:
    """A plan that keeps deeper and further offshore than it must, where it can, and the trip whose walls keep it so."""
    steering = trip
    if trip.stops[1].role is Role.WAY_OUT:
        return steering, chosen
    for margin, longest_detour in ((_deeper, 2.0), (_further_offshore, 1.25)):
        if not (changes := margin(frames, trip, chosen)):
            continue
        with suppress(InvalidInput):
            options = steering.options.model_copy(update=changes | {"radius": trip.simulator.glider.radius})
            stricter = set_out(frames, options, from_fix)
            found = PlanSelector(stricter).quickest()
            trip.simulator.allow(_GIVEN_WORK)
            flown = trip.simulator.fly(found.marks, found.fixes[:1], longest_detour * chosen.cost)
            if flown and found.wait <= chosen.wait and stricter.stops == trip.stops:
                steering, chosen = stricter, flown
    return steering, chosen


def _deeper(frames: Frames, trip: Trip, chosen: Plan) -> dict[str, float]:
    """Shallows must not attract a route: where the seabed cuts a dive short, its mean is of the faster water above."""
    seabed, options = trip.chart.hazards.seabed, trip.options
    if frames.field.grid.seabed is None or not seabed.maps:
        return {}
    direct = seabed.along(trip.chart.places)
    min_depth = _SHALLOWER * float(direct[direct >= options.shallowest].min(initial=options.dive_depth))
    return {"min_depth": min_depth} if (seabed.along(trip.simulator.track(chosen)) < min_depth).any() else {}


def _further_offshore(frames: Frames, trip: Trip, chosen: Plan) -> dict[str, float]:
    """Unless the pilot chose the clearance."""
    if trip.options.clearance or trip.chart.hazards.metres_from_coast(trip.simulator.track(chosen)) >= OFFING:
        return {}
    return {"clearance": OFFING}


def _direct(trip: Trip) -> Plan | None:
    direct = PlanSelector(trip).direct(berth=0.0)
    return direct if direct and direct.fixes[-1].slipped <= trip.chart.clearance else None


def _as_given(frames: Frames, trip: Trip) -> tuple[Trip, Plan]:
    """The pilot's own waypoints, flown. They are refused if the glider would not arrive."""
    marks = [mark._replace(role=Role.STOP) if mark.role is Role.GOAL else mark for mark in trip.stops]
    simulator, fixes, close = trip.simulator, [Fix(*marks[0].place, 0.0)], []
    simulator.allow(_GIVEN_WORK)
    for index, mark in enumerate(marks[1:], 1):
        fix, outcome = simulator.attempt(fixes[-1], mark, LONGEST_MISSION)
        if outcome == HAZARD:
            close.append(trip.name_of(index))
            fix, outcome = simulator.with_glider(berth=0.0).attempt(fixes[-1], mark, LONGEST_MISSION)
        if outcome != ARRIVED:
            raise cannot_be_flown(trip, frames.depart, index, fix, outcome)
        fixes.append(fix)
    if close:
        warning = f"On the way to {', '.join(close)}, the glider comes within {trip.chart.clearance:g} m of a hazard."
        trip = replace(trip, warnings=(*trip.warnings, warning))
    return trip, Plan(tuple(marks), tuple(fixes), simulator.cost(fixes[-1]))

"""Why a trip gets no route, in a pilot's words."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion.frames import Frames
from oceanahead.motion.glider import HAZARD, OFF_GRID
from oceanahead.motion.hazards import HAZARD_NAMES, SHALLOWS, SHALLOWS_ADVICE
from oceanahead.ocean.geodesy import toward
from oceanahead.ocean.times import SECOND, describe
from oceanahead.routing.flight import LONGEST_MISSION, Fix
from oceanahead.routing.options import MOST_WAYPOINTS
from oceanahead.routing.paths import Attempt, steered_path
from oceanahead.routing.trip import Trip

_WORK = 200_000_000


def too_few_waypoints(trip: Trip, needed: int) -> InvalidInput:
    way_out = " Plan it in parts." if needed > MOST_WAYPOINTS else ""
    return InvalidInput(
        "too_few_waypoints",
        f"A safe route needs {needed} waypoints, counting the start and the goal, "
        f"and max_waypoints is {trip.options.max_waypoints}.{way_out}",
    )


def out_of_work(trip: Trip, stage: int) -> InvalidInput:
    return InvalidInput(
        "unreachable",
        f"No way {_from_to(trip, stage)} was found within the limit of work. Add a stop, or plan a shorter part.",
    )


def no_waypoints(trip: Trip) -> InvalidInput:
    return InvalidInput(
        "unreachable",
        "A glider steered all the way might arrive, but no waypoints were found that it can follow: the currents "
        f"would set it off the legs, or turning {trip.simulator.glider.radius:g} m early (radius) would cut a corner. "
        "More max_waypoints may help.",
    )


def no_way(trip: Trip, stage: int) -> InvalidInput:
    speed = trip.simulator.glider.speed
    length = sum(toward(*start.place, *goal.place)[0] for start, goal in pairwise(trip.stops))
    if length > speed * LONGEST_MISSION:
        cause = f"The {length / 1000:,.0f} km would take over a year at {speed:g} m/s."
    elif _stages_in_still_water(trip) > stage:
        cause = (
            f"The currents, of up to {trip.resolution.fastest:.2f} m/s, leave a glider that makes {speed:g} m/s "
            f"no way {_from_to(trip, stage)} that stays on the grid, keeps clear and takes under a year."
        )
    else:
        cause = f"{_what_closes(trip)} every way {_from_to(trip, stage)}, at a clearance of {trip.chart.clearance:g} m."
        if len(trip.chart.hazards.outlines[SHALLOWS]):
            cause += f" {SHALLOWS_ADVICE}"
    return InvalidInput("unreachable", cause)


def cannot_be_flown(trip: Trip, depart: np.datetime64, index: int, fix: Fix, outcome: int) -> InvalidInput:
    """The pilot's own waypoints, whose leg to the stop at `index` ends badly at `fix`."""
    when = describe((depart + round(fix.time) * SECOND).astype(np.dtype("datetime64[m]")))
    where = f"near ({fix.lat:.4f}, {(fix.lon + 180) % 360 - 180:.4f}) at {when} UTC"
    if outcome == HAZARD:
        fate = f"meets {HAZARD_NAMES[trip.chart.hazards.nearest(fix.lat, fix.lon)[0]]} {where}"
    else:
        fate = f"is swept off the grid {where}" if outcome == OFF_GRID else "makes too little headway ever to arrive"
    return InvalidInput(
        "unsafe_route", f"These waypoints cannot be flown. On the way to {trip.name_of(index)}, the glider {fate}."
    )


def with_its_departure(refusal: InvalidInput, frames: Frames) -> InvalidInput:
    """On stale currents, a refusal is of a departure that the pilot did not ask for."""
    if not frames.stale:
        return refusal
    return InvalidInput(
        refusal.code,
        f"{refusal.detail} That is for leaving at {describe(frames.depart)}, as the currents are stale. {frames.stale} "
        "Plan on a forecast that covers the present, or give depart.",
    )


def _from_to(trip: Trip, stage: int) -> str:
    return f"from {trip.name_of(stage)} to {trip.name_of(stage + 1)}"


def _what_closes(trip: Trip) -> str:
    hazards = trip.chart.hazards
    kinds = ["Land"]
    if len(hazards.outlines[SHALLOWS]):
        kinds.append(f"water under {hazards.min_depth:g} m deep (min_depth)")
    if hazards.shapes:
        kinds.append("keep-out areas")
    return " or ".join(kinds) + (" close" if hazards.shapes else " closes")


def _stages_in_still_water(trip: Trip) -> int:
    simulator = trip.simulator.with_glider(speed=10.0)
    calm = np.zeros(simulator.sea.flow.shape, np.float32)
    simulator = replace(simulator, sea=simulator.sea._replace(flow=calm), way_out=simulator.way_out._replace(flow=calm))
    simulator.allow(_WORK)
    still = replace(trip, simulator=simulator, resolution=trip.resolution._replace(fastest=0.0, steady_after=0.0))
    return steered_path(still, Attempt(1.0)).stages

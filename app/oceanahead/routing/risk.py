"""What the error of the currents does to a plan, and a safer plan where the quickest would often fail."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from oceanahead.motion.draws import NO_ERROR, origins
from oceanahead.motion.glider import ARRIVED, HAZARD, LATE, OFF_GRID
from oceanahead.routing.ensemble import Ensemble, Flights, WarySimulator
from oceanahead.routing.flight import LONGEST_MISSION, Plan
from oceanahead.routing.selection import PlanSelector
from oceanahead.routing.trip import Trip
from oceanahead.routing.waypoints import refine, shorten

LATE_FACTOR = 3
"""A flight that takes this many times the planned duration has failed."""
_LEAST_GRACE = 3 * 3600.0
_DRAWS, _FEWEST_DRAWS = 200, 20
# The draws that are reported are never those that a plan was fitted to.
_FITTING_DRAWS, _FITTING_SEED, _SEED = 32, 2, 1
_WORK, _FITTING_WORK = 200_000_000, 30_000_000
TOLERATED, _WORTH_CHANGING = 0.1, 0.05
_SHARES_OF_SPEED = (0.8, 0.6)
_SLOWEST = 1.75
_WORTH_SIMPLIFYING = 0.03


@dataclass(frozen=True)
class Risk:
    plan: Plan
    flights: Flights
    quickest: "Risk | None" = None
    """The plan that was passed over for this one, if any."""

    @property
    def failure_share(self) -> float:
        return 1 - self.flights.share(ARRIVED)

    @property
    def hazard_share(self) -> float:
        return self.flights.share(HAZARD)

    def shares_within(self, hours: float | None) -> tuple[float, float]:
        """Of draws that fail, and that meet a hazard. Within some `hours`, being late is no failure."""
        if hours is None:
            return self.failure_share, self.hazard_share
        hazard, off_grid = (self.flights.share(outcome, 3600 * hours) for outcome in (HAZARD, OFF_GRID))
        return hazard + off_grid, hazard

    def arrival_range(self, planned: float) -> tuple[float, float] | None:
        """The 10th and 90th percentile of those that arrive, widened if need be to hold the `planned` time."""
        arrivals = self.flights.times[self.flights.outcomes == ARRIVED]
        if not len(arrivals):
            return None
        early, late = np.percentile(arrivals, [10, 90]).tolist()
        return min(early, planned), max(late, planned)

    @property
    def failures(self) -> str:
        """A sentence on how the draws fail."""
        ways = {
            HAZARD: "meet land, shallows or a keep-out area",
            OFF_GRID: "are swept off the grid",
            LATE: f"take over {LATE_FACTOR} times as long",
        }
        outcomes = self.flights.outcomes
        counts = [f"{count} {way}" for kind, way in ways.items() if (count := np.count_nonzero(outcomes == kind))]
        return (
            f"In {np.count_nonzero(outcomes != ARRIVED)} of {len(outcomes)} draws of the currents' error the glider "
            f"does not arrive: {'; '.join(counts)}."
        )


def deadline_for(duration: float) -> float:
    return max(LATE_FACTOR * duration, duration + _LEAST_GRACE)


def ensemble_of(trip: Trip, draws: int, seed: int, steps_in_cell: float = 3) -> Ensemble:
    step = max(trip.simulator.glider.step, trip.chart.cell / steps_in_cell)
    return Ensemble(trip.simulator, trip.chart.error, origins(draws, seed), step)


def assess(trip: Trip, plan: Plan) -> Risk | None:
    """None if the currents are taken to have no error, or the flight is too long for even a few draws."""
    if trip.chart.error is NO_ERROR:
        return None
    trip.simulator.allow(_WORK)
    ensemble = ensemble_of(trip, _DRAWS, _SEED)
    flights = ensemble.fly(plan.marks[1:], plan.fixes[0], deadline_for(plan.duration), plan.wait)
    return Risk(plan, flights) if len(flights.times) >= _FEWEST_DRAWS else None


def safest(trip: Trip, steering: Trip, risk: Risk, direct: Plan | None) -> Risk | None:
    """The risk of waypoints that are fitted to the draws, if that is needed and they fail less often.

    They keep to the walls of `steering`, which may be stricter than the trip's own.
    """
    if not _needs_a_safer_plan(trip, risk):
        return None

    simulator, quickest = trip.simulator, risk.plan
    deadline = deadline_for(quickest.duration)
    slowest = _SLOWEST * quickest.cost
    if direct and risk.hazard_share <= TOLERATED:
        slowest = min(slowest, direct.cost + 1)
    wary = _wary_simulator(trip, steering, deadline, slowest)
    selector = PlanSelector(steering)
    seeds = [quickest, *filter(None, [selector.direct(1.0)])]
    seeds += [plan for share in _SHARES_OF_SPEED for plan in selector.unhurried(share, deadline)]
    wary.allow(_FITTING_WORK)
    priced = [plan for seed in seeds if (plan := wary.fly(seed.marks, seed.fixes[:1], inf))]
    if not priced:
        return None
    fitted = refine(wary, min(priced, key=lambda plan: plan.cost), trip.options.max_waypoints, last_move=1 / 30)
    simulator.allow(_WORK)
    flown = simulator.fly(fitted.marks, fitted.fixes[:1])
    safer = assess(trip, flown) if flown else None
    if safer is None or _badness(safer) > _badness(risk) - _WORTH_CHANGING:
        return None
    return replace(safer, quickest=risk)


def steadiest(trip: Trip, steering: Trip, quickest: Plan) -> Plan:
    """`quickest` without the waypoints that cost time, on average over the draws.

    In a tide it zigzags to ride each flood and ebb. A glider that is a little late then meets each one head on.
    """
    if trip.chart.error is NO_ERROR:
        return quickest
    wary = _wary_simulator(trip, steering, deadline_for(quickest.duration), LONGEST_MISSION)
    direct = PlanSelector(steering).direct(1.0)
    wary.allow(_FITTING_WORK)
    if not (priced := wary.fly(quickest.marks, quickest.fixes[:1], inf)):
        return quickest
    simpler = [wary.fly(direct.marks, direct.fixes[:1], inf)] if direct else []
    plan = priced
    while (shorter := shorten(wary, plan, len(plan.marks) - 1)) is not plan:
        simpler.append(plan := shorter)
    best = min(filter(None, simpler), key=lambda plan: plan.cost, default=priced)
    if best.cost >= (1 - _WORTH_SIMPLIFYING) * priced.cost:
        return quickest
    return replace(best, cost=trip.simulator.cost(best.fixes[-1]))


def _wary_simulator(trip: Trip, steering: Trip, deadline: float, slowest: float) -> WarySimulator:
    simulator, fitting = trip.simulator, ensemble_of(trip, _FITTING_DRAWS, _FITTING_SEED, steps_in_cell=1.5)
    sea = steering.simulator.sea._replace(work=simulator.sea.work)
    return WarySimulator(sea, simulator.glider, simulator.way_out, fitting, deadline, slowest)


def _needs_a_safer_plan(trip: Trip, risk: Risk) -> bool:
    """A guessed `sea_error` is a reason to steer away from danger, but not to slow a plan that meets none."""
    if risk.hazard_share > TOLERATED or trip.options.sea_error is not None or risk.failure_share <= TOLERATED:
        return risk.failure_share > TOLERATED
    error, plan = trip.chart.error, risk.plan
    if not len(error.spread):
        return False
    if risk.failure_share > trip.options.most_failing:
        return True
    forecast_alone = error._replace(sea_error=np.zeros_like(error.sea_error))
    ensemble = replace(ensemble_of(trip, _FITTING_DRAWS, _FITTING_SEED), error=forecast_alone)
    trip.simulator.allow(_WORK)
    flights = ensemble.fly(plan.marks[1:], plan.fixes[0], deadline_for(plan.duration), plan.wait)
    return 1 - flights.share(ARRIVED) > TOLERATED


def _badness(risk: Risk) -> float:
    """A draw that meets a hazard counts twice."""
    return risk.failure_share + risk.hazard_share

"""Which searches are run, and which of the plans that they give is flown."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import hypot, inf

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.motion.sea import current
from oceanahead.ocean.job import checkpoint
from oceanahead.routing import refusals
from oceanahead.routing.flight import LONGEST_MISSION, Fix, Plan
from oceanahead.routing.lattice import through_lattice
from oceanahead.routing.paths import Attempt, Path, steered_path
from oceanahead.routing.repair import repair
from oceanahead.routing.trip import Trip
from oceanahead.routing.waypoints import refine, select, shorten

# A second of one core does 50 to 200 million.
_SEARCH_WORK, _WAYPOINT_WORK, _ALL_WORK = 400_000_000, 200_000_000, 1_000_000_000
_REPAIR_WORK = 50_000_000
_COARSE_LATTICE, _FINE_LATTICE = 16, 24
"""Points on each ring."""
_WAITS = (1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1)
_FAR_SLOWER, _TOO_SLOW = 1.25, 10
# When to arrive somewhere matters little if the field is steady for all but this share of the trip.
_CHANGING_SHARE = 0.15
_HOUR = 3600.0
_ATTEMPTS = (Attempt(0.95), Attempt(0.8), Attempt(1.0, 2.5))
_OVERREACHING = Attempt(1.2)


class PlanSelector:
    def __init__(self, trip: Trip, work: int = _ALL_WORK) -> None:
        self._trip, self._simulator, self._stops = trip, trip.simulator, trip.stops
        self._most = trip.options.max_waypoints
        self._start = Fix(*trip.stops[0].place, 0.0)
        self._work = work
        self._paths: list[Path] = []
        self._soonest = inf
        self._furthest_stage = 0
        self._gave_up = False
        self.notes: tuple[str, ...] = ()

    @property
    def found_a_way(self) -> bool:
        """Whether a glider that was steered all the way could arrive."""
        return self._soonest < inf

    @property
    def found_a_way_past_hazards(self) -> bool:
        """Whether such a way comes within about a cell of one."""
        chart = self._trip.chart
        places = np.array([mark.place for path in self._paths for mark in path.marks]).reshape(-1, 2)
        return self.found_a_way and bool((chart.sea.walls.room[chart.hazards.cell_of(*places.T)] <= 0).any())

    def direct(self, berth: float) -> Plan | None:
        """Straight from each of the pilot's waypoints to the next."""
        self._simulator.allow(_WAYPOINT_WORK // 20)
        return self._simulator.with_glider(berth=berth).fly(self._stops, [self._start])

    def quickest(self) -> Plan:
        found = [direct] if (direct := self.direct(1.0)) else []
        for attempt in _ATTEMPTS:
            found += self._plans(attempt, _FAR_SLOWER * self._least_cost(found))
            if not self._may_do_better(found):
                break
        if self._least_cost(found) == inf and not self._gave_up:
            found += self._off_the_paths()
        # No file can make a glider wait, so that is the last resort.
        if self._least_cost(found) == inf and self.found_a_way:
            for wait in reversed(self._waits()):
                found += self._plans(_ATTEMPTS[0]._replace(wait=wait), _FAR_SLOWER * self._least_cost(found))
        if self._least_cost(found) == inf:
            raise self._refusal(found)
        self._simulator.allow(_WAYPOINT_WORK)
        best = min((plan for plan in found if len(plan.marks) <= self._most), key=lambda plan: plan.cost)
        best = refine(self._simulator, best, self._most)
        self.notes = tuple(self._notes_on(best, found))
        return best

    def unhurried(self, share: float, deadline: float) -> list[Plan]:
        """The plans of a glider that has only `share` of the speed. They leave the real one some in hand."""
        slower = PlanSelector(self._trip.with_glider(speed=share * self._simulator.glider.speed), _ALL_WORK // 10)
        return [plan for plan in slower._plans(_ATTEMPTS[0], deadline) if len(plan.marks) <= self._most]

    @contextmanager
    def _working(self, most: int) -> Iterator[None]:
        """Lend the simulator some of the work that is left for this request."""
        checkpoint()
        lent = min(most, self._work)
        self._simulator.allow(lent)
        yield
        self._work -= lent - int(self._simulator.sea.work[0])

    def _least_cost(self, plans: list[Plan]) -> float:
        return min((plan.cost for plan in plans if len(plan.marks) <= self._most), default=inf)

    def _may_do_better(self, plans: list[Plan]) -> bool:
        """If there is no plan yet, or the waypoints seem to miss the timing that the search found."""
        cost = self._least_cost(plans)
        return cost == inf or (self._timing_matters and cost > _FAR_SLOWER * self._soonest)

    @property
    def _timing_matters(self) -> bool:
        return self._trip.resolution.steady_after > _CHANGING_SHARE * self._soonest

    def _plans(self, attempt: Attempt, deadline: float) -> list[Plan]:
        path = self._path(attempt, deadline)
        self._gave_up |= self._simulator.spent and attempt == _ATTEMPTS[0]
        if path is None:
            return []
        self._soonest = min(self._soonest, path.times[-1])
        plans = []
        for punctual in (False, True) if self._timing_matters else (False,):
            with self._working(_WAYPOINT_WORK):
                if plan := select(self._simulator, *path, self._most, punctual):
                    plans.append(shorten(self._simulator, plan, self._most))
            self._gave_up |= self._simulator.spent and attempt == _ATTEMPTS[0]
            if not self._may_do_better(plans):
                break
        return plans

    def _off_the_paths(self) -> list[Plan]:
        """Plans whose waypoints need not be on a path. With no path, that of a slightly faster glider is the guide."""
        if not (self._paths or self._path(_OVERREACHING)):
            return []
        plans = self._through_lattice(_COARSE_LATTICE)
        if self._least_cost(plans) >= _FAR_SLOWER * self._soonest:
            plans += self._repaired()
        return plans or self._through_lattice(_FINE_LATTICE)

    def _repaired(self) -> list[Plan]:
        for path in self._paths:
            with self._working(_REPAIR_WORK):
                if plan := repair(self._simulator, *path, self._most):
                    return [plan]
        return []

    def _through_lattice(self, bearings: int) -> list[Plan]:
        """Only where currents can beat the glider. Elsewhere it holds its legs, so the paths are all that it needs."""
        if self._trip.resolution.fastest < self._simulator.glider.speed:
            return []
        deadline = min(LONGEST_MISSION, _TOO_SLOW * self._paths[0].times[-1])
        turns = [mark.place for path in self._paths[:2] for mark in path.marks if not mark.fixed]
        with self._working(_SEARCH_WORK):
            plan = through_lattice(self._trip, bearings, turns, deadline)
        return [plan] if plan else []

    def _path(self, attempt: Attempt, deadline: float = inf) -> Path | None:
        """The path to the goal, if there is one. It is kept as a guide for later tries."""
        with self._working(_SEARCH_WORK):
            path = steered_path(self._trip, attempt, deadline)
        if path.stages < len(self._stops) - 1:
            self._furthest_stage = max(self._furthest_stage, path.stages)
            return None
        self._paths.append(path)
        return path

    def _waits(self) -> list[float]:
        """Some whole numbers of hours, in seconds, for which the glider can hold at the start."""
        sea = self._simulator.sea
        frames = sea.time.nodes[(sea.time.nodes > 0) & (sea.time.nodes <= self._trip.resolution.steady_after)]
        longest = 0.0
        for time in (0.0, *frames.tolist()):
            if hypot(*current(sea, *self._stops[0].place, time)) > 0.9 * self._simulator.glider.speed:
                break
            longest = time
        longest = min(longest, self._soonest)
        return [_HOUR * hours for hours in sorted({int(share * longest / _HOUR) for share in _WAITS} - {0})]

    def _refusal(self, too_long: list[Plan]) -> InvalidInput:
        if too_long:
            return refusals.too_few_waypoints(self._trip, min(len(plan.marks) for plan in too_long))
        if self._gave_up:
            return refusals.out_of_work(self._trip, self._furthest_stage)
        if self.found_a_way:
            return refusals.no_waypoints(self._trip)
        return refusals.no_way(self._trip, self._furthest_stage)

    def _notes_on(self, best: Plan, found: list[Plan]) -> Iterator[str]:
        if self._gave_up:
            yield "The search reached its limit of work: there may be a quicker way."
        too_long = [plan for plan in found if len(plan.marks) > self._most]
        if quicker := [plan for plan in too_long if _FAR_SLOWER * plan.duration < best.duration]:
            fewest = min(quicker, key=lambda plan: len(plan.marks))
            yield f"With max_waypoints of {len(fewest.marks)}, a route takes {fewest.duration / 3600:.0f} h."

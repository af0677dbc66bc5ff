"""Which searches are run, and which of the plans that they give is flown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from math import hypot, inf
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.geodesy import toward
from oceanahead.routing.chart import Chart
from oceanahead.routing.flight import LONGEST_MISSION, Fix, Mark, Pilot, Plan
from oceanahead.routing.options import MOST_WAYPOINTS, RouteOptions
from oceanahead.routing.sea import current
from oceanahead.routing.search import search
from oceanahead.routing.terrain import bin_size
from oceanahead.routing.waypoints import refine, select, shorten

# A second of one core does roughly 200 million.
_SEARCH_WORK, _WAYPOINT_WORK, _ALL_WORK = 400_000_000, 200_000_000, 1_000_000_000
_WAITS = (1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1)
_FAR_SLOWER, _WORTH_WAITING = 1.25, 1.05
# When to arrive somewhere matters little if the field is steady for all but this share of the trip.
_CHANGING_SHARE = 0.15


class Attempt(NamedTuple):
    effort: float
    """The share of the glider's speed that the search uses. The rest is left for holding straight legs."""
    fineness: float = 1.0
    wait: float = 0.0


_ATTEMPTS = (Attempt(0.95), Attempt(0.8), Attempt(1.0, 2.5))


class _Path(NamedTuple):
    marks: list[Mark]
    times: list[float]


class Chooser:
    def __init__(self, chart: Chart, mission: RouteOptions, work: int = _ALL_WORK) -> None:
        self._chart, self._mission, self._most = chart, mission, mission.max_waypoints
        self._pilot = Pilot(chart.sea, chart.glider)
        self._stops = [Mark((lat, lon), fixed=True) for lat, lon in chart.stops.tolist()]
        self._work = work
        self._soonest = inf
        self._stages_flown = 0
        self.gave_up = False

    def direct(self, berth: float) -> Plan | None:
        """Straight from each of the pilot's waypoints to the next."""
        pilot = replace(self._pilot, glider=self._pilot.glider._replace(berth=berth))
        pilot.allow(_WAYPOINT_WORK // 20)
        return pilot.fly(self._stops, [Fix(*self._stops[0].place, 0.0)])

    def quickest(self) -> Plan:
        found = [direct] if (direct := self.direct(1.0)) else []
        for attempt in _ATTEMPTS:
            found += self._plans(attempt, _FAR_SLOWER * self._least_cost(found))
            if not self._may_do_better(found):
                break
        if self._may_do_better(found) and self._soonest < inf:
            # With a plan in hand, a coarse look is enough.
            for wait in self._waits()[:: -1 if self._least_cost(found) == inf else -3]:
                if wait < (to_beat := self._least_cost(found) / _WORTH_WAITING):
                    plans = self._plans(_ATTEMPTS[0]._replace(wait=wait), _FAR_SLOWER * to_beat)
                    found += [plan for plan in plans if plan.cost < to_beat]
        if self._least_cost(found) == inf:
            raise self._refusal(found)
        self._pilot.allow(_WAYPOINT_WORK)
        best = min((plan for plan in found if len(plan.marks) <= self._most), key=lambda plan: plan.cost)
        return refine(self._pilot, best, self._most)

    def unhurried(self, share: float, deadline: float) -> list[Plan]:
        """The plans of a glider that has only `share` of the speed. They leave the real one some in hand."""
        glider = self._chart.glider._replace(speed=share * self._chart.glider.speed)
        slower = Chooser(replace(self._chart, glider=glider), self._mission, _ALL_WORK // 10)
        return [plan for plan in slower._plans(_ATTEMPTS[0], deadline) if len(plan.marks) <= self._most]

    @contextmanager
    def _working(self, most: int) -> Iterator[None]:
        """Lend the pilot some of the work that is left for this request."""
        lent = min(most, self._work)
        self._pilot.allow(lent)
        yield
        self._work -= lent - int(self._chart.sea.work[0])

    def _least_cost(self, plans: list[Plan]) -> float:
        return min((plan.cost for plan in plans if len(plan.marks) <= self._most), default=inf)

    def _may_do_better(self, plans: list[Plan]) -> bool:
        """If there is no plan yet, or the waypoints seem to miss the timing that the search found."""
        cost = self._least_cost(plans)
        return cost == inf or (self._timing_matters and cost > _FAR_SLOWER * self._soonest)

    @property
    def _timing_matters(self) -> bool:
        return self._chart.terrain.steady_after > _CHANGING_SHARE * self._soonest

    def _plans(self, attempt: Attempt, deadline: float) -> list[Plan]:
        with self._working(_SEARCH_WORK):
            path = self._path(self._chart, attempt, deadline)
        self.gave_up |= self._pilot.spent and attempt == _ATTEMPTS[0]
        if path is None:
            return []
        self._soonest = min(self._soonest, path.times[-1])
        plans = []
        for punctual in (False, True) if self._timing_matters else (False,):
            with self._working(_WAYPOINT_WORK):
                if plan := select(self._pilot, *path, self._most, punctual):
                    plans.append(shorten(self._pilot, plan, self._most))
            self.gave_up |= self._pilot.spent and attempt == _ATTEMPTS[0]
            if not self._may_do_better(plans):
                break
        return plans

    def _path(self, chart: Chart, attempt: Attempt, deadline: float) -> _Path | None:
        glider = chart.glider._replace(speed=attempt.effort * chart.glider.speed)
        path = _Path([self._stops[0]], [attempt.wait])
        for stage, (start, goal) in enumerate(pairwise(self._stops)):
            self._stages_flown = max(self._stages_flown, stage)
            size = bin_size(toward(*start.place, *goal.place)[0], chart.terrain.cell)
            rows = search(
                chart.sea,
                chart.terrain,
                glider,
                (*start.place, path.times[-1]),
                goal.place,
                size / attempt.fineness,
                min(deadline, LONGEST_MISSION),
            )
            if rows is None:
                return None
            path.marks.extend([*(Mark((lat, lon)) for lat, lon in rows[1:-1, :2].tolist()), goal])
            path.times.extend(rows[1:, 2].tolist())
        return path

    def _waits(self) -> list[float]:
        """Some lengths of time for which the glider can hold at the start while the field changes."""
        sea, steady_after = self._chart.sea, self._chart.terrain.steady_after
        longest = 0.0
        for time in (0.0, *sea.time.nodes[(sea.time.nodes > 0) & (sea.time.nodes <= steady_after)].tolist()):
            if hypot(*current(sea, *self._stops[0].place, time)) > 0.9 * self._chart.glider.speed:
                break
            longest = time
        longest = min(longest, self._soonest)
        return [3600.0 * hours for hours in sorted({int(share * longest / 3600) for share in _WAITS} - {0})]

    def _refusal(self, too_long: list[Plan]) -> InvalidInput:
        if too_long:
            needed = min(len(plan.marks) for plan in too_long)
            way_out = " Plan it in parts." if needed > MOST_WAYPOINTS else ""
            return InvalidInput(
                "too_few_waypoints",
                f"A safe route needs {needed} waypoints, counting the start and the goal, "
                f"and max_waypoints is {self._most}.{way_out}",
            )
        stage = self._stages_flown
        way = f"from {self._mission.name_of(stage)} to {self._mission.name_of(stage + 1)}"
        length = sum(toward(*start.place, *goal.place)[0] for start, goal in pairwise(self._stops))
        if self.gave_up:
            cause = f"No way {way} was found within the limit of work. Add a stop, or plan a shorter part."
        elif self._soonest < inf:
            cause = (
                "A glider steered all the way might arrive, but no waypoints were found that it can follow: "
                "the currents would set it off the legs."
            )
        elif length > self._mission.speed * LONGEST_MISSION:
            cause = f"The {length / 1000:,.0f} km would take over a year at {self._mission.speed:g} m/s."
        elif self._passable_in_still_water():
            cause = (
                f"The currents, of up to {self._chart.terrain.fastest:.2f} m/s, leave a glider that makes "
                f"{self._mission.speed:g} m/s no way {way} that stays on the grid, keeps clear and takes under a year."
            )
        else:
            walls = "Land or keep-out areas close" if self._mission.keep_out else "Land closes"
            cause = f"{walls} every way {way}, at a clearance of {self._chart.glider.radius:g} m."
        return InvalidInput("unreachable", cause)

    def _passable_in_still_water(self) -> bool:
        chart, stage = self._chart, self._stages_flown
        still = replace(
            chart,
            sea=chart.sea._replace(flow=np.zeros(chart.sea.flow.shape, np.float32)),
            terrain=chart.terrain._replace(fastest=0.0, steady_after=0.0),
            glider=chart.glider._replace(speed=10.0),
        )
        self._pilot.allow(_WAYPOINT_WORK)
        return self._path(still, Attempt(1.0), inf) is not None or self._stages_flown > stage

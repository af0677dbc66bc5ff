"""What the forecast's error does to a plan, and a safer plan where the quickest would often fail."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from oceanahead.ocean.types import Float64Array
from oceanahead.routing.chart import Chart
from oceanahead.routing.choice import Chooser
from oceanahead.routing.ensemble import LATE, Ensemble, WaryPilot
from oceanahead.routing.flight import Pilot, Plan
from oceanahead.routing.waypoints import refine

_DRAWS, _FEWEST_DRAWS = 200, 20
# The draws that are reported are never those that a plan was fitted to.
_FITTING_DRAWS, _FITTING_SEED, _SEED = 32, 2, 1
_WORK, _FITTING_WORK = 200_000_000, 30_000_000
_TOLERATED, _WORTH_CHANGING = 0.1, 0.05
_SHARES_OF_SPEED = (0.8, 0.6)
_SLOWEST = 1.75


@dataclass(frozen=True)
class Risk:
    plan: Plan
    arrivals: Float64Array
    """In each draw; infinite where the glider does not arrive."""
    quickest: "Risk | None" = None
    """The plan that was passed over for this one, if any."""

    @property
    def failure_share(self) -> float:
        return float(np.isinf(self.arrivals).mean())

    @property
    def arrival_range(self) -> tuple[float, float] | None:
        """The 10th and 90th percentile of those that arrive, widened if need be to hold the plan's own time."""
        if self.failure_share == 1:
            return None
        early, late = np.percentile(self.arrivals[np.isfinite(self.arrivals)], [10, 90]).tolist()
        return min(early, self.plan.duration), max(late, self.plan.duration)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.quickest:
            notes.append(
                f"These waypoints are chosen to arrive more surely. The quickest take "
                f"{self.quickest.plan.duration / 3600:.1f} h, but fail in {self.quickest.failure_share:.0%} "
                "of the draws of the forecast error."
            )
        if self.failure_share:
            notes.append(
                f"In {np.isinf(self.arrivals).sum()} of {len(self.arrivals)} draws of the forecast error the "
                "glider does not arrive: it is set onto land, into a keep-out area or off the grid, or takes "
                f"over {LATE} times as long. The range is of the rest."
            )
        return notes


def weigh(chart: Chart, chooser: Chooser, quickest: Plan, direct: Plan | None, most: int) -> Risk | None:
    """None if the currents state no error, or the flight is too long for even a few draws."""
    if chart.spread is None:
        return None
    pilot = Pilot(chart.sea, chart.glider)
    ensemble = Ensemble.of(pilot, chart.spread, quickest.fixes[0].lat, _DRAWS, _SEED)
    risk = _risk(ensemble, quickest)
    if risk is None or risk.failure_share <= _TOLERATED:
        return risk

    # Fitting needs many flights more than it needs exact ones.
    rough = replace(pilot, glider=chart.glider._replace(step=max(chart.glider.step, chart.terrain.cell / 3)))
    fitting = Ensemble.of(rough, chart.spread, quickest.fixes[0].lat, _FITTING_DRAWS, _FITTING_SEED)
    slowest = min(_SLOWEST * quickest.cost, direct.cost + 1 if direct else inf)
    wary = WaryPilot(chart.sea, chart.glider, fitting, LATE * quickest.duration, slowest)
    seeds = [quickest, *filter(None, [chooser.direct(1.0)])]
    seeds += [plan for share in _SHARES_OF_SPEED for plan in chooser.unhurried(share, LATE * quickest.duration)]
    wary.allow(_FITTING_WORK)
    priced = [plan for seed in seeds if (plan := wary.fly(seed.marks, seed.fixes[:1]))]
    if not priced:
        return risk
    safer = _risk(ensemble, refine(wary, min(priced, key=lambda plan: plan.cost), most, last_move=1 / 30))
    if safer is None or safer.failure_share > risk.failure_share - _WORTH_CHANGING:
        return risk
    return replace(safer, quickest=risk)


def _risk(ensemble: Ensemble, plan: Plan) -> Risk | None:
    ensemble.pilot.allow(_WORK)
    arrivals = ensemble.arrivals(plan.marks, plan.wait, LATE * plan.duration)
    return Risk(plan, arrivals) if len(arrivals) >= _FEWEST_DRAWS else None

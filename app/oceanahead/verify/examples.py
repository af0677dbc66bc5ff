"""What a report draws besides the scores, picked up while the backtest runs."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Indices, Values
from oceanahead.physics.layers import layer_thickness
from oceanahead.verify.cases import Case
from oceanahead.verify.error_sums import error_sums
from oceanahead.verify.hourly_cases import Forecaster
from oceanahead.verify.sonic_layers import Layers, layers_of

# The data pick the examples, by how much they change, so that no model is shown at its best.
_RANKS = np.array([0.1, 0.5, 0.9])
_DAYS_SAMPLED = 60
_BINS, _SPREADS_SHOWN = 60, 4


class CurrentExamples:
    """At the first step: each model's forecasts at three cells, and a histogram of all its errors."""

    def __init__(self, days: Field, first: int) -> None:
        squared, count = np.zeros((2, days.u[0].size))
        frames_a_day = round(DAY / days.step)
        for row in np.unique(np.linspace(first, len(days.u) - 1, _DAYS_SAMPLED).astype(int)):
            day_before = max(row - frames_a_day, 0)
            change = sum((values[row] - values[day_before]).ravel() ** 2 for values in (days.u, days.v)) / 2
            squared += np.nan_to_num(change)
            count += np.isfinite(change)
        often = np.flatnonzero(count >= 0.8 * count.max())
        by_change = often[np.argsort(squared[often] / count[often].clip(1))]
        ranks = np.unique((_RANKS * len(often)).astype(int))
        self.cells: Indices = by_change[ranks]
        """Flat indices of a calm, a middling and a lively cell."""
        self.reach = _SPREADS_SHOWN * float(np.sqrt(squared.sum() / max(count.sum(), 1))) or 0.01
        self.edges = np.linspace(-self.reach, self.reach, _BINS + 1)
        self.counts: dict[Forecaster, NDArray[np.int64]] = defaultdict(lambda: np.zeros(_BINS, np.int64))
        self.traces: dict[Forecaster, dict[int, Values]] = defaultdict(dict)
        """For each row, (forecast and std, u and v, cell)."""

    def watch(self, model: Forecaster, case: Case) -> None:
        if case.step == 1:
            error = (case.forecast - case.truth)[np.isfinite(case.truth + case.last)]
            self.counts[model] += np.histogram(error, _BINS, (-self.reach, self.reach))[0]
            rows = [case.row] if case.rows is None else case.rows.tolist()
            forecast = case.forecast.reshape(len(rows), 2, -1)[..., self.cells]
            std = forecast * np.nan if case.std is None else case.std.reshape(len(rows), 2, -1)[..., self.cells]
            self.traces[model].update(zip(rows, np.stack([forecast, std], axis=1), strict=True))


class ProfileExamples:
    """At the first step: each model's forecast of a profile that changed little, typically and much."""

    def __init__(self, profiles: Profiles, rows: list[int]) -> None:
        speed, weight = profiles.sound_speed, layer_thickness(profiles.depth)
        changes = np.array([error_sums(speed[r], speed[r - 1], None, speed[r - 1], weight).total().rmse for r in rows])
        self._changes = dict(zip(rows, changes, strict=True))
        self._wanted = np.quantile(changes[np.isfinite(changes)], _RANKS) if np.isfinite(changes).any() else []
        self.cases: dict[int, dict[Forecaster, Case]] = defaultdict(dict)
        self._depth = profiles.depth
        self.layers: dict[Forecaster, list[Layers]] = defaultdict(list)
        """The sonic layers of every first step."""

    def watch(self, model: Forecaster, case: Case) -> None:
        if case.step == 1 and (layers := layers_of(self._depth, case.truth, case.forecast, case.last)):
            self.layers[model].append(layers)
        for place, wanted in enumerate(self._wanted if case.step == 1 else []):
            held = self.cases[place].setdefault(model, case)
            if abs(self._changes[case.row] - wanted) < abs(self._changes[held.row] - wanted):
                self.cases[place][model] = case

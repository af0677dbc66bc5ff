"""The scores of one model at one step, gathered forecast by forecast."""

from dataclasses import dataclass
from math import ceil, nan

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from oceanahead.verify.cases import Case
from oceanahead.verify.error_sums import ErrorSums, error_sums

Sums = NDArray[np.float64]

CONFIDENCE = 0.95
_RESAMPLES = 2000
_FEWEST_BLOCKS = 4
# A variance this small beside the mean square is rounding, and gives no correlation.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Metrics:
    mae: float
    rmse: float
    r: float


@dataclass(frozen=True)
class StepScore:
    """Errors in m/s, pooled over all scored values. What cannot be known is NaN."""

    step: int
    forecasts: int
    mae: float
    rmse: float
    r: float
    persistence_mae: float
    persistence_rmse: float
    ratio: float
    """RMSE over that of persistence: below 1 is skill."""
    ratio_interval: tuple[float, float]
    coverage: float
    """The share of true values within the 90% interval."""
    per_point: Metrics
    """As the papers count: over time at each point and component, or at each level, then averaged."""


class Tally:
    """Holds a few numbers for each cell and two for each forecast, never one for both."""

    def __init__(self, first: Case) -> None:
        self.step = first.step
        self.cells = ErrorSums(*np.zeros((6, *first.last.shape)))
        self._moments = np.zeros((5, *first.last.shape))
        self._squared: list[tuple[float, float]] = []
        self.add(first)

    def add(self, case: Case) -> None:
        sums = error_sums(case.truth, case.forecast, case.std, case.last, case.weight)
        self._squared.append((sums.squared.sum(), sums.persistence_squared.sum()))
        x, y = (np.where(sums.weight > 0, values, np.float64(0)) for values in (case.truth, case.forecast))
        wx, wy = sums.weight * x, sums.weight * y
        parts = (*sums.parts, wx, wy, wx * x, wy * y, wx * y)
        for running, part in zip((*self.cells.parts, *self._moments), parts, strict=True):
            running += part if case.rows is None else part.sum(axis=0)

    def ratio_to(self, other: "Tally") -> tuple[float, tuple[float, float]]:
        """This RMSE over that of another model on the same forecasts, and its interval."""
        squared = np.column_stack([np.array(tally._squared)[:, 0] for tally in (self, other)])
        ours, theirs = squared.sum(axis=0)
        return float(np.sqrt(ours / theirs)) if theirs else nan, ratio_interval(squared, self.step)

    def score(self) -> StepScore:
        cells, total = self.cells, self.cells.total()
        scored = cells.weight > 0
        moments = self._moments[:, scored]
        r = _correlation(moments / cells.weight[scored])
        return StepScore(
            step=self.step,
            forecasts=len(self._squared),
            mae=total.mae,
            rmse=total.rmse,
            r=float(_correlation(moments.sum(axis=1) / total.weight)),
            persistence_mae=total.persistence_mae,
            persistence_rmse=total.persistence_rmse,
            ratio=total.ratio,
            ratio_interval=ratio_interval(np.array(self._squared), self.step),
            coverage=total.coverage,
            per_point=Metrics(
                float(cells.mae[scored].mean()),
                float(cells.rmse[scored].mean()),
                float(np.nanmean(r)) if np.isfinite(r).any() else nan,
            ),
        )


def ratio_interval(squared: Sums, step: int) -> tuple[float, float]:
    """A circular block bootstrap of the ratio, from each forecast's (own, persistence's) squared error.

    Neighbouring forecasts share their weather, and at later steps their days, so they are drawn in runs.
    """
    count = len(squared)
    length = max(ceil(count ** (1 / 3)), 2 * step)
    if count < _FEWEST_BLOCKS * length:
        return nan, nan
    blocks = sum(np.roll(squared, -shift, axis=0) for shift in range(length))
    starts = np.random.default_rng(0).integers(count, size=(_RESAMPLES, round(count / length)))
    own, persistence = np.asarray(blocks)[starts].sum(axis=1).T
    if not (own.all() and persistence.all()):
        return nan, nan
    # Few blocks understate the spread, so it is read as Student's t and not by its own quantiles.
    freedom = count / length - 1
    spread = np.log(own / persistence).std() / 2 * np.sqrt(1 + 1 / freedom)
    factor = np.exp(stdtrit(freedom, (1 + CONFIDENCE) / 2) * spread)
    ratio = np.sqrt(np.divide(*squared.sum(axis=0)))
    return float(ratio / factor), float(ratio * factor)


def _correlation(means: Sums) -> Sums:
    x, y, xx, yy, xy = means
    x_variance, y_variance = xx - x * x, yy - y * y
    varies = (x_variance > _ROUNDING * xx) & (y_variance > _ROUNDING * yy)
    return np.asarray(np.clip((xy - x * y) / np.sqrt(np.where(varies, x_variance * y_variance, nan)), -1, 1))

"""How far forecasts were from what happened. Backtests and the site scoreboard both count with this."""

from dataclasses import dataclass, fields
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import SIGMAS_FOR_90, Float64Array, Values

Sum = TypeVar("Sum", float, NDArray[np.float64])


@dataclass(frozen=True)
class ErrorSums(Generic[Sum]):
    """Weighted sums, as totals or for each cell. They add up over forecasts; the root is taken last."""

    weight: Sum
    absolute: Sum
    squared: Sum
    persistence_absolute: Sum
    persistence_squared: Sum
    covered: Sum
    """The weight of the values within the 90% interval; NaN for a model that gives no spread."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(a + b for a, b in zip(self.parts, other.parts, strict=True)))

    @property
    def parts(self) -> list[Sum]:
        return [getattr(self, field.name) for field in fields(self)]

    def total(self) -> "ErrorSums[float]":
        return ErrorSums(*(float(np.sum(part)) for part in self.parts))

    @property
    def mae(self) -> Sum:
        return _over(self.absolute, self.weight)  # type: ignore[no-any-return]

    @property
    def rmse(self) -> Sum:
        return _over(self.squared, self.weight) ** 0.5  # type: ignore[no-any-return]

    @property
    def persistence_mae(self) -> Sum:
        return _over(self.persistence_absolute, self.weight)  # type: ignore[no-any-return]

    @property
    def persistence_rmse(self) -> Sum:
        return _over(self.persistence_squared, self.weight) ** 0.5  # type: ignore[no-any-return]

    @property
    def ratio(self) -> Sum:
        """RMSE over that of persistence: below 1 is skill."""
        return _over(self.squared, self.persistence_squared) ** 0.5  # type: ignore[no-any-return]

    @property
    def coverage(self) -> Sum:
        return _over(self.covered, self.weight)  # type: ignore[no-any-return]


def error_sums(
    truth: Values, forecast: Values, std: Values | None, last: Values, weight: Float64Array | float = 1.0
) -> ErrorSums[NDArray[np.float64]]:
    """One forecast's sums in each cell. A cell counts where `truth` and the `last` observation have a value.

    Currents come as `u` and `v` stacked, with equal weights; profiles are weighted by `layer_thickness`.
    """
    change = np.abs(truth - last, dtype=np.float64)
    unscored = np.isnan(change)
    error = np.abs(truth - forecast, dtype=np.float64)
    error[unscored] = change[unscored] = 0
    weights = np.where(unscored, 0.0, weight)
    covered = weights * (np.nan if std is None else error <= SIGMAS_FOR_90 * std)
    absolute, persistence = weights * error, weights * change
    return ErrorSums(weights, absolute, absolute * error, persistence, persistence * change, covered)


def _over(part: Any, whole: Any) -> Any:
    """NaN where there is nothing to divide by."""
    quotient = part / np.where(whole > 0, whole, np.nan)
    return quotient if quotient.ndim else float(quotient)

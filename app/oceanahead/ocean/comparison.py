"""Forecasts, set beside the currents that a glider measured."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Scores:
    """Root mean square errors of each component in m/s, on the same dives."""

    dives: int
    rmse: float
    zero_current_rmse: float
    last_dive_rmse: float | None
    """Of repeating the dive before, which is what a glider steers by; None if no dive has one before it."""
    bias_u: float
    bias_v: float
    """The field less the glider."""


@dataclass(frozen=True)
class Current:
    u: float
    v: float


@dataclass(frozen=True)
class Dive:
    start: datetime
    time: datetime
    lat: float
    lon: float
    u: float
    v: float
    forecasts: dict[str, Current | None]
    """Each forecast's mean over the dive; None where it does not cover the dive."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    scores: dict[str, Scores | None]
    """By forecast, the best first, on the dives that all of them cover. None for one that covers no dive."""
    dives: tuple[Dive, ...]
    notes: tuple[str, ...]

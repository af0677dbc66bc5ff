"""What an hourly model must beat: a plain fit of the tide, and the last hour held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oceanahead.inference.manifest import Manifest
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import HOUR
from oceanahead.ocean.types import Float64Array, ModelId, Times, Values
from oceanahead.physics.tides import CONSTITUENTS

_TIDES = {name: constituent.frequency for name, constituent in CONSTITUENTS.items()}
# In cycles an hour, the most important first. The last three are overtides of shallow water.
_FREQUENCIES = (
    *(_TIDES[name] for name in ("M2", "K1", "S2", "O1", "N2", "Q1")),
    2 * _TIDES["M2"],
    _TIDES["M2"] + _TIDES["S2"],
    3 * _TIDES["M2"],
)
# As if each constituent had been seen to be zero in this many frames. It steadies a fit through long gaps.
_RIDGE = 1.0
_CELLS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Baseline:
    """Scored as a model is, but too simple to need a graph."""

    manifest: Manifest
    forecast: Callable[[Field, Times], Values]
    """From a window and the times wanted, to (time, u or v, *cells)."""

    @property
    def id(self) -> ModelId:
        return ModelId(self.manifest.name, self.manifest.version)


def _fit_tide(window: Field, wanted: Times) -> Values:
    assert window.time is not None
    past, ahead = ((time - window.time[-1]) / HOUR for time in (window.time, wanted))
    frequencies = _resolved(float(-past[0]), float(window.step / HOUR))
    terms, terms_ahead = _terms(past, frequencies), _terms(ahead, frequencies)
    products = np.einsum("ti,tj->tij", terms, terms).reshape(len(terms), -1)
    ridge = np.diag([1e-6] + [_RIDGE] * 2 * len(frequencies))
    u, v = (values.reshape(len(values), -1) for values in (window.u, window.v))
    fitted = np.empty((len(wanted), 2, u.shape[1]), np.float32)
    for first in range(0, u.shape[1], _CELLS_AT_ONCE):
        cells = slice(first, first + _CELLS_AT_ONCE)
        moments = (np.isfinite(u[:, cells]).T @ products).reshape(-1, *ridge.shape)
        matches = np.stack([np.nan_to_num(values[:, cells]).T @ terms for values in (u, v)], axis=-1)
        fitted[..., cells] = (terms_ahead @ np.linalg.solve(moments + ridge, matches)).transpose(1, 2, 0)
    return fitted.reshape(len(wanted), 2, *window.grid.shape)


def _resolved(span_hours: float, step_hours: float) -> list[float]:
    """Those that frames so far apart can show, and that differ from every other by a cycle over the span."""
    kept: list[float] = []
    for frequency in _FREQUENCIES:
        if frequency * step_hours < 0.5 and all(abs(frequency - other) * span_hours >= 1 for other in (0, *kept)):
            kept.append(frequency)
    return kept


def _terms(hours: Float64Array, frequencies: list[float]) -> Float64Array:
    angles = 2 * np.pi * np.outer(hours, frequencies)
    return np.column_stack([np.ones_like(hours), np.cos(angles), np.sin(angles)])


def _hold_last(window: Field, wanted: Times) -> Values:
    return np.broadcast_to(np.stack([window.u[-1], window.v[-1]]), (len(wanted), 2, *window.grid.shape))


def _manifest(name: str, description: str) -> Manifest:
    return Manifest(
        name=name,
        version="1",
        task="current",
        description=description,
        step="1h",
        window=30,
        shortest_window=1,
        steps=None,
        takes_gaps=True,
    )


HARMONIC_FIT = Baseline(_manifest("harmonic-fit", "The mean and up to nine tides, fitted to the window."), _fit_tide)
LAST_HOUR = Baseline(_manifest("persistence", "Repeats the last frame."), _hold_last)

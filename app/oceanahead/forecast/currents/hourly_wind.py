"""The part of hourly currents that the wind drives, fitted in each cell's own window. Vectors are u + iv."""

from typing import NamedTuple

import numpy as np

from oceanahead.forecast.currents.wind import Vectors
from oceanahead.ocean.types import Values

# The sea answers at once, within hours and within days, and rings at the inertial frequency.
_MEMORY_HOURS = np.array([1, 8, 36])
_INERTIAL_MEMORY_HOURS = 36
# Those four responses, then the mirror images of the first three, which let a coast steer the flow.
_RIDGE = 216 * np.diag([1, 1, 1, 1, 3, 3, 3]).astype(np.float32)
# The fit is to changes over half a day, or slow eddies would pass for the wind's work.
_LAG_HOURS, _LAG_CORRELATION = 12, 0.9
_FOLDS = 6
_FULL_TRUST_SHARE = 0.04
# A weather forecast's correlation with the wind is about 0.9 on day 3, and 0.5 on day 7.
_WEATHER_SKILL_HOURS = 190
_FADING_HOURS = 24


class WindDriven(NamedTuple):
    past: Vectors
    """(cell, hour)"""
    ahead: Vectors
    variance: Values
    """(cell, component, hour): what doubt about the wind ahead adds to the forecast's."""


def wind_driven(detided: Vectors, wind: Vectors, inertial: Values) -> WindDriven:
    """`detided` is (cell, hour) with NaN in gaps. `wind` covers those hours and the ones ahead, with NaN if unknown."""
    window = detided.shape[1]
    known = np.isfinite(wind)
    fitted = np.isfinite(detided) & known[:, :window]
    # Between the wind itself and its stress: the mixed layer deepens as the wind grows.
    forcing = np.where(known, wind * np.sqrt(abs(wind)), 0)
    usual = (forcing[:, :window] * fitted).sum(1, keepdims=True) / fitted.sum(1, keepdims=True).clip(min=1)

    hours = np.arange(wind.shape[1])
    last_known = np.maximum.accumulate(np.where(known, hours, 0), axis=1)
    trust = np.exp((last_known - hours) / _FADING_HOURS - ((hours - window).clip(min=0) / _WEATHER_SKILL_HOURS) ** 2)
    anomaly = np.take_along_axis(known * (forcing - usual), last_known, axis=1) * trust

    responses = _responses(anomaly.astype(np.complex64), inertial)
    driven = (responses @ _coefficients(responses[:, :window], np.where(fitted, detided, np.nan)))[..., 0]
    past = np.stack([driven.real, driven.imag], 1)[..., :window]
    variance = (past**2 * fitted[:, None]).sum(2, keepdims=True) / fitted.sum(1).clip(min=1)[:, None, None]
    doubt = 1 - trust[:, None, window:] ** 2
    return WindDriven(driven[:, :window], driven[:, window:], (variance * doubt).astype(np.float32))


def _responses(forcing: Vectors, inertial: Values) -> Vectors:
    """(cell, hour, response): the flow of slabs of water that the forcing pushes and friction slows."""
    rates = np.column_stack([np.tile(-1 / _MEMORY_HOURS, (len(forcing), 1)), 2j * np.pi * inertial])
    rates[:, -1] -= 1 / _INERTIAL_MEMORY_HOURS
    kept = np.exp(rates).astype(np.complex64)
    flow = np.repeat(forcing.T[..., None], kept.shape[1], axis=2)
    for hour in range(1, len(flow)):
        flow[hour] += kept * flow[hour - 1]
    return np.concatenate([flow, flow[..., :-1].conj()], axis=2).transpose(1, 0, 2)


def _coefficients(responses: Vectors, currents: Vectors) -> Vectors:
    """(cell, response, 1), by ridge regression. They shrink to nothing unless they predict hours left out of it."""
    change, predictors = (x[:, _LAG_HOURS:] - _LAG_CORRELATION * x[:, :-_LAG_HOURS] for x in (currents, responses))
    usable = np.isfinite(change)
    change, predictors = np.where(usable, change, 0)[..., None], predictors * usable[..., None]
    count = usable.sum(1).clip(min=1)[:, None, None].astype(np.float32)
    scale = np.sqrt((abs(predictors) ** 2).sum(1, keepdims=True) / count) + 1e-6
    predictors = predictors / scale

    # Folds are runs of hours that hold equal shares of the cell's values.
    fold_of = (_FOLDS * (usable.cumsum(1) - 1)[..., None] / count).astype(int)
    adjoints = [(predictors.conj() * (fold_of == fold)).mT for fold in range(_FOLDS)]
    grams, targets = (np.stack([adjoint @ x for adjoint in adjoints]) for x in (predictors, change))
    from_others = np.linalg.solve(grams.sum(0) - grams + _RIDGE, targets.sum(0) - targets)
    explained = (from_others.conj().mT @ (2 * targets - grams @ from_others)).real.sum(0)
    share = explained / ((abs(change) ** 2).sum(1, keepdims=True) + 1e-12)

    fit = np.linalg.solve(grams.sum(0) + _RIDGE, targets.sum(0))
    return np.asarray(fit / scale.mT * (share / _FULL_TRUST_SHARE).clip(0, 1), np.complex64)

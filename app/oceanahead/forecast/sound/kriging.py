"""Sound speed at any place and time from scattered casts, by kriging their departures from the atlas.

The departures are a sum of variations at several scales, from ripples to lasting errors of the atlas. How much each
scale holds is fitted to the request's own casts, for each band of depth, from a prior that a single cast leaves alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oceanahead.forecast.sound.background import Background, background
from oceanahead.ocean.casts import Cast, common_levels
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import Float64Array, Values
from oceanahead.physics import atlas

_KM, _DAYS, _PRIOR = np.array(
    [
        # Extent in km, lifetime in days, and share of the variance about the atlas.
        [0.3, 0.01, 0.01],
        [3, 0.2, 0.02],
        [3, 3, 0.02],
        [20, 1, 0.05],
        [20, 10, 0.1],
        [80, 10, 0.15],
        [80, 50, 0.3],
        [400, 60, 0.15],
        [600, 10_000, 0.2],
    ]
).T
CASTS_PER_POINT, MOST_CASTS = 32, 160
_BANDS, _SAMPLES_PER_BAND = 10, 4
_FITTING_STEPS, _PRIOR_CASTS, _NOISE = 10, 2.0, 1e-4
# How much each band's fit borrows from the others: mostly from its neighbours, and a little from all.
_POOLING = 0.045 + 0.5 * np.exp(-abs(np.arange(_BANDS)[:, None] - np.arange(_BANDS)) / 1.5)
_LEVELS_FROM_CASTS = 4
# No probe measures the very surface, so a cast speaks fully for this many metres above its first sample.
_HELD_UP_M = 5.0


@dataclass(frozen=True)
class Kriged:
    """Values on (point, depth), down to the deepest of the casts that count most."""

    depth: Float64Array
    sound_speed: Values
    sound_speed_std: Values
    casts: list[Cast]
    closeness: Float64Array
    """On (point, cast)."""
    has_atlas: bool


def closeness(km: Float64Array, days: Float64Array) -> Float64Array:
    """The usual correlation of two casts this far apart: 1 together, and 0 where one says nothing of the other."""
    return np.asarray(_correlations(km, days) @ _PRIOR)


def krige(casts: Sequence[Cast], points: Points) -> Kriged:
    """The most likely profile at each point. Casts must have no gaps, and `points` no position if they have none."""
    casts, near = _nearest(casts, points)
    places = Points.of(casts)
    depth = _levels(casts, near)
    check_decoded_size(8 * len(depth) * (len(casts) + len(points.time)), "This answer", "Ask for fewer points.")
    usual = background(casts, places, points, depth)

    # Bands are evenly spaced in log(depth + offset), as the sea's layers thicken downward.
    offset = min(60.0, max(depth[-1], 1) / 6)
    stretched = np.log(depth + offset)
    samples = np.linspace(stretched[0], stretched[-1], _BANDS * _SAMPLES_PER_BAND).reshape(_BANDS, -1)
    departures = _departures(casts, usual, depth)
    sampled = np.stack([np.interp(samples, stretched, row) for row in departures], axis=-1)
    reach = _reach(casts, np.exp(samples) - offset, offset)

    between = _correlations(*places.apart_from(places))
    shares = _fit_shares(between, sampled, reach)
    covariance = np.einsum("pcs,bs,bc->bpc", _correlations(*points.apart_from(places)), shares, reach, optimize=True)
    weights = covariance @ _precision(between, shares, reach)
    variance = shares.sum(axis=1, keepdims=True) - (weights * covariance).sum(axis=2)

    band = np.interp(stretched, samples.mean(axis=1), np.arange(_BANDS))
    in_band = np.maximum(1 - abs(band - np.arange(_BANDS)[:, None]), 0)
    departure = sum(weight @ (departures * share) for weight, share in zip(weights, in_band, strict=True))
    speed = usual.at_points + usual.spread_at_points * departure
    std = usual.spread_at_points * np.sqrt(variance.clip(_NOISE).T @ in_band + _unmeasured_top(casts, near, depth))
    return Kriged(depth, speed.astype(np.float32), std.astype(np.float32), casts, near, usual.is_atlas)


def _correlations(km: Float64Array, days: Float64Array) -> Float64Array:
    """Matérn's 3/2 correlation at each scale, on a new last axis."""
    apart = np.sqrt(3) * np.hypot(km[..., None] / _KM, days[..., None] / _DAYS)
    return np.asarray((1 + apart) * np.exp(-apart))


def _nearest(casts: Sequence[Cast], points: Points) -> tuple[list[Cast], Float64Array]:
    """The casts that count for some point, the best first, and their closeness on (point, cast)."""
    check_decoded_size(
        8 * len(_KM) * len(casts) * len(points.time), "Weighing these casts", "Crop them by box or since."
    )
    near = closeness(*points.apart_from(Points.of(casts)))
    rank = np.argsort(np.argsort(-near, axis=1), axis=1).min(axis=0)
    order = np.lexsort((-near.max(axis=0), rank))
    kept = order[rank[order] < CASTS_PER_POINT][:MOST_CASTS]
    return [casts[index] for index in kept], near[:, kept]


def _levels(casts: Sequence[Cast], near: Float64Array) -> Float64Array:
    counts = (near >= near.max(axis=1, keepdims=True) / 2).any(axis=0)
    deepest = max(cast.depth[-1] for cast, counted in zip(casts, counts, strict=True) if counted)
    own = [cast.depth for cast in casts[:_LEVELS_FROM_CASTS]]
    levels = common_levels([atlas.ANSWER_LEVELS, *reversed(own)])
    return np.union1d([0, deepest], levels[levels < deepest])


def _departures(casts: Sequence[Cast], usual: Background, depth: Float64Array) -> Float64Array:
    """On (cast, depth), in standard deviations, held above and below each cast's ends."""
    result = np.zeros((len(casts), len(depth)))
    for row, cast, speed, spread in zip(result, casts, usual.at_casts, usual.spread_at_casts, strict=True):
        if cast.depth[0] > depth[-1]:
            continue
        measured = np.unique(cast.depth.clip(max=depth[-1]))
        departure = np.interp(measured, cast.depth, cast.sound_speed) - np.interp(measured, depth, speed)
        own_spread = np.interp(measured, depth, spread)
        row[:] = np.interp(depth, measured, departure / own_spread)
        # Beyond the cast, a departure far past the usual must not grow with the spread.
        growth = spread / np.interp(depth.clip(measured[0], measured[-1]), depth, spread)
        usual_part = row.clip(-atlas.USUAL_DEPARTURE, atlas.USUAL_DEPARTURE)
        row[:] = usual_part + (row - usual_part) / np.maximum(growth, 1)
    return result


def _reach(casts: Sequence[Cast], samples: Float64Array, offset: float) -> Float64Array:
    """On (band, cast), how well a cast speaks for each band: 1 where it was measured, and less beyond its ends."""
    top, bottom = np.array([cast.depth[[0, -1]] for cast in casts]).T
    depth = samples[..., None]
    above = atlas.depth_correlation(depth, np.maximum(depth, top - _HELD_UP_M))
    below = atlas.depth_correlation(depth, np.minimum(depth, bottom), offset)
    return np.asarray((above * below).mean(axis=1))


def _unmeasured_top(casts: Sequence[Cast], near: Float64Array, depth: Float64Array) -> Float64Array:
    """On (point, depth), the share of variance that holding the closest cast up to the surface leaves out."""
    top = np.array([min(cast.depth[0], _HELD_UP_M) for cast in casts])[near.argmax(axis=1), None]
    return 1 - atlas.depth_correlation(depth, np.maximum(depth, top)) ** 2


def _precision(between: Float64Array, shares: Float64Array, reach: Float64Array) -> Float64Array:
    """The inverse of the casts' covariance, on (band, cast, cast)."""
    covariance = np.tensordot(shares, between, (1, 2)) * reach[:, :, None] * reach[:, None]
    noise = (1 - reach**2) * shares.sum(axis=1, keepdims=True) + _NOISE
    return np.linalg.inv(covariance + np.eye(reach.shape[1]) * noise[:, None])


def _fit_shares(between: Float64Array, sampled: Float64Array, reach: Float64Array) -> Float64Array:
    """Each scale's variance on (band, scale), by MacKay's fixed point for the most probable values."""
    shares = np.tile(_PRIOR, (_BANDS, 1))
    for _ in range(_FITTING_STEPS):
        precision = _precision(between, shares, reach)
        pull = sampled @ precision * reach[:, None]
        seen = np.tensordot(pull.mT @ pull, between) / _SAMPLES_PER_BAND
        expected = np.tensordot(precision * reach[:, :, None] * reach[:, None], between)
        shares = (_POOLING @ (shares**2 * seen) + _PRIOR_CASTS * _PRIOR) / (
            _POOLING @ (shares * expected) + _PRIOR_CASTS
        )
    return shares

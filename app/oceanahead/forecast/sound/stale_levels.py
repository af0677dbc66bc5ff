"""Levels that the last profile lacks. Water from older casts, left as it is amid the new, makes false ducts."""

import numpy as np

from oceanahead.ocean.types import Float64Array, Mask, Values


def _nearby(depth: Float64Array) -> Float64Array:
    """The distance in metres over which water at `depth` changes together."""
    return 20 + depth / 2


def narrow_holes(depth: Float64Array, lacking: Mask) -> Mask:
    """The lacking levels that are better interpolated from those around them, or held up to the surface."""
    known = depth[~lacking]
    if not len(known):
        return np.zeros_like(lacking)
    below = np.searchsorted(known, depth).clip(max=len(known) - 1)
    above = np.append(0, known)[below]
    return np.asarray(lacking & (depth < known[-1]) & (known[below] - above <= _nearby(above)))


def join_stale_levels(forecast: Values, depth: Float64Array, observed: Values) -> Values:
    """Shift each run of lacking levels so that it meets the rest as it did when last seen with them.

    `forecast` is (step, depth) and `observed` is (time, depth).
    """
    lacking = np.isnan(observed[-1])
    joined = forecast.copy()

    def shift(stale: int, fresh: int) -> Values:
        seen = observed[:, stale] - observed[:, fresh]
        seen = seen[~np.isnan(seen)]
        jump = forecast[:, [stale]] - forecast[:, [fresh]]
        return np.asarray(seen[-1] - jump) if len(seen) else np.zeros_like(jump)

    for start, end in np.flatnonzero(np.diff(lacking, prepend=False, append=False)).reshape(-1, 2):
        run, has_above, has_below = depth[start:end], start > 0, end < len(depth)
        if has_above and has_below:
            down = (run - depth[start - 1]) / (depth[end] - depth[start - 1])
            joined[:, start:end] += (1 - down) * shift(start, start - 1) + down * shift(end - 1, end)
        elif has_above or has_below:
            stale, fresh = (start, start - 1) if has_above else (end - 1, end)
            joined[:, start:end] += np.exp(-abs(run - depth[fresh]) / _nearby(depth[fresh])) * shift(stale, fresh)
    return joined

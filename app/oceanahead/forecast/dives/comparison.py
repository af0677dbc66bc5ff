"""Several forecasts, scored on the same dives of one glider."""

from collections.abc import Iterable
from datetime import UTC

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.dives.matching import along_dives, score
from oceanahead.ocean.comparison import Comparison, Current, Dive
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import describe
from oceanahead.ocean.track import Track

_ENOUGH_DIVES = 10


def compare_with_dives(fields: Iterable[tuple[str, Field]], track: Track, dive_depth: float) -> Comparison:
    """`fields` are named, and may be read one at a time."""
    dives = track.rows(track.measured)
    if not len(dives):
        raise InvalidInput("no_data", "The surfacings hold fixes but no current, so there is nothing to compare with.")
    modelled, notes = {}, list(track.notes)
    for name, field in fields:
        modelled[name] = along_dives(field, dives, dive_depth)
        depth = field.grid.depth
        is_averaged = depth is None and field.grid.seabed is not None
        if not is_averaged and (depth is None or depth.max() < dive_depth / 2):
            levels = "no depth levels" if depth is None else f"levels down to {depth.max():g} m only"
            notes.append(f"{name} has {levels}, and stands for the dive to {dive_depth:g} m.")

    covering = [covered for values in modelled.values() if (covered := np.isfinite(values)).any()]
    shared = np.all(covering, axis=0)
    if not covering or not shared.any():
        raise InvalidInput(
            "no_overlap",
            f"The dives run from {describe(dives.start[0])} to {describe(dives.time[-1])}, ending at "
            "({:.3f}, {:.3f}), and none lies within the area and times of ".format(*dives.last_fix)
            + ("every forecast. Compare those that cover the same days." if covering else "any forecast."),
        )
    scores = {name: score(dives, np.where(shared, values, np.nan)) for name, values in modelled.items()}
    notes += [f"{name} covers none of the dives." for name, each in scores.items() if each is None]
    if not shared.all():
        notes.append(f"The scores are of the {shared.sum()} of {len(dives)} dives that every forecast covers.")
    if shared.sum() < _ENOUGH_DIVES:
        notes.append("So few dives are a poor guide to which forecast is better.")

    def current(value: complex) -> Current | None:
        return Current(round(value.real, 4), round(value.imag, 4)) if np.isfinite(value) else None

    columns = (column.tolist() for column in (dives.start, dives.time, dives.lat, dives.lon, dives.u, dives.v))
    rows = tuple(
        Dive(
            start.replace(tzinfo=UTC),
            time.replace(tzinfo=UTC),
            lat,
            lon,
            u,
            v,
            {name: current(complex(values[row])) for name, values in modelled.items()},
        )
        for row, (start, time, lat, lon, u, v) in enumerate(zip(*columns, strict=True))
    )
    best_first = sorted(scores.items(), key=lambda pair: pair[1].rmse if pair[1] else np.inf)
    return Comparison(scores=dict(best_first), dives=rows, notes=tuple(notes))

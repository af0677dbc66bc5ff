"""What was loaded from several files, as one field on one grid."""

from dataclasses import dataclass, replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.axes import SAME_DEGREES, wrap_longitude
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, describe, distinct_in_order, start_of_day
from oceanahead.ocean.types import Float64Array, Indices, Times, Values
from oceanahead.read.currents.velocity import COMPASS, missing_component

_SAME_METRES = 0.01


@dataclass(frozen=True)
class Piece:
    name: str
    time: Times | None
    arrays: dict[str, Values]
    axes: dict[str, Float64Array]
    gridded: bool
    frame_span: np.timedelta64 | None


def as_field(pieces: list[Piece], notes: list[str]) -> Field:
    first, span = pieces[0], shared_span([piece.frame_span for piece in pieces])
    pieces = _paired([first, *(_aligned(piece, first) for piece in pieces[1:])], notes)
    parts = [part for part in pieces[0].arrays if all(part in piece.arrays for piece in pieces)]
    times = [piece.time for piece in pieces if piece.time is not None]
    if len(pieces) > 1:
        # In order before they are joined, which spares a second copy of everything.
        order = np.argsort([time.min() for time in times], kind="stable")
        pieces, times = [pieces[at] for at in order], stamped_alike([times[at] for at in order])
    return Field.of(
        time=np.concatenate(times) if times else None,
        notes=tuple(notes),
        frame_span=span,
        **first.axes,  # type: ignore[arg-type]
        **{part: _joined([piece.arrays.pop(part) for piece in pieces]) for part in parts},  # type: ignore[arg-type]
    ).in_time_order()


def stamped_alike(times: list[Times]) -> list[Times]:
    """Daily means stamped 00:00 in one file and 12:00 in another are the same days, not half days."""
    gaps = [np.diff(np.sort(time)).min() for time in times if len(time) > 1]
    if gaps and min(gaps) >= DAY:
        stamps = np.concatenate(times)
        if np.ptp(stamps - start_of_day(stamps)) > 0:
            return [start_of_day(time) for time in times]
    return times


def _aligned(piece: Piece, first: Piece) -> Piece:
    """The piece in the first one's order of cells, whatever its own order and longitude convention."""
    shape, wanted = (next(iter(one.arrays.values())).shape[1:] for one in (piece, first))
    if shape != wanted or piece.axes.keys() != first.axes.keys() or piece.gridded != first.gridded:
        raise _different(
            piece, first, f"its frames are {shape}, not {wanted}" if shape != wanted else "its axes differ"
        )
    arrays = piece.arrays
    for name, theirs in piece.axes.items():
        order = _matching(name, theirs, first.axes[name], may_reorder=piece.gridded or name == "depth")
        if order is None:
            raise _different(piece, first, f"its {name} differs")
        if (np.diff(order) != 1).any():
            axis = {"depth": 1, "lat": -2, "lon": -1}[name]
            arrays = {part: values.take(order, axis) for part, values in arrays.items()}
    return replace(piece, arrays=arrays)


def _matching(name: str, theirs: Float64Array, ours: Float64Array, may_reorder: bool) -> Indices | None:
    order = np.arange(len(ours))
    if np.array_equal(theirs, ours):
        return order
    if name == "lon":
        # The seam goes just west of a column, where rounding cannot put a column on either side.
        seam = ours[0] - 10 * SAME_DEGREES + 180
        theirs, ours = wrap_longitude(theirs - seam), wrap_longitude(ours - seam)
    if may_reorder:
        order[np.argsort(ours)] = np.argsort(theirs)
    return order if np.allclose(theirs[order], ours, 0, _SAME_METRES if name == "depth" else SAME_DEGREES) else None


def _different(piece: Piece, first: Piece, how: str) -> InvalidInput:
    return InvalidInput(
        "different_grids",
        f"{piece.name} is not on the grid of {first.name}: {how}. Give files of one grid, or crop them to what "
        "they share with the box and max_depth options.",
    )


def _paired(pieces: list[Piece], notes: list[str]) -> list[Piece]:
    """Files of `u` alone and of `v` alone, as HYCOM serves them, brought together by time."""
    halves = {part: [piece for piece in pieces if piece.arrays.keys() == {part}] for part in COMPASS}
    if not (halves["u"] and halves["v"]):
        for part, alone in halves.items():
            if alone:
                raise missing_component(part, alone[0].name)
        return pieces
    (u_time, u), (v_time, v) = (_half(part, halves[part]) for part in COMPASS)
    time, u_rows, v_rows = np.intersect1d(u_time, v_time, return_indices=True)
    if not len(time):
        raise missing_component("u", halves["u"][0].name)
    if len(lone := np.setxor1d(u_time, v_time)):
        notes.append(f"Dropped {len(lone)} time(s) with only one of u and v, the last {describe(lone[-1])}.")
    both = replace(halves["u"][0], time=time, arrays={"u": u[u_rows], "v": v[v_rows]})
    return [both, *(piece for piece in pieces if len(piece.arrays) > 1)]


def _half(part: str, pieces: list[Piece]) -> tuple[Times, Values]:
    time = np.concatenate([piece.time for piece in pieces if piece.time is not None])
    values = _joined([piece.arrays[part] for piece in pieces])
    rows = distinct_in_order(time, lambda a, b: np.array_equal(values[a], values[b], equal_nan=True))
    return time[rows], values[rows]


def _joined(arrays: list[Values]) -> Values:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def shared_span(spans: list[np.timedelta64 | None]) -> np.timedelta64 | None:
    return spans[0] if len(set(spans)) == 1 else None

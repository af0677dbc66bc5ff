"""Land that a file writes as still water."""

import numpy as np

from oceanahead.ocean.field import Field
from oceanahead.ocean.types import Mask

# In fewer frames than this, a lone cell of packed data may be zero by chance.
_FRAMES_TO_BE_SURE = 3


def without_zero_land(field: Field) -> Field:
    """Cells that are exactly 0 in every frame of a moving sea are land or seabed."""
    u, v = field.u, field.v
    if "u_std" in field.variables or not field.grid.is_rectilinear or not (u[0] == 0).any():
        return field
    unmarked = np.ones(u.shape[1:], bool) if field.missing is None else ~field.missing.all(axis=0)
    still = np.asarray(unmarked & ~((np.abs(u) > 0) | (np.abs(v) > 0)).any(axis=0))
    if len(u) < _FRAMES_TO_BE_SURE:
        still &= _beside_another(still)
    if not still.any() or (still == unmarked).all():
        return field
    # A made-up flow, such as one steady jet, leaves some of its sea at rest.
    is_steady = len(u) > 1 and all(np.array_equal(x[0], frame, equal_nan=True) for x in (u, v) for frame in x[1:])
    if not unmarked.all() and (is_steady or len(u) < _FRAMES_TO_BE_SURE):
        return field
    count = f"{np.count_nonzero(still):,} cell(s)"
    if is_steady and still.mean() > 0.5:
        return field.noted(f"Took {count} with a current of exactly 0 for still water. Mark any land as missing.")
    land = field.mapped(lambda values: np.where(still, np.nan, values))
    return land.noted(f"Took {count} with a current of exactly 0 in every frame for land.")


def _beside_another(cells: Mask) -> Mask:
    """Whether each cell has one of `cells` next to it, in a row, a column or the water column."""
    found = np.zeros_like(cells)
    for axis in range(cells.ndim):
        along, result = np.moveaxis(cells, axis, 0), np.moveaxis(found, axis, 0)
        result[1:] |= along[:-1]
        result[:-1] |= along[1:]
    return found

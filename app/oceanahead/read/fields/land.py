"""Land that a file writes as still water."""

import numpy as np

from oceanahead.ocean.field import Field
from oceanahead.ocean.types import Mask

# In fewer frames than this, a lone cell of packed data may be zero by chance.
_FRAMES_TO_BE_SURE = 3


def without_zero_land(field: Field) -> Field:
    """Where a field marks no land, cells that are exactly 0 in every frame of a moving sea are land or seabed."""
    u, v = field.u, field.v
    if "u_std" in field.variables or not field.grid.is_rectilinear or not (u[0] == 0).any():
        return field
    if field.missing is not None and field.missing.all(axis=0).any():
        return field
    still = np.asarray(~((np.abs(u) > 0) | (np.abs(v) > 0)).any(axis=0))
    if len(u) < _FRAMES_TO_BE_SURE:
        still &= _beside_another(still)
    if not still.any() or still.all():
        return field
    count = f"{np.count_nonzero(still):,} cell(s)"
    # A made-up flow, such as one steady jet, leaves most of its sea at rest.
    if still.mean() > 0.5 and len(u) > 1 and (u == u[0]).all() and (v == v[0]).all():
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

"""The seabed that a field's own levels show."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from oceanahead.ocean.field import Field
from oceanahead.physics.relief import seabed_at

AnyField = TypeVar("AnyField", bound=Field)


def with_seabed(field: AnyField, dive_depth: float) -> AnyField:
    """With `Grid.seabed`, which outlasts an average over depth. The water ends at the deepest level that has a current.

    Levels that stop short of the dive say nothing of the water below them: the bundled relief does.
    """
    grid = field.grid
    if grid.seabed is not None or grid.depth is None or len(grid.depth) < 2:
        return field
    if not grid.is_rectilinear or grid.lat is None or grid.lon is None:
        return field
    has_water = np.ones(grid.shape, bool) if field.missing is None else np.asarray(~field.missing.all(axis=0))
    seabed = np.where(has_water, grid.depth[:, None, None].astype(np.float32), 0).max(axis=0)
    if grid.depth.max() < dive_depth:
        rows, columns = np.nonzero(has_water[grid.depth.argmax()])
        relief = seabed_at(grid.lat[rows], grid.lon[columns])
        seabed[rows, columns] = np.where(relief > 0, np.maximum(relief, grid.depth.max()), np.nan)
    return replace(field, grid=replace(grid, seabed=seabed))

"""A site's cells: the same in every push, and those of them that an answer or a score needs."""

from dataclasses import replace
from math import ceil, prod

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.grid import DifferentGrids, Grid, Picks


def on_grid(field: Field, grid: Grid) -> Field:
    """`field` in the order of the site's cells. One with other cells is refused."""
    try:
        order = field.grid.order_like(grid)
    except DifferentGrids as difference:
        raise InvalidInput(
            "wrong_grid", f"This push is not on the site's grid: {difference}. Push another grid to another site."
        ) from None
    ordered = field.select(order)
    seabed = grid.seabed if ordered.grid.seabed is None else ordered.grid.seabed
    return replace(ordered, grid=replace(grid, seabed=seabed))


def narrowed(picks: Picks, further: Picks) -> Picks:
    """`further` picks among the cells of `picks`."""
    return picks | {dim: picks[dim][cells] if dim in picks else cells for dim, cells in further.items()}


def around(grid: Grid, lat: float, lon: float, halo: int) -> Picks:
    """The cell at a point, and those up to `halo` cells from it."""
    cell = grid.cell_at(lat, lon)
    if not (grid.is_rectilinear and halo):
        return cell
    picks = {}
    for dim in ("lat",) if grid.circles_the_globe else ("lat", "lon"):
        order = grid.compass_order.get(dim, np.arange(len(grid.coordinates[dim])))
        middle = int(np.flatnonzero(order == cell[dim][0])[0])
        picks[dim] = order[max(middle - halo, 0) : middle + halo + 1]
    return picks


def levels_spanning(grid: Grid, top: float, bottom: float) -> Picks:
    """From the last level at or above `top` to the first at or below `bottom`."""
    if (depth := grid.depth) is None:
        return {}
    first, last = depth[depth <= top].max(initial=-np.inf), depth[depth >= bottom].min(initial=np.inf)
    return {"depth": np.flatnonzero((depth >= first) & (depth <= last))}


def some_levels(grid: Grid, most: int) -> Picks:
    """The middle level of each of `most` equal groups."""
    if grid.depth is None or len(grid.depth) <= most:
        return {}
    middles = ((np.arange(most) + 0.5) * len(grid.depth) / most).astype(np.intp)
    return {"depth": np.sort(np.argsort(grid.depth)[middles])}


def thinned(grid: Grid, most_cells: int) -> Picks:
    """Evenly spaced rows and columns, or points, so that about `most_cells` are left on all levels together."""
    sizes = {dim: size for dim, size in zip(grid.dims, grid.shape, strict=True) if dim != "depth" and size > 1}
    if not sizes or prod(grid.shape) <= most_cells:
        return {}
    stride = ceil((prod(grid.shape) / most_cells) ** (1 / len(sizes)))
    return {dim: np.arange(min(stride, size) // 2, size, stride) for dim, size in sizes.items()}


def at_point(forecast: Forecast, lat: float, lon: float) -> Forecast:
    """The forecast for the cell that holds a point, or for the nearest of scattered points."""
    cell = forecast.select(forecast.grid.cell_at(lat, lon))
    if cell.grid.is_rectilinear:
        cell = cell.mapped(lambda values: values[..., 0], replace(cell.grid, shape=cell.grid.shape[:-1], seabed=None))
    if np.isnan(cell.u).all():
        raise on_land(cell.grid)
    return cell.noted(f"This is the forecast for the cell nearest {lat:g},{lon:g}, at {_place(cell.grid)}.")


def on_land(cell: Grid) -> InvalidInput:
    return InvalidInput("on_land", f"The cell at {_place(cell)} is land, or had no current on the last day.")


def _place(cell: Grid) -> str:
    return ",".join(f"{cell.coordinates[name][0]:.4f}" for name in ("lat", "lon"))

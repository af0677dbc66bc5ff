"""A site's cells: the same in every push, and one of them for a point."""

from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.grid import DifferentGrids, Grid
from oceanahead.storage.packing import Arrays


def packed(grid: Grid) -> Arrays:
    return {"shape": np.array(grid.shape, np.int64), **grid.coordinates}


def unpacked(stored: Arrays) -> Grid:
    return Grid(tuple(stored["shape"].tolist()), stored.get("depth"), stored.get("lat"), stored.get("lon"))


def on_grid(field: Field, grid: Grid) -> Field:
    """`field` in the order of the site's cells. One with other cells is refused."""
    try:
        order = field.grid.order_like(grid)
    except DifferentGrids as difference:
        raise InvalidInput(
            "wrong_grid", f"This push is not on the site's grid: {difference}. Push another grid to another site."
        ) from None
    return field.mapped(lambda values: grid.take(values, order), grid)


def at_point(forecast: Forecast, lat: float, lon: float) -> Forecast:
    """The forecast for the cell that holds a point, or for the nearest of scattered points."""
    cell = forecast.select(forecast.grid.cell_at(lat, lon))
    if cell.grid.is_rectilinear:
        cell = cell.mapped(lambda values: values[..., 0], replace(cell.grid, shape=cell.grid.shape[:-1], seabed=None))
    nearest = ",".join(f"{cell.grid.coordinates[name][0]:.4f}" for name in ("lat", "lon"))
    if np.isnan(cell.u).all():
        raise InvalidInput("on_land", f"The cell at {nearest} is land, or had no current on the last day.")
    return cell.noted(f"This is the forecast for the cell nearest {lat:g},{lon:g}, at {nearest}.")

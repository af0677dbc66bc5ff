"""A field's cells as every current model sees them: (layer, y, x), south to north and west to east."""

import numpy as np

from oceanahead.inference.manifest import Place
from oceanahead.ocean.grid import DifferentGrids, Grid
from oceanahead.ocean.types import Values


class Layout:
    def __init__(self, users_grid: Grid) -> None:
        self._users_grid = users_grid
        self.grid = users_grid.in_compass_order()
        self.shape = users_grid.layered_shape

    def to_model(self, values: Values) -> Values:
        """(time, ...) in the user's order, as (time, layer, y, x)."""
        return self.grid.take(values, self._users_grid.compass_order).reshape(len(values), *self.shape)

    def to_user(self, values: Values) -> Values:
        back = {dim: np.argsort(order) for dim, order in self._users_grid.compass_order.items()}
        return self.grid.take(values.reshape(len(values), *self.grid.shape), back)

    @property
    def place(self) -> Place:
        """What a model trained on these cells alone records."""
        known = {name: values.tolist() for name, values in self.grid.coordinates.items()}
        return Place(shape=list(self.shape), **known)

    def difference_from(self, place: Place) -> str | None:
        """How these cells differ from `place`, in words; None if they are the same."""
        if list(self.shape) != place.shape:
            return f"(levels, rows, columns) is {self.shape}, not {tuple(place.shape)}"
        ours = self.grid.coordinates
        trained = {name: np.array(values) for name in ("depth", "lat", "lon") if (values := getattr(place, name))}
        for name, values in trained.items():
            if name not in ours:
                return f"{name} is not given"
            if len(ours[name]) != len(values):
                return f"{name} has {len(ours[name])} value(s), not {len(values)}"
        try:
            # What the model did not record may be anything.
            reordered = self.grid.order_like(Grid(self.grid.shape, **ours | trained))  # type: ignore[arg-type]
        except DifferentGrids as difference:
            return str(difference)
        return f"{min(reordered)} is in another order" if reordered else None

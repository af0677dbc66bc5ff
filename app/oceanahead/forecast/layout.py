"""A field's cells as every current model sees them: (layer, y, x), south to north and west to east."""

from functools import cached_property

import numpy as np

from oceanahead.inference.manifest import Place
from oceanahead.ocean.axes import KM_PER_DEGREE, circles_the_globe, west_to_east, wrap_longitude
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.types import Coordinates, Indices, Values, is_rising

_SAME_DEGREES = 1e-3
_SAME_METRES = 0.05


class Layout:
    def __init__(self, field: CurrentField) -> None:
        self.gridded = field.gridded
        self.depth, self.lat, self.lon = field.depth, field.lat, field.lon
        self._user_shape = field.u.shape[1:]
        horizontal = self._user_shape if field.depth is None else self._user_shape[1:]
        self.shape = (1 if field.depth is None else len(field.depth), *(1, 1, *horizontal)[-2:])
        self._orders: dict[int, Indices] = {}
        if self.gridded and self.lat is not None and self.lon is not None and not _in_order(self.lat, self.lon):
            rows = np.argsort(self.lat)
            columns, self.lon = west_to_east(self.lon)
            self.lat = self.lat[rows]
            self._orders = {axis: order for axis, order in ((2, rows), (3, columns)) if (np.diff(order) != 1).any()}

    def to_model(self, values: Values) -> Values:
        """(time, ...) in the user's order, as (time, layer, y, x)."""
        values = values.reshape(len(values), *self.shape)
        for axis, order in self._orders.items():
            values = values.take(order, axis)
        return values

    def to_user(self, values: Values) -> Values:
        for axis, order in self._orders.items():
            values = values.take(np.argsort(order), axis)
        return values.reshape(len(values), *self._user_shape)

    @property
    def wraps(self) -> bool:
        """Whether the grid's two ends meet, so that it has no eastern or western edge."""
        return self.gridded and self.lon is not None and circles_the_globe(self.lon)

    @cached_property
    def latitudes(self) -> Values:
        """(y, x) in degrees, NaN if unknown."""
        lat = np.full(1, np.nan) if self.lat is None else self.lat
        return np.broadcast_to((lat[:, None] if self.gridded else lat).astype(np.float32), self.shape[1:])

    @cached_property
    def cell_km(self) -> Values:
        """(2, y, x): north-south and east-west size of each cell, NaN if unknown."""
        size = np.full((2, *self.shape[1:]), np.nan, np.float32)
        if self.gridded and self.lat is not None and self.lon is not None:
            size[0] = KM_PER_DEGREE * _spacing(self.lat)[:, None]
            size[1] = KM_PER_DEGREE * np.cos(np.radians(self.lat))[:, None] * _spacing(self.lon)
        return size

    @property
    def place(self) -> Place:
        """What a model trained on these cells alone records."""
        axes = {"depth": self.depth, "lat": self.lat, "lon": self.lon}
        known = {name: values.tolist() for name, values in axes.items() if values is not None}
        return Place(shape=list(self.shape), **known)

    def difference_from(self, place: Place) -> str | None:
        """How these cells differ from `place`, in words; None if they are the same."""
        if list(self.shape) != place.shape:
            return f"(levels, rows, columns) is {self.shape}, not {tuple(place.shape)}"
        for name, tolerance in (("depth", _SAME_METRES), ("lat", _SAME_DEGREES), ("lon", _SAME_DEGREES)):
            ours, theirs = getattr(self, name), getattr(place, name)
            if theirs is None:
                continue
            if ours is None:
                return f"{name} is not given"
            if len(ours) != len(theirs):
                return f"{name} has {len(ours)} value(s), not {len(theirs)}"
            offset = wrap_longitude(ours - theirs) if name == "lon" else ours - theirs
            if np.abs(offset).max() > tolerance:
                return f"{name} differs by up to {np.abs(offset).max():.3g}"
        return None


def _in_order(lat: Coordinates, lon: Coordinates) -> bool:
    """Most grids are, and this is much cheaper than sorting them."""
    return is_rising(lat) and is_rising(lon) and lon[-1] - lon[0] < 180


def _spacing(axis: Coordinates) -> Coordinates:
    return np.gradient(axis) if len(axis) > 1 else np.full(1, np.nan)

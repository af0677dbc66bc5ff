"""How fast a flow is, gathered block by block, so that a long series need not be held whole."""

from dataclasses import dataclass, field

import numpy as np

from oceanahead.ocean.types import Float64Array, Times, Values

_VALUES_IN_CACHE = 2**16


@dataclass
class Summary:
    time: Times | None = None
    """Of all the frames, if the field that was read holds only some of them."""
    size: int = 0
    known: int = 0
    fastest: float = 0.0
    _squares: Float64Array = field(default_factory=lambda: np.zeros(2))

    def add(self, u: Values, v: Values) -> None:
        u, v = u.reshape(-1), v.reshape(-1)
        self.size += len(u)
        for start in range(0, len(u), _VALUES_IN_CACHE):
            part = slice(start, start + _VALUES_IN_CACHE)
            east, north = np.square(u[part]), np.square(v[part])
            squared_speed = east + north
            is_missing = np.isnan(squared_speed)
            east[is_missing] = north[is_missing] = 0
            self.known += len(east) - int(np.count_nonzero(is_missing))
            self.fastest = max(self.fastest, float(np.fmax.reduce(squared_speed, initial=0)) ** 0.5)
            self._squares += east.sum(), north.sum()

    @property
    def rms(self) -> Float64Array:
        """Of `u` and of `v`."""
        return np.sqrt(self._squares / max(self.known, 1))

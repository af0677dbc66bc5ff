"""Sound speed along a track."""

from dataclasses import dataclass

import numpy as np

from oceanahead.ocean.types import Float64Array, ModelId, Values


@dataclass(frozen=True, kw_only=True, eq=False)
class Section:
    """Values on (range, depth) at one time. They carry on under the seabed, as propagation models need."""

    model: ModelId
    time: np.datetime64
    range: Float64Array
    """Kilometres along the track."""
    lat: Float64Array
    lon: Float64Array
    seabed: Float64Array
    depth: Float64Array
    sound_speed: Values
    sound_speed_std: Values | None = None
    notes: tuple[str, ...] = ()

    @property
    def in_water(self) -> dict[str, Values]:
        """Its values by name, NaN under the seabed."""
        named = {"sound_speed": self.sound_speed, "sound_speed_std": self.sound_speed_std}
        is_water = self.depth <= self.seabed[:, None]
        return {name: np.where(is_water, values, np.nan) for name, values in named.items() if values is not None}

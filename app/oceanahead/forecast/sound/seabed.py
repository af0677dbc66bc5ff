"""How deep the water is under a profile or a section."""

from collections.abc import Sequence

import numpy as np

from oceanahead.forecast.sound.background import SHORE_KM, on_land
from oceanahead.forecast.sound.columns import Corners
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.field import Field
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import Float64Array
from oceanahead.physics.relief import seabed_at

_SHALLOWEST = 1.0


def given_seabed(bathymetry: Field, points: Points) -> Float64Array:
    """Metres of water by a user's bathymetry; 0 on land."""
    corners = Corners.of(bathymetry.grid, points, "The bathymetry")
    depth = bathymetry["seabed"][0]
    return np.where(corners.nearest(depth) > 0, np.maximum(corners.blend(depth), _SHALLOWEST), 0.0)


def bundled_seabed(points: Points, casts: Sequence[Cast] = ()) -> Float64Array:
    """Metres of water by the bundled relief; 0 on land.

    Beside a cast, and in a lake, which the relief lacks, the water is at least as deep as the nearest cast went.
    """
    relief = seabed_at(points.lat, points.lon)
    seabed = np.maximum(relief, _SHALLOWEST)
    if placed := [cast for cast in casts if cast.lat is not None]:
        km = points.apart_from(Points.of(placed))[0]
        for point, nearest in enumerate(km.argmin(axis=1)):
            if km[point, nearest] <= SHORE_KM or not relief[point]:
                seabed[point] = placed[nearest].without_gaps().depth.max(initial=seabed[point])
    return np.where(on_land(points, casts), 0.0, seabed)

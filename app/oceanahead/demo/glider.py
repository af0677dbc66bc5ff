"""The surfacings of a simulated glider that has been under way in the simulated sea for three days."""

import numpy as np

from oceanahead.demo.site import DEPTHS, observed_currents
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.times import HOUR, stamps
from oceanahead.physics.depth_average import depth_average

_LAUNCH = 35.3, -40.9
_THROUGH_WATER = np.array([0.2, 0.15])
# The field misses some of the current that the glider meets, as a real one would.
_UNSEEN_CURRENT = np.array([-0.03, 0.04])
_DIVES, _HOURS_IN_DIVE = 18, 4


def simulated_surfacings() -> str:
    """As CSV."""
    hours = depth_average(observed_currents().frames(slice(-_DIVES * _HOURS_IN_DIVE, None)), DEPTHS[-1])
    assert hours.time is not None
    lat, lon = _LAUNCH
    rows = ["start,time,lat,lon,u (m/s),v (m/s)"]
    for first in range(0, len(hours.time), _HOURS_IN_DIVE):
        dive = hours.frames(slice(first, first + _HOURS_IN_DIVE)).select(hours.grid.cell_at(lat, lon))
        current = np.array([dive.u.mean(), dive.v.mean()]) + _UNSEEN_CURRENT
        east, north = (current + _THROUGH_WATER) * _HOURS_IN_DIVE * 3600 / METRES_PER_DEGREE
        lat, lon = lat + north, lon + east / np.cos(np.radians(lat))
        start, end = stamps(hours.time[first] + HOUR * np.array([-1, _HOURS_IN_DIVE - 1]))
        rows.append(f"{start},{end},{lat:.5f},{lon:.5f},{current[0]:.3f},{current[1]:.3f}")
    return "\n".join([*rows, ""])

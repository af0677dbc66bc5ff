"""Simulated currents and sound speed: drifting eddies off a made-up coast, and a seasonal thermocline."""

import numpy as np

from oceanahead.ocean.field import SIMULATED, Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.ocean.types import Float64Array, Times

LAT, LON = 36.0, -40.0
"""The middle of the simulated sea, far from any real coast."""

_WAVES = 24
_M2_HOURS = 12.4206
_EPOCH = np.datetime64("2024-01-01", "s")


def simulated_currents(
    time: Times, rows: int, columns: int, depth: Float64Array | None = None, spacing: float = 0.125
) -> Field:
    """Rossby-like waves and a jet beside a coast in the west. A time's values do not depend on the other times."""
    y = spacing * (np.arange(rows) - (rows - 1) / 2)[:, None]
    x = spacing * (np.arange(columns) - (columns - 1) / 2)
    offshore = x - x[0] - (x[-1] - x[0]) * (0.12 + 0.07 * np.sin(2.2 * y) + 0.03 * np.sin(6.1 * y + 1))
    day = ((time - _EPOCH) / DAY)[:, None, None]

    random = np.random.default_rng(7)
    stream = np.tanh(1.5 * (y + 0.35 * np.sin(1.6 * x - 0.12 * day))) * -0.12
    for size, angle, phase in zip(*random.uniform((1.5, 0, 0), (5.5, 7, 7), (_WAVES, 3)).T, strict=True):
        east, north = size * np.cos(angle), size * np.sin(angle)
        stream = stream + 0.06 / size * np.cos(east * x + north * y + 0.9 * east / size**2 * day + phase)
    stream *= np.tanh(3 * offshore.clip(0))  # No flow through the coast.
    u, v = -np.gradient(stream, spacing, axis=1), np.gradient(stream, spacing, axis=2)
    gust = 0.012 * np.array([np.random.default_rng(_seed(moment)).normal(size=2) for moment in time])
    flow = np.stack([u + gust[:, :1, None], v + gust[:, 1:, None]])

    if depth is None:
        flow = np.where(offshore > 0, flow, np.nan)
    else:
        level = depth[:, None, None]
        flow = np.where(2500 * offshore > level, flow[:, :, None] * (0.25 + 0.75 * np.exp(-level / 400)), np.nan)
    u, v = flow.round(3).astype(np.float32)
    return Field.of(u=u, v=v, time=time, depth=depth, lat=LAT + y[:, 0], lon=LON + x, notes=(SIMULATED,))


def with_tide(field: Field) -> Field:
    """With a clockwise M2 tide that is the same at all depths, and strongest along the coast in the west."""
    assert field.time is not None
    hours = ((field.time - _EPOCH) / HOUR).reshape(-1, *[1] * len(field.grid.shape))
    offshore = np.linspace(0, 1, field.grid.shape[-1])
    tide = (0.05 + 0.15 * np.exp(-3 * offshore)) * np.exp(-1j * (2 * np.pi * hours / _M2_HOURS + offshore))
    return field.with_variables(u=(field.u + tide.real).astype(np.float32), v=(field.v + tide.imag).astype(np.float32))


def simulated_profiles(time: Times, depth: Float64Array) -> Profiles:
    """Munk's sound channel under a mixed layer that warms in summer and deepens in winter."""
    day = ((time - _EPOCH) / DAY)[:, None]
    summer = -np.cos(2 * np.pi * (day - 50) / 365.25)
    weather = np.array([np.random.default_rng(_seed(moment)).normal(size=2) for moment in time])
    heave = 25 * np.sin(day / 31) + 15 * np.sin(day / 13) + 5 * weather[:, :1]
    mixed_layer = 75 - 45 * summer

    def channel(z: Float64Array) -> Float64Array:
        eta = (z + heave * np.exp(-z / 1500) - 1100) / 750
        return np.asarray(1490 * (1 + 0.0074 * (eta - 1 + np.exp(-eta))))

    below = np.maximum(depth, mixed_layer)
    warming = (7 + 6 * summer + 0.4 * weather[:, 1:]) * np.exp(-(below - mixed_layer) / 60)
    speed = channel(below) + warming - 0.017 * (below - depth)
    return Profiles(
        time=time,
        depth=depth,
        sound_speed=speed.round(2).astype(np.float32),
        lat=LAT,
        lon=LON,
        notes=(SIMULATED,),
    )


def _seed(moment: np.datetime64) -> int:
    return abs(int(moment.astype("datetime64[s]").astype(np.int64)))

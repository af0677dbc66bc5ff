"""Request bodies of simulated data, at any size."""

import numpy as np

from oceanahead.demo.ocean import simulated_currents, simulated_profiles
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY
from oceanahead.write.arrays import name_currents

FIRST_DAY = np.datetime64("2024-03-01", "s")


def bare_points(points: int) -> dict:
    """Ten days of `u` and `v` to four decimals, and nothing else."""
    u, v = np.random.default_rng(0).normal(0, 0.3, (2, 10, points)).round(4).astype(np.float32)
    return {"u": u, "v": v}


def realistic_grid(rows: int, columns: int) -> dict:
    """As `bare_points`, on a grid with times, coordinates and 30% land."""
    u, v = (values.reshape(10, rows, columns) for values in bare_points(rows * columns).values())
    land = np.arange(columns) < columns * (0.3 + 0.15 * np.sin(np.linspace(0, 2 * np.pi, rows)))[:, None]
    field = Field.of(
        u=np.where(land, np.nan, u),
        v=np.where(land, np.nan, v),
        time=FIRST_DAY + DAY * np.arange(10),
        lat=10 + np.arange(rows) / 8,
        lon=120 + np.arange(columns) / 8,
    )
    return name_currents(field)


def eddies(side: int, days: int = 10) -> Field:
    return simulated_currents(FIRST_DAY + DAY * np.arange(days), side, side, spacing=min(0.125, 40 / side))


def monthly_profiles(months: int, levels: int) -> Profiles:
    time = (np.datetime64("2024-03") - np.arange(months, 0, -1)).astype("datetime64[s]")
    return simulated_profiles(time, (np.linspace(0, 1, levels) * 40 + np.linspace(0, 1, levels) ** 2 * 1935).round(2))

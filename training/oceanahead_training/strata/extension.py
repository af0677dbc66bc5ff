"""Fits the network that extends profiles below their deepest measurement."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import xarray as xr
from scipy.interpolate import PchipInterpolator
from torch import nn

from oceanahead.ocean.extension import Floats, Weights, features, reach, read_depths, temperature_of
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.types import Coordinates, Values
from oceanahead_training.strata.fit import coverage_loss

CLIMATOLOGY_FILE = "levitus-4deg.nc"
CAST_SHARE, BASIN_SHARE = 0.2, 0.12
TARGETS = 4
WIDTH = 32


class Sounding(NamedTuple):
    """One profile with no gap."""

    depth: Coordinates
    sound_speed: Values
    lat: float
    lon: float


def read_climatology(folder: Path) -> list[Sounding]:
    """Each column of the Levitus climatology that has at least three levels."""
    grid = xr.load_dataset(folder / CLIMATOLOGY_FILE).sound_speed.stack(column=["lat", "lon"])
    columns = zip(grid.values.T, grid.lat.values, grid.lon.values, strict=True)
    return _soundings([Sounding(grid.depth.values, *column) for column in columns])


def casts_of(profiles: Profiles, most: int = 60) -> list[Sounding]:
    """An even spread of a series' profiles. They bring the seasons and noise that climatology lacks."""
    rows = np.unique(np.linspace(0, len(profiles.time) - 1, most).astype(int))
    place = (profiles.lat or 0.0, profiles.lon or 0.0)
    return _soundings([Sounding(profiles.depth, profiles.sound_speed[row], *place) for row in rows])


def fit_extension(
    climatology: Sequence[Sounding], casts: Sequence[Sounding], seed: int = 0, samples: int = 60_000
) -> Weights:
    """Weights for `ocean.extension`, fitted on profiles cut at random depths."""
    rng = np.random.default_rng(seed)
    columns, observed = ([_Water.of(one) for one in group] for group in (climatology, casts))
    cuts = []
    for kind in rng.random(samples):
        source = observed if observed and kind < CAST_SHARE else columns
        water = source[rng.integers(len(source))]
        cuts.append(_cut(water.behind_a_sill(rng) if kind > 1 - BASIN_SHARE else water, rng))
    inputs, reached, change, slope = (
        torch.tensor(np.concatenate(part)).float() for part in zip(*cuts, strict=True)
    )

    torch.manual_seed(seed)
    network = nn.Sequential(
        nn.Linear(inputs.shape[1], WIDTH), nn.Tanh(), nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 2)
    )
    steps = samples // 6
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(inputs), (512,))
        out = network(inputs[rows])
        error = slope[rows] * (reached[rows] * out[:, 0].sinh() - change[rows])
        spread = reached[rows].sqrt() * out[:, 1].exp()
        relative = error / (spread.detach() + 0.3)
        loss = (1 + relative**2).sqrt().mean() + coverage_loss(error, spread).mean()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return {name: value.numpy() for name, value in network.state_dict().items()}


class _Water(NamedTuple):
    """A profile as temperature on fine levels, smooth between the measured ones."""

    depth: Coordinates
    temperature: Floats
    lat: float

    @classmethod
    def of(cls, sounding: Sounding) -> "_Water":
        temperature = temperature_of(sounding.sound_speed[None], sounding.depth, sounding.lat)[0]
        depth = np.linspace(*np.sqrt(sounding.depth[[0, -1]]), 100) ** 2
        return cls(depth, PchipInterpolator(sounding.depth, temperature)(depth), sounding.lat)

    def behind_a_sill(self, rng: np.random.Generator) -> "_Water":
        """A simulated enclosed sea, filled with the water from its sill: the climatology has none."""
        sill = np.exp(rng.uniform(np.log(60), np.log(1500)))
        source = self.depth / (1 + (self.depth / sill) ** 3) ** (1 / 3)
        temperature = np.interp(source, self.depth, self.temperature)
        # An intermediate layer, as the Mediterranean has, fades with depth.
        layer = rng.normal(0.15, 0.25) * np.exp(-self.depth / rng.uniform(400, 1500))
        return self._replace(temperature=temperature + layer)


def _cut(water: _Water, rng: np.random.Generator) -> tuple[Floats, Floats, Floats, Floats]:
    """Inputs, reach, true change and m/s for each degree, at a few depths below one random cut."""
    top, bottom = water.depth[[0, -1]]
    cut = np.exp(rng.uniform(np.log(top + 40), np.log(0.97 * bottom + 40))) - 40
    cut = rng.uniform(top, 0.97 * bottom) if rng.random() < 0.4 else cut
    deeper = cut + (bottom - cut) * rng.uniform(0.03, 1, TARGETS) ** 1.3
    read = read_depths(np.array([top, cut]))
    upper, lower = (np.interp(depth, water.depth, water.temperature) for depth in (read, deeper))
    # Real profiles have a seasonal surface layer, and are rougher than a climatology.
    upper += rng.normal(0, 2) * np.exp(-read / rng.uniform(20, 80)) * (read < cut)
    upper[1:] += rng.normal(0, 0.1 * rng.random(), len(read) - 1) * np.abs(np.diff(upper))
    lat = None if rng.random() < 0.2 else water.lat
    slope = 4.6 - 0.09 * lower
    return features(upper[None], cut, deeper, lat)[0], reach(cut, deeper), lower - upper[0], slope


def _soundings(raw: Sequence[Sounding]) -> list[Sounding]:
    known = [np.isfinite(one.sound_speed) for one in raw]
    return [
        one._replace(depth=one.depth[kept], sound_speed=one.sound_speed[kept])
        for one, kept in zip(raw, known, strict=True)
        if kept.sum() >= 3 and one.depth[kept][-1] > 1.2 * one.depth[kept][0]
    ]

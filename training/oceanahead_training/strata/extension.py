"""Fits the network that extends profiles below their deepest measurement."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import xarray as xr
from scipy.ndimage import uniform_filter
from torch import nn

from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.types import Float64Array, Values
from oceanahead.physics.blind_extension import (
    DEPTHS,
    FEATURES,
    OPEN_OCEAN,
    PREDICTORS,
    REACH,
    SHAPE,
    Floats,
    Site,
    Weights,
    deep_change,
    features,
    read_depths,
    temperature_of,
)
from oceanahead_training.strata.fit import coverage_loss

CLIMATOLOGY_FILE = "levitus-4deg.nc"
CAST_SHARE, BASIN_SHARE, INTRUSION_SHARE = 0.2, 0.15, 0.1
TARGETS = 4
WIDTH = 16
SPEED_PER_DEGREE = 4.3  # m/s, in cold water


class Sounding(NamedTuple):
    """One profile with no gap."""

    depth: Float64Array
    sound_speed: Values
    lat: float
    lon: float


def read_climatology(folder: Path) -> list[Sounding]:
    """Each column of the Levitus climatology that has at least three levels."""
    grid = xr.load_dataset(folder / CLIMATOLOGY_FILE).sound_speed.stack(column=["lat", "lon"])
    columns = zip(grid.values.T, grid.lat.values, grid.lon.values, strict=True)
    return _soundings([Sounding(grid.depth.values, *column) for column in columns])


def chart_open_ocean(climatology: Sequence[Sounding]) -> Floats:
    """On a 4° grid, the share of the cells around each that hold deep water in the climatology."""
    deep = np.zeros((45, 90), np.float32)
    for column in climatology:
        deep[int((column.lat + 90) / 4), int(column.lon % 360 / 4)] = column.depth[-1] > 1000
    return np.asarray(uniform_filter(deep, 3, mode=["nearest", "wrap"]))


def casts_of(profiles: Profiles, most: int = 60) -> list[Sounding]:
    """An even spread of a series' profiles. They bring the seasons and noise that climatology lacks."""
    rows = np.unique(np.linspace(0, len(profiles.time) - 1, most).astype(int))
    place = (profiles.lat or 0.0, profiles.lon or 0.0)
    return _soundings([Sounding(profiles.depth, profiles.sound_speed[row], *place) for row in rows])


def fit_extension(
    climatology: Sequence[Sounding], casts: Sequence[Sounding], chart: Floats, seed: int = 0, samples: int = 40_000
) -> Weights:
    """Weights for `physics.blind_extension`, fitted on profiles cut at random depths."""
    rng = np.random.default_rng(seed)
    columns, observed = ([_Water.of(one, chart) for one in group] for group in (climatology, casts))
    cuts = []
    for kind in rng.random(samples):
        source = observed if observed and kind < CAST_SHARE else columns
        water = source[rng.integers(len(source))]
        if kind > 1 - BASIN_SHARE:
            water = water.behind_a_sill(rng)
        elif kind > 1 - BASIN_SHARE - INTRUSION_SHARE:
            water = water.with_intrusion(rng)
        cuts.append((*_cut(water, rng), np.full(TARGETS, CAST_SHARE <= kind <= 1 - BASIN_SHARE - INTRUSION_SHARE)))
    inputs, change, is_open = (torch.tensor(np.concatenate(part)).float() for part in zip(*cuts, strict=True))

    generator = torch.Generator().manual_seed(seed)
    depths, shape, predictors = (len(range(FEATURES)[part]) for part in (DEPTHS, SHAPE, PREDICTORS))
    weights = _perceptron("regression", depths, predictors, generator) | _perceptron("judge", shape, 2, generator)
    steps = samples // 8
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.005, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(inputs), (512,), generator=generator)
        guess, share, spread = deep_change(inputs[rows], weights, torch)
        # The regression learns from the open ocean alone, and there the judge should leave it whole.
        alone = SPEED_PER_DEGREE * (guess - change[rows]) / (0.5 + 3 * inputs[rows, REACH] ** 3)
        error = SPEED_PER_DEGREE * (share * guess.detach() - change[rows])
        losses = is_open[rows] * (4 * (1 + alone**2 / 4).sqrt() + 0.5 * (1 - share))
        losses = losses + (1 + (error / (spread.detach() + 1)) ** 2).sqrt() + coverage_loss(error, spread)
        loss = losses.mean()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        schedule.step()
    return {name: value.detach().numpy() for name, value in weights.items()} | {OPEN_OCEAN: chart}


def _perceptron(name: str, inputs: int, outputs: int, generator: torch.Generator) -> dict[str, torch.Tensor]:
    weights = {}
    for layer, shape in enumerate(pairwise([inputs, WIDTH, WIDTH, outputs])):
        weights[f"{name}.{layer}.weight"] = torch.randn(shape, generator=generator) / (2 * shape[0] ** 0.5)
        weights[f"{name}.{layer}.bias"] = torch.zeros(shape[1])
    return {name: value.requires_grad_() for name, value in weights.items()}


class _Water(NamedTuple):
    """A profile as the temperature of standard sea water."""

    depth: Float64Array
    temperature: Floats
    site: Site

    @classmethod
    def of(cls, sounding: Sounding, chart: Floats) -> "_Water":
        temperature = temperature_of(sounding.sound_speed[None], sounding.depth, sounding.lat)[0]
        return cls(sounding.depth, temperature, Site.at(sounding.lat, sounding.lon, chart))

    def behind_a_sill(self, rng: np.random.Generator) -> "_Water":
        """A simulated enclosed sea, filled with the water from its sill: the climatology has none."""
        sill = np.exp(rng.uniform(np.log(50), np.log(500)))
        source = self.depth / (1 + (self.depth / sill) ** 3) ** (1 / 3)
        temperature = np.interp(source, self.depth, self.temperature)
        # An intermediate layer, as the Mediterranean has, fades with depth.
        layer = rng.normal(0.15, 0.25) * np.exp(-self.depth / rng.uniform(400, 1500))
        # Water of another salinity answers to pressure a little differently.
        layer = layer + rng.normal(0, 1e-4) * self.depth
        # A small basin can lie beside the open ocean.
        open_ocean = self.site.open_ocean if rng.random() < 0.1 else max(rng.uniform(-0.3, 0.3), 0)
        return self._replace(temperature=temperature + layer, site=self.site._replace(open_ocean=open_ocean))

    def with_intrusion(self, rng: np.random.Generator) -> "_Water":
        """Open ocean with a thick, nearly uniform layer, which must not pass for an enclosed sea."""
        top = rng.uniform(150, 700)
        base = top * rng.uniform(1.5, 3)
        inside = top + rng.uniform(0.03, 0.3) * (self.depth - top).clip(0)
        source = np.minimum(self.depth, inside + (self.depth - inside) * (self.depth / base - 1).clip(0, 1))
        return self._replace(temperature=np.interp(source, self.depth, self.temperature))


def _cut(water: _Water, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Inputs and the true change at a few depths below one random cut."""
    top, bottom = water.depth[[0, -1]]
    cut = np.exp(rng.uniform(np.log(top + 40), np.log(0.97 * bottom + 40))) - 40
    cut = rng.uniform(top, 0.97 * bottom) if rng.random() < 0.4 else cut
    if rng.random() < 0.5:
        cut = water.depth[max(np.searchsorted(water.depth, cut) - 1, 0)]
    deeper = cut + (bottom - cut) * rng.uniform(0.03, 1, TARGETS)
    read = read_depths(np.array([top, cut]))
    upper, lower = (np.interp(depth, water.depth, water.temperature) for depth in (read, deeper))
    # Real profiles have a seasonal surface layer, and are rougher than a climatology.
    upper += rng.normal(0, 2) * np.exp(-read / rng.uniform(20, 80)) * (read < cut)
    upper[1:] += rng.normal(0, 0.1 * rng.random(), len(read) - 1) * np.abs(np.diff(upper))
    site = Site() if rng.random() < 0.25 else water.site
    return features(upper[None], cut, deeper, site)[0], lower - upper[0]


def _soundings(raw: Sequence[Sounding]) -> list[Sounding]:
    known = [np.isfinite(one.sound_speed) for one in raw]
    return [
        one._replace(depth=one.depth[kept], sound_speed=one.sound_speed[kept])
        for one, kept in zip(raw, known, strict=True)
        if kept.sum() >= 3 and one.depth[kept][-1] > 1.2 * one.depth[kept][0]
    ]

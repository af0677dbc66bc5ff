"""Simulated series of sound speed profiles, over far more regimes than the real ones cover.

A mean profile is heaved by eddies, tides and internal waves, warmed by the seasons, mixed from the
top, laced with intrusions and then sampled badly. Arrays are (window, time, level).
"""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from oceanahead.ocean.times import YEAR_DAYS
from oceanahead.physics.seawater import PRESSURE_GRADIENT
from oceanahead_training.networks.strata_layers import PERIODS
from oceanahead_training.strata.batch import Batch, Dice, damage, target_steps

WAVES, JUMPS = 96, 24
M2, K1 = PERIODS[-2:]
# (share, shortest, longest) cadences in days: sea trials, stations, floats, weekly, monthly, rarer
CADENCES = (
    (0.17, 0.01, 0.3),
    (0.15, 0.3, 5),
    (0.2, 5, 10.5),
    (0.15, 10, 10),
    (0.08, 7, 7),
    (0.17, YEAR_DAYS / 12, YEAR_DAYS / 12),
    (0.08, 10, 120),
)


@dataclass(frozen=True)
class Sampling:
    """When and where simulated water is measured."""

    dice: Dice
    time: Tensor
    depth: Tensor
    averaged: Tensor  # days over which each profile is a mean; zero for a cast

    def field(
        self,
        memory: Tensor,
        thickness: Tensor | None = None,
        smoothness: Tensor | float = 1.0,
        period: Tensor | float = math.inf,
    ) -> Tensor:
        """A random field of unit variance, as a sum of waves with a Matérn spectrum in time.

        It forgets in `memory` days (as red noise when `smoothness` is 1) while it oscillates with
        `period`. It varies over `thickness` in the logarithm of depth, or not at all.
        """
        dice = self.dice
        order = torch.arange(WAVES, device=dice.device) + dice.uniform(0, 1, 1, WAVES)
        rate = torch.exp(10 * order / WAVES - 3.5)
        power = rate / (1 + rate**2) ** smoothness
        frequency = rate * dice.normal(1, WAVES).sign() / memory + 2 * math.pi / period
        amplitude = (power / power.sum(-1, keepdim=True)).sqrt()
        amplitude = amplitude * torch.sinc(frequency * self.averaged / (2 * math.pi))
        phase = frequency * self.time
        in_time = torch.cat([amplitude * phase.cos(), amplitude * phase.sin()], -1)
        if thickness is None:
            return in_time @ dice.normal(2 * WAVES)
        # Fast changes are also thinner, and a few are much thinner.
        wavenumber = dice.normal(2 * WAVES) * (0.7 * dice.normal(2 * WAVES)).exp() / thickness
        wavenumber = wavenumber * (rate.mT ** dice.uniform(0, 0.35)).repeat(1, 2, 1)
        height = torch.log1p(self.depth / 60)
        in_depth = (wavenumber * height + dice.uniform(0, 2 * math.pi, 2 * WAVES)).cos()
        return in_time @ (math.sqrt(2) * in_depth)

    def unsteady(self, amount: Tensor) -> tuple["Sampling", Tensor]:
        """This sampling on a clock that runs fast and slow, and a factor for calm and wild spells."""
        dice = self.dice
        pace = dice.size(1 / 400, 1 / 40, 1, 3)
        swing = (pace * self.time + dice.uniform(0, 2 * math.pi, 1, 3)).sin() / pace
        time = self.time + amount * (swing * dice.uniform(0, 1, 1, 3).mul(3).softmax(-1)).sum(-1, keepdim=True)
        spells = self.field(dice.size(20, 400), smoothness=2)
        return replace(self, time=time), (amount * dice.uniform(0.2, 0.9) * spells).exp()

    def jumps(self) -> Tensor:
        """Lasting changes of about unit size, as when a float crosses a front."""
        dice = self.dice
        when = dice.size(300, 6000) * dice.uniform(-1, 1, 1, JUMPS)
        passed = torch.tanh((self.time - when) / (dice.size(1, 25, 1, JUMPS) + self.averaged / 2))
        shape = (dice.normal(JUMPS) * torch.log1p(self.depth / 60) / 2 + dice.uniform(0, 7, JUMPS)).cos()
        return (passed - passed[:, :1]) @ (shape * dice.normal(JUMPS)) / 3


def sample_times(dice: Dice, times: int) -> tuple[Tensor, Tensor]:
    """Days of `times` profiles, the last at zero, and of the targets; and the usual gap."""
    cadence, pick = dice.uniform(), dice.uniform()
    for share, shortest, longest in CADENCES:
        cadence = torch.where(pick >= 0, dice.size(shortest, longest), cadence)
        pick = pick - share
    jitter = dice.size(0.003, 0.4) * dice.chance(0.7) + dice.uniform(0.4, 1.5) * dice.chance(0.15)
    gaps = cadence * (jitter * dice.normal(times)).exp()
    skipped = dice.chance(dice.size(0.02, 0.3) * dice.chance(0.4), times)
    paused = dice.chance(dice.size(0.01, 0.6) * dice.chance(0.2), times)
    gaps = gaps * (1 + skipped) + paused * (cadence * dice.size(3, 500, times)).clamp_max(1500)
    past = gaps.cumsum(1) - gaps.sum(1, keepdim=True)
    past = past - past[:, -1:]
    ahead = cadence * target_steps(dice) * (jitter.clamp_max(0.7) * dice.normal()).exp()
    ahead = ahead * dice.size(0.02, 5) ** dice.chance(0.12)
    # Users also ask for times far off their cadence, sooner and later.
    far = torch.where(dice.chance(0.5), dice.size(0.01, 1500), ahead[:, -1:].clamp_max(4000))
    return torch.cat([past, ahead[:, :-1].clamp(0.002, 4000), far], 1), cadence


def sample_depths(dice: Dice, levels: int) -> Tensor:
    """Levels that thin out with depth, from a harbour's to the abyss's."""
    bottom = torch.where(dice.chance(0.6), dice.size(700, 5500), dice.size(15, 700))
    top = bottom * dice.size(0.002, 0.1) * dice.chance(0.4)
    spacing = torch.linspace(0, 1, levels, device=dice.device) ** dice.uniform(1, 2.6)
    return top + (bottom - top) * spacing


def heave(sea: Sampling, lat: Tensor, gridded: Tensor, drifting: Tensor) -> Tensor:
    """How far, in metres, the water at each level has been lifted."""
    dice, depth = sea.dice, sea.depth
    smoothness = dice.size(1, 2.5) + gridded
    period = torch.where(dice.chance(0.35 - 0.2 * drifting), dice.size(25, 250), math.inf)
    memory = dice.size(5, 120) * torch.where(period.isfinite(), 2, 1)
    passing, spells = sea.unsteady(torch.where(drifting, 1, dice.uniform(0, 0.8)))
    eddies = passing.field(memory, dice.size(1.2, 8), smoothness, period)
    # Fronts hold the water in one of two states; lone eddies give it heavy tails.
    fronts = torch.tanh(dice.size(1.5, 6) * (eddies + 0.7 * dice.normal()))
    eddies = torch.where(dice.chance(0.15), fronts + 0.3 * eddies, eddies)
    slow = dice.size(5, 80) * eddies * spells + dice.size(5, 100) * dice.chance(0.1 + 0.5 * drifting) * sea.jumps()
    wandering, spells = sea.unsteady(dice.uniform(0.5, 1))
    travelled = wandering.field(dice.size(60, 1000), dice.size(0.3, 3), dice.uniform(1, 1.4))
    slow = slow + dice.size(8, 100) * drifting * spells * travelled
    slow = slow + dice.size(2, 50) * sea.field(dice.size(100, 2500), dice.size(0.5, 4), smoothness)
    slow = slow + dice.size(0.3, 25) * sea.field(dice.size(300, 9000), dice.size(0.7, 4), 2, YEAR_DAYS)
    weather = sea.field(dice.size(0.4, 8), dice.size(0.4, 3), dice.uniform(1, 2))
    slow = slow + dice.size(1, 14) * weather * sea.unsteady(dice.uniform())[1]

    inertial = 0.5 / torch.deg2rad(lat).sin().abs().clamp_min(0.1)
    fast = sea.field(dice.size(0.01, 0.2), dice.size(0.08, 0.8))
    in_step = dice.size(0.7, 60) * torch.where(drifting, 0.1, 1) + 0.3
    fast = fast + dice.size(0.2, 2.5) * sea.field(in_step, dice.size(0.4, 3), 1.5, M2)
    fast = fast + dice.size(0.05, 1.2) * sea.field(2 * in_step, dice.size(0.4, 3), 1.5, K1)
    fast = fast + dice.size(0.1, 0.8) * sea.field(3 * inertial, dice.size(0.2, 1), 1.5, inertial)
    fast = fast * dice.size(1.5, 9) * (1 + depth / 400).sqrt() * ~gridded
    # The surface is a lid, and a shallow sea has no room for large displacements.
    room = (depth[..., -1:] / dice.size(60, 400)).clamp(0.1, 1)
    lid = 1 - torch.exp(-(depth + 5) / dice.size(15, 250))
    return room * (slow * lid + fast * (1 - torch.exp(-depth / 25)))


def mean_profile(dice: Dice, depth: Tensor, lat: Tensor) -> Tensor:
    """Sound speed above the abyss's, less the effect of pressure, in m/s."""
    contrast = dice.uniform(15, 90) * torch.deg2rad(lat).cos() * dice.size(0.1, 1) ** dice.chance(0.25)
    upper = dice.uniform(0.1, 0.9)
    sharp = torch.sigmoid((dice.size(40, 900) - depth) / dice.size(20, 200))
    profile = upper * torch.exp(-depth / dice.size(50, 400)) + dice.uniform(0, 0.5) * sharp
    profile = profile + (1 - upper) * torch.exp(-depth / dice.size(350, 1300))
    core = torch.exp(-((torch.log((depth + 10) / dice.size(60, 1500)) / 0.5) ** 2))
    return contrast * (profile + 0.06 * dice.normal() * core)


def mixed_layer_depth(sea: Sampling, years: Tensor, lat: Tensor) -> Tensor:
    """It deepens slowly through autumn and winter, and shoals quickly in spring."""
    dice = sea.dice
    turn = 2 * math.pi * (years - dice.uniform(0.38, 0.5)) + 0.2 * sea.field(dice.size(60, 300), smoothness=2)
    winter = (0.5 + 0.5 * (turn - dice.uniform(0.3, 0.9) * turn.cos()).cos()) ** dice.uniform(0.6, 1.5)
    deepening = (1 + lat.abs() / 30 * dice.size(1, 12)).log() * winter
    storms = dice.uniform(0.05, 0.35) * sea.field(dice.size(1, 40))
    return dice.size(5, 35) * (deepening + storms).exp()


def upper_ocean(sea: Sampling, depth: Tensor, mixed: Tensor, years: Tensor, lat: Tensor, gridded: Tensor) -> Tensor:
    """Warming by seasons and weather: it fills the mixed layer, and seeps below it late and weak."""
    dice = sea.dice
    sharpness = torch.where(gridded, dice.size(1.5, 5), dice.size(2, 10))
    layer = 1 / (1 + (depth / (1.4 * mixed)) ** sharpness)
    seeped = (depth**3 + mixed**3) ** (1 / 3) / dice.size(15, 110)
    in_layer = dice.uniform(0.6, 1) * dice.chance(0.8)
    reach = in_layer * layer + (1 - in_layer) * torch.exp(-seeped)

    phase = 2 * math.pi * years
    overtone = dice.uniform(0, 0.25) + dice.chance(0.1) * dice.uniform()
    surface = 1 + phase.cos() + overtone * (2 * phase + 0.6 * dice.normal()).cos()
    below = 1 + (phase - dice.uniform(0.2, 1) * seeped.clamp_max(3)).cos()
    seasons = in_layer * layer * surface + (1 - in_layer) * torch.exp(-seeped) * below
    midlatitude = 0.15 + torch.exp(-(((lat.abs() - 40) / 20) ** 2))
    years_differ = (dice.size(0.03, 0.25) * sea.field(dice.size(60, 500), smoothness=2)).exp()
    seasons = seasons * years_differ * midlatitude * dice.size(4, 20)

    # The same weather changes a thin summer layer more than a thick winter one.
    summer = (dice.uniform(0, 1) * (phase + 0.4).cos()).exp()
    weather = dice.size(0.2, 2.5) * sea.field(dice.size(2, 40), dice.size(0.4, 4), dice.uniform(1, 1.5))
    anomaly = sea.field(dice.size(20, 400), dice.size(0.5, 3), dice.uniform(1, 1.4) + 0.3 * gridded)
    anomaly = anomaly * dice.size(0.4, 3) * torch.exp(-depth.maximum(mixed) / dice.size(50, 300))
    return seasons + summer * weather * reach + anomaly


def simulate(dice: Dice, times: int, levels: int) -> Batch:
    """Simulated windows of `times` profiles on `levels` levels, with what followed them."""
    time, cadence = sample_times(dice, times)
    depth, lat, today = sample_depths(dice, levels), dice.uniform(-68, 68), dice.uniform(0, YEAR_DAYS)
    # Reanalyses and moorings give means over each step, with no internal waves left in them.
    gridded = dice.chance(0.06 + 0.2 * (cadence > 0.9) + 0.25 * (cadence > 25))
    drifting = dice.chance(0.1 + 0.45 * ((cadence > 1) & (cadence < 15))) & ~gridded
    sea = Sampling(dice, time, depth, cadence * gridded)

    warmest = 226 + YEAR_DAYS / 2 * (lat < 0) + (13 + 90 * torch.exp(-((lat / 12) ** 2))) * dice.normal()
    years = (today + time - warmest) / YEAR_DAYS
    mixed = mixed_layer_depth(sea, years, lat)
    lifted = (depth + heave(sea, lat, gridded, drifting)).clamp_min(0)
    # Winter mixing leaves many seas uniform far below today's mixed layer.
    uniform = (0.6 * mixed).maximum(dice.size(40, 300) * dice.chance(lat.abs() / 60))
    speed = mean_profile(dice, (lifted**4 + uniform**4) ** 0.25, lat)
    speed = speed + upper_ocean(sea, lifted, mixed, years, lat, gridded)
    # Where heat alone sets the density, water warmer than that above it overturns.
    speed = torch.where(dice.chance(0.4), speed.cummin(-1).values, speed)

    fading = 0.03 + torch.exp(-depth / dice.size(200, 1500))
    stirred = (lifted / mixed - 1).clamp(0.15, 1)
    intrusions = sea.field(dice.size(0.2, 25), dice.size(0.04, 0.5), dice.uniform(1, 1.5))
    speed = speed + dice.size(0.05, 1) * fading * stirred * intrusions * (1 - 0.8 * gridded)
    water_masses = sea.field(dice.size(20, 1500), dice.size(0.4, 3), dice.uniform(1, 2))
    water_masses = water_masses + dice.chance(0.1 + 0.5 * drifting) * dice.size(0.3, 3) * sea.jumps()
    speed = speed + dice.size(0.15, 4) * (1 + drifting) * fading * water_masses
    speed = speed + dice.size(0.02, 0.5) * dice.normal() * fading.sqrt() * time / YEAR_DAYS / 4
    sun = (2 * math.pi * (time + dice.uniform())).cos() * torch.exp(-depth / dice.size(2, 12))
    speed = speed + dice.size(0.05, 1) * sun * ~gridded

    rows = time.shape[1]
    noise = dice.size(0.002, 0.15) * fading.sqrt() * dice.normal(rows, levels)
    noise = noise + dice.size(0.002, 0.1) * dice.normal(rows)
    bad_cast = dice.chance(0.02 * dice.chance(0.15), rows) * dice.normal(rows) * fading
    spike = dice.chance(0.004 * dice.chance(0.25), rows, levels) * dice.normal(rows, levels)
    faults = dice.size(0.5, 8) * (bad_cast + spike)
    faults[:, times:] = 0
    speed = 1460 + PRESSURE_GRADIENT * depth + speed + (noise + faults) * ~gridded
    past, lead = time[:, :times, 0], time[:, times:, 0]
    batch = Batch(speed[:, :times], past, depth[:, 0], lead, today.flatten(), lat.flatten(), speed[:, times:])
    return damage(batch, dice, share=0.2)

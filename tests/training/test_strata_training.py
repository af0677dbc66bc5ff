import math

import numpy as np
import pytest
import torch
from torch.nn.functional import pad

from oceanahead.physics.blind_extension import extend_blind, speed_of
from oceanahead_training.networks.strata import Strata
from oceanahead_training.networks.strata_layers import Column, Window, cycles, fit_cycles
from oceanahead_training.strata.archive import Archive, Series
from oceanahead_training.strata.batch import Dice
from oceanahead_training.strata.extension import Sounding, chart_open_ocean, fit_extension
from oceanahead_training.strata.fit import Stage, coverage_loss, fit
from oceanahead_training.strata.simulate import Sampling, simulate


def dice(windows, seed=0):
    return Dice(torch.Generator().manual_seed(seed), windows)


def counting_archive():
    """Two sites whose sound speed rises with time, at depths where pressure adds nothing of note."""
    days = np.cumsum(np.random.default_rng(0).lognormal(0, 2, 40))
    speed = 1500 + np.arange(40.0)[:, None] + np.zeros(3)
    depth = np.array([0, 1e-3, 2e-3])
    return Archive([Series(speed, days, depth, 10), Series(speed - 99, days, depth, 10)], torch.device("cpu"))


def test_cycles_are_the_generalised_least_squares_fit():
    torch.manual_seed(0)
    days, speed = torch.rand(1, 50).cumsum(1) * 40, 1500 + torch.randn(1, 1, 50)
    speed[..., [0, 7, 8, 49]] = math.nan
    window, waves = Window.of(speed, Column(torch.zeros(1, 1))), cycles(days)
    fitted, _ = fit_cycles(window, waves, 0.6 * window.seen, window.seen, torch.full((1, 1, 10), 2.0))

    seen = speed[0, 0].isfinite()
    whiten = torch.eye(46) - 0.6 * torch.eye(46).roll(-1, 1).tril()
    design, values = whiten @ waves[0, seen], whiten @ window.anomaly[0, 0, seen]
    expected = torch.linalg.solve(design.T @ design + 2 * torch.eye(10), design.T @ values)
    torch.testing.assert_close(fitted[0, 0], expected, atol=1e-3, rtol=0)


def test_padding_a_batch_changes_no_forecast():
    torch.manual_seed(0)
    network, batch = Strata(), simulate(dice(6), 20, 8)
    padded = batch._replace(
        sound_speed=pad(batch.sound_speed, (0, 2, 5, 0), value=math.nan),
        time=pad(batch.time, (5, 0), mode="replicate"),
        depth=pad(batch.depth, (0, 2), mode="replicate"),
    )
    present = batch.sound_speed.isfinite().any(1, keepdim=True)
    for plain, other in zip(network(*batch[:-1]), network(*padded[:-1]), strict=True):
        torch.testing.assert_close(plain * present, other[..., :8] * present, atol=2e-3, rtol=0)


def test_a_simulated_field_has_the_memory_asked_for():
    many = dice(3000)
    days = torch.tensor([0.0, 5, 10]).expand(3000, 3)[..., None]
    sea = Sampling(many, days, torch.zeros(3000, 1, 1), torch.zeros(3000, 1, 1))
    field = sea.field(torch.tensor(10.0))[..., 0]
    assert (field[:, :1] * field).mean(0).tolist() == pytest.approx([1, math.exp(-0.5), math.exp(-1)], abs=0.07)


def test_simulated_windows_are_seeded_possible_and_end_before_their_targets():
    batch = simulate(dice(64), 30, 10)
    torch.testing.assert_close(batch, simulate(dice(64), 30, 10), equal_nan=True)
    assert (batch.time[:, -1] == 0).all()
    assert (batch.time <= 0).all()
    assert (batch.lead > 0).all()
    assert 1400 < batch.truth.min() < batch.truth.max() < 1650


def test_real_windows_hold_neither_their_targets_nor_another_site():
    batch = counting_archive().sample(dice(200), 12, 3)
    latest = batch.sound_speed.nan_to_num(0).amax((1, 2))[:, None, None]
    ahead = (batch.truth - latest)[batch.truth.isfinite() & (latest > 0)]
    assert len(ahead) > 500
    assert 0 < ahead.min() < ahead.max() < 1.6 * 40


def test_the_spread_loss_is_least_at_ninety_percent_coverage():
    error, spreads = torch.randn(20_000, 1, generator=torch.Generator().manual_seed(0)), torch.linspace(0.5, 2, 31)
    assert spreads[coverage_loss(error, spreads).mean(0).argmin()] == pytest.approx(1, abs=0.06)


def test_training_is_seeded_and_moves_every_weight():
    def trained():
        torch.manual_seed(0)
        network = Strata()
        assert all(loss.isfinite() for loss in fit(network, counting_archive(), Stage(9, 1e-2, 0.5, 2), 0))
        return network.state_dict()

    first = trained()
    torch.testing.assert_close(first, trained(), atol=0, rtol=0)
    torch.manual_seed(0)
    assert not [name for name, start in Strata().named_parameters() if torch.equal(start, first[name])]


def test_the_extension_learns_the_water_that_it_is_fitted_on():
    depth = np.linspace(0, 63, 30) ** 2

    def column(surface, lon):
        return Sounding(depth, speed_of(6 + surface * np.exp(-depth / 600), depth, 20), 20, lon)

    ocean = [column(surface, lon) for surface in (8, 14, 20) for lon in (196, 200, 204)]
    weights = fit_extension(ocean, [], chart_open_ocean(ocean), samples=2400)
    truth = column(11, 200).sound_speed
    deep = extend_blind(depth[:15], truth[None, :15], depth[-1], 20, 200, weights=weights)
    assert abs(deep.sound_speed[0, -1] - truth[-1]) < 3

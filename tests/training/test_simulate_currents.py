"""The simulator of currents, against physics."""

import math

import pytest
import torch
from torch.fft import irfft2

from oceanahead_training.simulate.eddies import TIME_STEP, Physics, QuasiGeostrophic, simulate_eddies
from oceanahead_training.simulate.random_fields import daily_change, rms
from oceanahead_training.simulate.scenes import COLUMNS, DAYS, ROWS, cells, simulate_scenes
from oceanahead_training.simulate.weather import coriolis, slab_response, wind_driven

SIZE, RADIUS, UPPER_SHARE = 48, 4.0, 0.25
X = torch.arange(SIZE).expand(SIZE, SIZE)
Y = X.T


def ocean(beta=0.0, flow=(0.0, 0.0), drag=0.0, seabed=0 * X):
    one = torch.ones(1, 1, 1, 1)
    flow = torch.tensor(flow).view(1, 2, 1, 1) + 0j
    return QuasiGeostrophic(Physics(RADIUS * one, UPPER_SHARE * one, 1j * beta * one, flow, drag * one, seabed * one))


def layers(upper, lower):
    return torch.stack([upper, lower])[None]


def run(model, state, steps):
    for _ in range(steps):
        state = model.step(state)
    return state


def turbulence():
    upper = 3 * torch.sin(math.tau * (2 * X + Y) / SIZE) + 2 * torch.cos(math.tau * 3 * Y / SIZE)
    return layers(upper, 2 * torch.cos(math.tau * (X - Y) / SIZE))


@pytest.mark.parametrize(("lower", "stretching"), [(1, 0), (-UPPER_SHARE / (1 - UPPER_SHARE), RADIUS**-2)])
@pytest.mark.parametrize("flow", [0.0, 0.3])
def test_rossby_waves_travel_west_at_their_known_speed(lower, stretching, flow):
    beta, steps, kx, ky = 0.03, 100, 2 * math.tau / SIZE, math.tau / SIZE
    model, wave = ocean(beta, (flow, flow)), torch.cos(kx * X + ky * Y)
    speed = flow - beta / (kx**2 + ky**2 + stretching)
    moved = torch.cos(kx * (X - speed * steps * TIME_STEP) + ky * Y)
    state = run(model, model.state_of(layers(wave, lower * wave)), steps)
    torch.testing.assert_close(irfft2(model.stream(state)), layers(moved, lower * moved), atol=1e-3, rtol=0)


def test_energy_is_conserved_without_forcing_while_the_flow_changes():
    model = ocean(beta=0.01, seabed=0.05 * torch.sin(math.tau * X / SIZE))
    start = model.state_of(turbulence())
    end = run(model, start, 200)
    assert (model.energy(end) / model.energy(start)).item() == pytest.approx(1, abs=0.005)
    assert rms(irfft2(end - start)) > rms(irfft2(start))


def test_drag_takes_energy_and_shear_gives_it():
    def growth(model):
        start = model.state_of(0.01 * turbulence())
        return model.energy(run(model, start, 500)) / model.energy(start)

    assert growth(ocean(drag=0.1)) < 0.9
    wave = layers(torch.cos(math.tau * X / SIZE), 0 * X)
    sheared = ocean(flow=(1.0, 0.0))
    start = sheared.state_of(0.01 * wave)
    assert sheared.energy(run(sheared, start, 500)) > 10 * sheared.energy(start)


def test_a_slab_drifts_to_the_right_of_the_wind_and_rings_at_the_inertial_period():
    inertial, damping = coriolis(torch.tensor(30.0)), torch.tensor(0.1)
    assert 24 * math.tau / inertial == pytest.approx(23.93, abs=0.01)
    assert slab_response(torch.tensor(0.0), inertial, damping).angle().rad2deg() == pytest.approx(-90, abs=1)
    frequency = torch.linspace(-10, 10, 2001)
    assert frequency[slab_response(frequency, inertial, damping).abs().argmax()] == pytest.approx(
        -inertial.item(), abs=0.01
    )


@pytest.mark.parametrize("lat", [45.0, -45.0])
def test_weather_crosses_the_middle_latitudes_from_the_west(lat):
    torch.manual_seed(0)
    one = torch.ones(12, 1, 1, 1)
    drift, _ = wind_driven(25 * cells(4, 64) * one, lat * one.expand(-1, -1, 4, 64), 40, 0 * one)
    change = drift.diff(dim=1) / daily_change(drift)
    west, east = change[..., :-16], change[..., 16:]
    assert (east[:, 1:] * west[:, :-1].conj()).real.mean() > (west[:, 1:] * east[:, :-1].conj()).real.mean() + 0.1


def test_scenes_are_seeded_and_have_coasts_and_moving_gaps():
    def scenes():
        torch.manual_seed(0)
        return simulate_scenes(simulate_eddies(runs=4, frames=40, size=32, spin_up=5), each_run=2).current

    current = scenes()
    missing = current.real.isnan()
    assert current.shape == (8, DAYS, ROWS, COLUMNS)
    assert torch.equal(missing, current.imag.isnan())
    assert not current.isinf().any()
    assert missing.all(1).any()
    assert (missing.any(1) & ~missing.all(1)).any()
    torch.testing.assert_close(scenes(), current, equal_nan=True)

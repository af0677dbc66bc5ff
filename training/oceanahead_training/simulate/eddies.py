"""Two-layer quasi-geostrophic turbulence on a periodic square: eddies, jets and Rossby waves.

Lengths are in cells, and time is such that a typical current crosses one cell in one unit.
Axes are (run, layer, y, x), with the upper layer first.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.fft import irfft2, rfft2

from .random_fields import (
    along_contours,
    any_direction,
    chance,
    log_uniform,
    rms,
    uniform,
)

TIME_STEP = 0.2
STEPS_PER_FRAME = 3
FASTEST = 5.5  # cells in a unit of time, above which TIME_STEP is unstable


@dataclass(frozen=True)
class Physics:
    """One value for each run, shaped (run, 1, 1, 1) unless stated."""

    radius: Tensor  # of deformation
    upper_share: Tensor  # of the total depth
    beta: Tensor  # gradient of planetary vorticity, as a vector
    flow: Tensor  # (run, 2, 1, 1): each layer's uniform background current
    drag: Tensor  # on the lower layer
    seabed: Tensor  # (run, 1, y, x): vorticity that the relief adds to the lower layer


class QuasiGeostrophic:
    """A pseudo-spectral solver. Its state is the spectrum of potential vorticity."""

    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        size = physics.seabed.shape[-1]
        kx = math.tau * torch.fft.rfftfreq(size)
        ky = math.tau * torch.fft.fftfreq(size)[:, None]
        self.ddx, self.ddy = 1j * kx, 1j * ky
        self.k2: Tensor = kx**2 + ky**2
        self.thickness = torch.cat([physics.upper_share, 1 - physics.upper_share], 1)
        self.coupling: Tensor = self.thickness.flip(1) / physics.radius**2
        determinant = self.k2 * (self.k2 + physics.radius**-2)
        inverse = torch.where(self.k2 > 0, -1 / determinant, 0)
        self.from_own: Tensor = (self.k2 + self.coupling.flip(1)) * inverse
        self.from_other: Tensor = self.coupling * inverse
        slope = physics.beta + 1j * self.coupling * (physics.flow - physics.flow.flip(1))
        lower = torch.tensor([0.0, 1.0])[:, None, None]
        self.linear: Tensor = slope.real * self.ddy - slope.imag * self.ddx + lower * physics.drag * self.k2
        self.relief = lower * physics.seabed
        # Only waves of three cells or fewer are damped, which keeps products from aliasing.
        self.filter = torch.exp(-23.6 * (self.k2.sqrt() - 0.6 * math.pi).clamp(min=0) ** 4)

    def stream(self, state: Tensor) -> Tensor:
        return self.from_own * state + self.from_other * state.flip(1)

    def state_of(self, stream: Tensor) -> Tensor:
        spectrum: Tensor = rfft2(stream)
        return self.coupling * (spectrum.flip(1) - spectrum) - self.k2 * spectrum

    def energy(self, state: Tensor) -> Tensor:
        """Kinetic plus potential energy of each run."""
        return -torch.mean(self.thickness * irfft2(self.stream(state)) * irfft2(state), (1, 2, 3))

    def tendency(self, state: Tensor) -> Tensor:
        stream = self.stream(state)
        u = irfft2(-self.ddy * stream) + self.physics.flow.real
        v = irfft2(self.ddx * stream) + self.physics.flow.imag
        vorticity = irfft2(state) + self.relief
        carried: Tensor = self.ddx * rfft2(u * vorticity) + self.ddy * rfft2(v * vorticity)
        return self.linear * stream - carried

    def step(self, state: Tensor) -> Tensor:
        """Advance by TIME_STEP with the classical Runge-Kutta scheme."""
        first = self.tendency(state)
        second = self.tendency(state + TIME_STEP / 2 * first)
        third = self.tendency(state + TIME_STEP / 2 * second)
        fourth = self.tendency(state + TIME_STEP * third)
        return self.filter * (state + TIME_STEP / 6 * (first + 2 * (second + third) + fourth))


@dataclass(frozen=True)
class Eddies:
    stream: Tensor  # (run, frame, y, x), of the upper layer
    flow: Tensor  # its uniform background current
    pace: Tensor  # change in the current from frame to frame, over the size of its variations


def simulate_eddies(runs: int, frames: int, size: int = 96, spin_up: int = 200) -> Eddies:
    """Run many regimes at once, kept turbulent by shear, unstable jets and random stirring."""
    physics = _any_physics(runs, size)
    model = QuasiGeostrophic(physics)
    upper = torch.cat([torch.ones(runs, 1, 1, 1), uniform(runs, 0, 0.6)], 1)

    def random_state(length: Tensor, sharpness: Tensor | float = 0.1) -> Tensor:
        stream = torch.tanh(sharpness * _periodic_map(runs, size, length))
        return model.filter * model.state_of(upper * stream / rms(along_contours(stream)))

    eddy_size = log_uniform(runs, 2.5, 8)
    jets = chance(runs, 0.55) * random_state(log_uniform(runs, 9, 20), uniform(runs, 1, 4))
    restoring, stirring = log_uniform(runs, 0.002, 0.03), log_uniform(runs, 0.002, 0.03)
    state, stir, kept = random_state(eddy_size), random_state(eddy_size), []
    for frame in range(spin_up + frames):
        stir = 0.95 * stir + 0.3 * random_state(eddy_size)
        for _ in range(STEPS_PER_FRAME):
            forcing = restoring * (jets - state) + stirring * stir
            state = model.step(state + TIME_STEP * forcing)
        stream = irfft2(model.stream(state))
        current = along_contours(stream)
        # Nudging the energy lets one time step suit regimes that would otherwise die or blow up.
        fastest = (current + physics.flow).abs().amax((1, 2, 3), keepdim=True)
        state = state * torch.minimum(rms(current[:, :1]) ** -0.02, (FASTEST / fastest) ** 0.5)
        if frame >= spin_up:
            kept.append(stream[:, 0].clone())
    history = torch.stack(kept, 1)
    early, late = (along_contours(history[:, first:][:, :-1:16]) for first in (0, 1))
    count = late.shape[1]
    pace = rms(late - early[:, :count]) / rms(early - early.mean(1, keepdim=True))
    return Eddies(history, physics.flow[:, :1], pace)


def _any_physics(runs: int, size: int) -> Physics:
    radius = log_uniform(runs, 1.2, 8)
    deep_flow = chance(runs, 0.5) * uniform(runs, 0, 0.7) ** 2 * any_direction(runs)
    shear = chance(runs, 0.6) * uniform(runs, 0, 0.5) * any_direction(runs)
    poleward = torch.where(chance(runs, 0.7), 1j, any_direction(runs))
    relief = chance(runs, 0.6) * log_uniform(runs, 0.05, 0.8)
    return Physics(
        radius=radius,
        upper_share=uniform(runs, 0.1, 0.4),
        beta=poleward * log_uniform(runs, 0.04, 1) / radius**2,
        flow=torch.cat([deep_flow + shear, deep_flow], 1),
        drag=log_uniform(runs, 0.01, 0.5),
        seabed=relief * _periodic_map(runs, size, log_uniform(runs, 4, 14)),
    )


def _periodic_map(runs: int, size: int, length: Tensor) -> Tensor:
    k = math.tau * torch.fft.rfftfreq(size).hypot(torch.fft.fftfreq(size)[:, None]) * length
    field: Tensor = irfft2(rfft2(torch.randn(runs, 1, size, size)) * k * torch.exp(-(k**2) / 2))
    return field / rms(field)

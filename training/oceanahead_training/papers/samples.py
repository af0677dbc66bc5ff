"""Training samples: the windows that serving would build, each with the value that followed it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.currents import daily
from oceanahead.forecast.currents.layout import Layout
from oceanahead.forecast.sound.cadence import Cadence
from oceanahead.forecast.sound.window import ProfileWindow, make_window
from oceanahead.inference.manifest import Manifest
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Values
from oceanahead_training.networks.signature import GROUP, Groups

VALIDATION_SHARE = 0.2
MOST_SAMPLE_GIB = 4
# A profile this near the next whole step, in steps, is what a forecast of that step is scored on.
_NEAR_NEXT_STEP = 0.5


@dataclass(frozen=True)
class Samples:
    """`windows` on (member, time, sample, point); the others on (member, sample, point). Oldest first."""

    windows: Tensor
    targets: Tensor
    weights: Tensor
    """Zero where the target was not observed."""

    def __len__(self) -> int:
        return self.targets.shape[1]

    @property
    def members(self) -> int:
        return len(self.targets)

    def rows(self, rows: slice) -> Self:
        return type(self)(self.windows[:, :, rows], self.targets[:, rows], self.weights[:, rows])

    def batch(self, rows: Tensor) -> Self:
        return type(self)(
            self.windows.index_select(2, rows),
            self.targets.index_select(1, rows),
            self.weights.index_select(1, rows),
        )

    def to(self, device: torch.device) -> Self:
        return type(self)(self.windows.to(device), self.targets.to(device), self.weights.to(device))

    def split(self) -> tuple[Self, Self]:
        """The samples to train on, and the later ones that say when to stop."""
        cut = first_for_validation(len(self))
        return self.rows(slice(cut)), self.rows(slice(cut, None))


def current_samples(days: Field, manifest: Manifest) -> tuple[Samples, Groups]:
    """A sample for each day that follows a window, on the cells with data both to train and to validate."""
    layout, length = Layout(days.grid), manifest.window
    number = np.arange(len(days.u)) if days.time is None else (days.time - days.time[0]) // DAY
    u, v = layout.to_model(days.u), layout.to_model(days.v)
    scored = ~np.isnan(u[1:] + u[:-1])
    usable = (np.diff(number) == 1) & (number[1:] >= manifest.shortest_window) & scored.any(axis=(1, 2, 3))
    origins, scored = 1 + np.flatnonzero(usable), scored[usable]
    cut = first_for_validation(len(origins))
    chosen = scored[:cut].any(axis=0) & scored[cut:].any(axis=0)
    if not chosen.any():
        raise _too_few("too_few_days", manifest, f"{length + 2} days in a row at some point", len(u))

    groups = Groups(torch.from_numpy(chosen))
    shape = (len(groups.real), length, len(origins), GROUP)
    _check_size(float(np.prod(shape, dtype=float)), "Choose a smaller --box, --max-depth or period.")
    windows = torch.empty(shape)
    for sample, origin in enumerate(origins):
        window = daily.make_window(days.frames(slice(max(origin - length, 0), origin)), manifest)
        windows[:, :, sample] = groups(torch.tensor(window.u), torch.tensor(window.v))
    targets = groups(torch.from_numpy(u[origins]), torch.from_numpy(v[origins])).contiguous()
    weights = groups.real[:, None] & groups(*[torch.from_numpy(scored)] * 2)
    return Samples(windows.nan_to_num_(), targets.nan_to_num_(), weights.float()), groups


def profile_samples(profiles: Profiles, manifest: Manifest) -> Samples:
    """A sample for each profile that follows a window, with a member for each of a site's levels."""
    _check_size(manifest.window * profiles.sound_speed.size, "Choose a smaller --max-depth or period.")
    pairs = list(profile_windows(profiles, manifest))
    if len(pairs) < 2:
        raise _too_few(
            "too_few_profiles", manifest, f"{manifest.window + 2} evenly spaced profiles", len(profiles.time)
        )
    windows = torch.from_numpy(np.stack([window.sound_speed for window, _ in pairs], -1))
    targets = torch.from_numpy(np.stack([target for _, target in pairs], -1))[..., None]
    return Samples(windows.transpose(0, 1).contiguous()[..., None], targets.nan_to_num(), (~targets.isnan()).float())


def profile_windows(profiles: Profiles, manifest: Manifest) -> Iterator[tuple[ProfileWindow, Values]]:
    """Each window of `with_data(profiles)` that serving accepts, and the profile a step later, if any."""
    for origin in range(2, len(profiles.time)):
        step = Cadence.of(profiles.time[:origin]).position(profiles.time[origin : origin + 1])[0]
        if abs(step - 1) > _NEAR_NEXT_STEP:
            continue
        try:
            window = make_window(profiles.rows(slice(origin)), manifest)
        except InvalidInput:
            continue
        yield window, profiles.sound_speed[origin, window.levels]


def first_for_validation(samples: int) -> int:
    return samples - max(round(VALIDATION_SHARE * samples), 1)


def _check_size(values: float, way_out: str) -> None:
    if (gib := 4 * values / 2**30) > MOST_SAMPLE_GIB:
        raise TooLarge(
            "too_large",
            f"The samples would take {gib:,.1f} GiB, and the limit is {MOST_SAMPLE_GIB} GiB. {way_out}",
        )


def _too_few(code: str, manifest: Manifest, needed: str, held: int) -> InvalidInput:
    return InvalidInput(
        code, f"Training {manifest.name} needs at least {needed}, and the training period holds {held}."
    )

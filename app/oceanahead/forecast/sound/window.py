"""Profiles as a sound speed model reads them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.cadence import Cadence, describe_days
from oceanahead.inference.manifest import Manifest, Place
from oceanahead.ocean.places import km_between
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, YEAR_DAYS, describe
from oceanahead.ocean.types import Float64Array, Indices, Times, Values

# A profile this near a whole step, in steps, is taken as it is.
_ON_STEP = 0.15
_SAME_CADENCE = 1.25
# A cast that ends this near a trained level is held to it.
_HELD_M = 5
_SAME_SITE_KM = 500


@dataclass(frozen=True)
class ProfileWindow:
    """`sound_speed` on (time, depth), at those `levels` of the request that the model reads."""

    time: Times
    depth: Float64Array
    sound_speed: Values
    levels: Indices
    lat: float | None
    notes: tuple[str, ...] = ()

    def inputs(self, valid: Times) -> dict[str, Values]:
        """The graph's inputs, for forecasts at the `valid` times."""
        last = self.time[-1]
        inputs = {
            "sound_speed": self.sound_speed,
            "time": (self.time - last) / DAY,
            "depth": self.depth,
            "lead": (valid - last) / DAY,
            "day_of_year": (last - np.datetime64("1970-01-01")) / DAY % YEAR_DAYS,
            "lat": np.nan if self.lat is None else self.lat,
        }
        return {name: np.asarray(value, np.float32) for name, value in inputs.items()}

    def followed_by(self, time: Times, sound_speed: Values, longest: int) -> Self:
        """The window once forecasts are fed back."""
        return replace(
            self,
            time=np.concatenate([self.time, time])[-longest:],
            sound_speed=np.concatenate([self.sound_speed, sound_speed])[-longest:],
        )


def with_data(profiles: Profiles) -> Profiles:
    """The profiles in order, less those that hold no value."""
    profiles = profiles.in_order()
    empty = np.isnan(profiles.sound_speed).all(axis=1)
    if not empty.any():
        return profiles
    if empty.all():
        raise InvalidInput("no_data", "Every sound speed is missing.")
    kept = profiles.rows(np.flatnonzero(~empty))
    return kept.noted(
        f"Left out {empty.sum()} profile(s) with no value; the last with data is {describe(kept.time[-1])}."
    )


def on_trained_levels(profiles: Profiles, manifest: Manifest) -> Profiles:
    """The profiles themselves, unless they must be interpolated onto a site-specific model's levels."""
    if not (manifest.place and manifest.place.depth):
        return profiles
    trained = np.array(manifest.place.depth)
    if np.isin(trained, profiles.depth).all():
        return profiles
    speed = np.full((len(profiles.time), len(trained)), np.nan, np.float32)
    for row, profile in zip(speed, profiles.sound_speed, strict=True):
        depth, values = profiles.depth[~np.isnan(profile)], profile[~np.isnan(profile)]
        reached = (trained >= depth[0] - _HELD_M) & (trained <= depth[-1] + _HELD_M)
        row[reached] = np.interp(trained[reached], depth, values)
    moved = replace(profiles, depth=trained, sound_speed=speed)
    return moved.noted(f"Interpolated the profiles onto the {len(trained)} levels of {manifest.name}.")


def make_window(profiles: Profiles, manifest: Manifest) -> ProfileWindow:
    """The end of `with_data(profiles)` as a model reads it: on whole steps and filled, if it needs that."""
    time = profiles.time
    whole_steps = manifest.steps is not None and len(time) > 1
    span = len(time)
    if whole_steps:
        cadence = Cadence.of(time)
        _check_cadence(cadence, manifest)
        position = cadence.position(time)
        position = np.where(abs(position - position.round()) < _ON_STEP, position.round(), position)
        span = max(span, 1 + round(-position[0]))
        length = min(max(1 + round(-position[0]), manifest.shortest_window), manifest.window)
        steps = np.arange(1 - length, 1)
        first = max(int(np.searchsorted(position, steps[0], "right")) - 1, 0)
    else:
        first = max(len(time) - manifest.window, 0)
    if span < manifest.shortest_window:
        raise InvalidInput(
            "too_few_profiles",
            f"{manifest.name} needs {manifest.shortest_window} profiles, and this window has {len(time)} "
            f"({describe(time[0])} to {describe(time[-1])}).",
        )

    time, speed = time[first:], profiles.sound_speed[first:]
    levels = np.flatnonzero(~np.isnan(speed).all(axis=0))
    notes = []
    if manifest.place:
        _check_site(profiles, manifest.place, manifest.name)
        levels = levels[_trained_levels(profiles.depth[levels], manifest.place, manifest.name)]
    speed = speed[:, levels]
    if (whole_steps or not manifest.takes_gaps) and (missing := int(np.isnan(speed).sum())):
        speed = _fill_in_time((time - time[-1]) / DAY, speed)
        notes.append(f"Filled {missing} missing value(s) from earlier and later profiles.")
    if whole_steps:
        if not np.array_equal(position[first:], steps):
            speed = _resample(position[first:], speed, steps)
            notes.append(f"Interpolated {len(time)} profile(s) onto {len(steps)} step(s) of {cadence}.")
        time = cadence.times(steps)
    return ProfileWindow(time, profiles.depth[levels], speed, levels, profiles.lat, tuple(notes))


def _fill_in_time(days: Float64Array, speed: Values) -> Values:
    """Linear between a level's values, and held before its first and after its last."""
    filled, missing = speed.copy(), np.isnan(speed)
    for level in np.flatnonzero(missing.any(axis=0)):
        gap = missing[:, level]
        filled[gap, level] = np.interp(days[gap], days[~gap], speed[~gap, level])
    return filled


def _resample(position: Float64Array, speed: Values, steps: Indices) -> Values:
    row = np.interp(steps, position, np.arange(len(position)))
    before, after = np.floor(row).astype(int), np.ceil(row).astype(int)
    share = (row - before).astype(np.float32)[:, None]
    return np.asarray(speed[before] + share * (speed[after] - speed[before]))


def _check_cadence(cadence: Cadence, manifest: Manifest) -> None:
    known = manifest.cadence_days
    if known and not 1 / _SAME_CADENCE <= cadence.days / known <= _SAME_CADENCE:
        raise InvalidInput(
            "wrong_cadence",
            f"{manifest.name} was trained on steps of {describe_days(known)}, and these profiles are {cadence} apart.",
        )


def _check_site(profiles: Profiles, place: Place, name: str) -> None:
    if not (place.lat and place.lon) or profiles.lat is None or profiles.lon is None:
        return
    lat, lon = place.lat[0], place.lon[0]
    if km_between((lat, lon), (profiles.lat, profiles.lon)) > _SAME_SITE_KM:
        raise InvalidInput(
            "wrong_site",
            f"{name} was trained for the site at {lat:.2f},{lon:.2f}, and these profiles are "
            f"more than {_SAME_SITE_KM} km from it.",
        )


def _trained_levels(depth: Float64Array, place: Place, name: str) -> Indices:
    """Where in `depth` each level of a site-specific model is."""
    trained = depth if place.depth is None else np.array(place.depth)
    if (absent := ~np.isin(trained, depth)).any():
        raise InvalidInput(
            "wrong_levels",
            f"{name} was trained on {len(trained)} levels from {trained[0]:g} to {trained[-1]:g} m, "
            f"and this window has no value at {trained[absent][0]:g} m.",
        )
    return np.searchsorted(depth, trained)

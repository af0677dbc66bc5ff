"""The report's plots of sound speed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.cadence import Cadence
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.forecast.sound.window import with_data
from oceanahead.inference.model import Model
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import describe
from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead.verify.examples import ProfileExamples
from oceanahead.verify.report.drawing import (
    TRUTH,
    Entrant,
    Section,
    by_depth,
    by_step,
    depth_axes,
    finish,
    new_axes,
    show_dates,
)

_LONG_STEPS, _LONG_DEPTH_M = 12, 20


def profile_sections(profiles: Profiles, entrants: list[Entrant], examples: ProfileExamples) -> Iterator[Section]:
    yield by_step(entrants, "Profiles ahead")
    if examples.cases:
        yield _profiles(profiles, entrants, examples)
    yield by_depth(entrants, profiles.depth)
    yield _long_forecast(profiles, entrants)


def _profiles(profiles: Profiles, entrants: list[Entrant], examples: ProfileExamples) -> Section:
    plots = []
    for cases in {cases[entrants[0].test.model].row: cases for cases in examples.cases.values()}.values():
        first = cases[entrants[0].test.model]
        scored = np.isfinite(first.truth + first.last)
        depth, truth = profiles.depth[scored], first.truth[scored]
        whole, error = (depth_axes(name, depth) for name in ("Sound speed (m/s)", "Forecast less observed (m/s)"))
        for _, colour, test in reversed(entrants):
            case = cases[test.model]
            for axes, values in ((whole, case.forecast[scored]), (error, case.forecast[scored] - truth)):
                axes.plot(values, depth, color=colour)
                if case.std is not None:
                    spread = SIGMAS_FOR_90 * case.std[scored]
                    axes.fill_betweenx(depth, values - spread, values + spread, color=colour, alpha=0.18, lw=0)
        whole.plot(truth, depth, ".-", color=TRUTH, lw=1.1, ms=2.5)
        whole.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        error.axvline(0, color=TRUTH, lw=1.1)
        when = describe(profiles.time[first.row])
        plots += [finish(whole, when), finish(error, f"{when}: the errors")]
    return Section(
        "Profiles",
        "Forecasts of the next profile, with their 90% interval where a model gives one. The times run from calm to "
        "lively: they are picked by how much the profile changed, not by any score.",
        plots,
        key=("truth", "models"),
    )


def _long_forecast(profiles: Profiles, entrants: list[Entrant]) -> Section:
    """One forecast over the last twelve steps of the record, or all of the scored period if that is shorter."""
    time, speed, scored = profiles.time, profiles.sound_speed, entrants[0].test.rows
    held = np.isfinite(speed[scored.start : scored.stop]).sum(axis=0)
    level = int(np.where(held >= held.max() / 2, abs(profiles.depth - _LONG_DEPTH_M), np.inf).argmin())
    cadence = Cadence.of(time[: scored.stop])
    # Half a step of slack, so that a cast a little off the cadence still starts the forecast.
    origin = max(int(np.searchsorted(cadence.position(time), 0.5 - _LONG_STEPS)), scored.start)
    past = with_data(profiles.rows(slice(origin)))
    steps = f"{_LONG_STEPS}-month" if cadence.monthly else f"{_LONG_STEPS}-step"
    text = f"One forecast, made from the profiles up to {describe(past.time[-1])}. A step is {cadence}."
    axes = new_axes("", "Sound speed (m/s)", 10.2, 3.3)
    for name, colour, test in reversed(entrants):
        try:
            assert isinstance(test.model, Model)
            made = forecast_levels(past, test.model, steps=_LONG_STEPS)
        except InvalidInput as error:
            text += f" {name} is left out: {error}"
            continue
        values: Any = made.sound_speed[:, level]
        axes.plot(made.time, values, "o-", color=colour)
        if made.sound_speed_std is not None:
            spread = SIGMAS_FOR_90 * made.sound_speed_std[:, level]
            axes.fill_between(made.time, values - spread, values + spread, color=colour, alpha=0.18, lw=0)
    position = cadence.position(time) - cadence.position(past.time[-1:])
    shown = (position >= -2 * _LONG_STEPS) & (position <= _LONG_STEPS + 0.5) & np.isfinite(speed[:, level])
    axes.plot(time[shown], speed[shown, level], "o-", color=TRUTH, lw=1.1, ms=3)
    axes.axvline(past.time[-1], color=TRUTH, ls=":", lw=1)
    show_dates(axes)
    title = f"{steps} forecast at {profiles.depth[level]:.4g} m"
    return Section(title, text, [finish(axes, "The models saw nothing right of the dotted line")], ("truth", "models"))

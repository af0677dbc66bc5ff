"""What `oceanahead inspect` finds out, in a few lines for a person."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from oceanahead.cli.output import console, show_notes
from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.forecast.cadence import describe_days
from oceanahead.forecast.current import checked_window
from oceanahead.forecast.ssp import forecast_levels
from oceanahead.inference.manifest import Task
from oceanahead.inference.model import Model
from oceanahead.library import local_registry
from oceanahead.observations import currents_in, profiles_in
from oceanahead.ocean.axes import west_to_east
from oceanahead.ocean.currents import CurrentField
from oceanahead.ocean.daily import daily_means
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Coordinates, Times
from oceanahead.options import ReadOptions

_NO_CURRENTS = ("no_currents", "no_header", "missing_field")
_ONLY_PROFILES = (".cnv", ".asvp", ".svp")
_OF_CURRENTS = {"u", "v", "u_std", "v_std"}
_AXES = {"time", "depth", "lat", "lon"}


def read_either(files: Sequence[Path], options: ReadOptions, task: str | None) -> CurrentField | Profiles:
    """Currents if the files hold any, and profiles otherwise, unless the options say which is meant."""
    named = (options.variables or {}).keys() - _AXES
    if task == "current" or (task is None and named & _OF_CURRENTS):
        return currents_in(files, options)
    if task == "ssp" or named or options.position or files[0].suffix.lower() in _ONLY_PROFILES:
        return profiles_in(files, options)
    try:
        return currents_in(files, options)
    except InvalidInput as error:
        as_currents = error
    has_currents = as_currents.code not in _NO_CURRENTS
    try:
        profiles = profiles_in(files, options)
    except OceanAheadError as as_profiles:
        if as_profiles.code == "missing_variable" and not has_currents:
            either = "If it holds currents, name them with variables=u=NAME,v=NAME."
            raise InvalidInput(as_profiles.code, f"{as_profiles} {either}") from None
        # A glider file has currents too, and is mostly wanted for its casts.
        is_glider = as_currents.code == "moving_platform" and as_profiles.code != "missing_variable"
        raise as_currents if has_currents and not is_glider else as_profiles from None
    return profiles.noted(*[f"The currents were not read. {as_currents}"] * has_currents)


def report(data: CurrentField | Profiles) -> None:
    if isinstance(data, CurrentField):
        _report_currents(data)
    else:
        _report_profiles(data)


def _report_currents(field: CurrentField) -> None:
    shape = " × ".join(f"{size} {dim}" for dim, size in zip(field.dims, field.u.shape, strict=True))
    console.print(f"Currents ({', '.join(field.components)}) on {shape}")
    _line("Time", "not given: rows are consecutive days" if field.time is None else _period(field.time))
    if field.lat is not None and field.lon is not None:
        _line("Latitude", _extent(field.lat, "°"))
        _line("Longitude", _extent(west_to_east(field.lon)[1], "°"))
    if field.depth is not None:
        _line("Depth", _extent(field.depth, " m"))
    missing = 0.0 if field.missing is None else float(field.missing.mean())
    if missing < 1:
        u_rms, v_rms = (np.sqrt(np.nanmean(np.square(values), dtype=float)) for values in (field.u, field.v))
        _line("Speed", f"up to {np.nanmax(np.hypot(field.u, field.v)):.3f} m/s; RMS of u {u_rms:.4f}, of v {v_rms:.4f}")
    _line("Missing", f"{missing:.1%} (land, seabed or gaps)")
    try:
        days = daily_means(field)
    except InvalidInput as error:
        show_notes(field.notes)
        console.print(f"Not enough to forecast from: {error}")
        return
    show_notes(days.notes)
    _verdicts("current", lambda model: checked_window(days, model))


def _report_profiles(profiles: Profiles) -> None:
    speed = profiles.sound_speed
    console.print(f"Sound speed: {len(speed)} profile(s) (casts) on {len(profiles.depth)} depths")
    _line("Time", _period(profiles.time))
    _line("Position", "not given" if profiles.lat is None else f"{profiles.lat:.4f}, {profiles.lon:.4f}")
    _line("Depth", _extent(profiles.depth, " m"))
    if not np.isnan(speed).all():
        _line("Speed", f"{np.nanmin(speed):.1f} to {np.nanmax(speed):.1f} m/s")
    _line("Missing", f"{np.isnan(speed).mean():.1%}")
    show_notes(profiles.notes)
    _verdicts("ssp", lambda model: forecast_levels(profiles, model))


def _verdicts(task: Task, check: Callable[[Model], object]) -> None:
    """Which models can forecast from the data, and why the others cannot."""
    registry = local_registry()
    default = registry.get(task)
    verdicts: dict[str, list[str]] = {}
    for model in (default, *(m for m in registry if m.manifest.task == task and m is not default)):
        try:
            check(model)
            cause = ""
        except OceanAheadError as error:
            cause = error.detail
        verdicts.setdefault(cause, []).append(model.id.name + " (the default)" * (model is default))
    for cause, names in verdicts.items():
        models = ", ".join(names)
        console.print(f"Not enough for {models}: {cause}" if cause else f"Enough to forecast with {models}.")


def _line(label: str, text: str) -> None:
    console.print(f"  {label:<10} {text}")


def _period(time: Times) -> str:
    if len(time) == 1:
        return f"{describe(time[0])} UTC"
    usual = describe_days(float(np.median(np.diff(time) / DAY)))
    return f"{describe(time[0])} to {describe(time[-1])} UTC, usually {usual} apart"


def _extent(values: Coordinates, unit: str) -> str:
    return " to ".join(dict.fromkeys(f"{end:.6g}{unit}" for end in (values.min(), values.max())))

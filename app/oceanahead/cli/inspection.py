"""What `oceanahead inspect` finds out, in a few lines for a person."""

from collections.abc import Callable

import numpy as np

from oceanahead.cli.output import console, show_notes
from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.forecast.cadence import describe_days
from oceanahead.forecast.current import checked_window
from oceanahead.forecast.ssp import forecast_levels
from oceanahead.inference.local import local_registry
from oceanahead.inference.manifest import Task
from oceanahead.inference.model import Model
from oceanahead.ocean.axes import west_to_east
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.types import Float64Array, Times
from oceanahead.physics.daily import daily_means


def report(data: Field | Profiles) -> None:
    if isinstance(data, Field):
        _report_currents(data)
    else:
        _report_profiles(data)


def _report_currents(field: Field) -> None:
    shape = " × ".join(f"{size} {dim}" for dim, size in zip(field.dims, field.u.shape, strict=True))
    console.print(f"Currents ({', '.join(field.variables)}) on {shape}")
    _line("Time", "not given: rows are consecutive days" if field.time is None else _period(field.time))
    if field.grid.lat is not None and field.grid.lon is not None:
        _line("Latitude", _extent(field.grid.lat, "°"))
        _line("Longitude", _extent(west_to_east(field.grid.lon)[1], "°"))
    if field.grid.depth is not None:
        _line("Depth", _extent(field.grid.depth, " m"))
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


def _extent(values: Float64Array, unit: str) -> str:
    return " to ".join(dict.fromkeys(f"{end:.6g}{unit}" for end in (values.min(), values.max())))

"""What `oceanahead inspect` finds out, in a few lines for a person."""

from collections.abc import Callable

import numpy as np

from oceanahead.cli.output import console, show_notes
from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.forecast.currents import hourly
from oceanahead.forecast.currents.daily import check_forecastable
from oceanahead.forecast.sound.cadence import describe_days
from oceanahead.forecast.sound.series import forecast_levels
from oceanahead.inference.local import local_registry
from oceanahead.inference.manifest import Step, Task
from oceanahead.inference.model import Model
from oceanahead.ocean.axes import west_to_east
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, describe
from oceanahead.ocean.track import Track
from oceanahead.ocean.types import Float64Array, Times, Values
from oceanahead.operations.inspect import Found, Surveyed
from oceanahead.physics.daily import daily_means
from oceanahead.read.fields.summary import Summary


def report(data: Found) -> None:
    if isinstance(data, Surveyed):
        _report_currents(data.field, data.summary if data.summary.size else None)
    elif isinstance(data, Track):
        _report_surfacings(data)
    elif isinstance(data, Profiles):
        _report_profiles(data)
    elif "u" in data.variables:
        _report_currents(data)
    elif "u10" in data.variables:
        _report_field("Wind", data)
        _report_speeds(data["u10"], data["v10"])
        show_notes(data.notes)
    else:
        _report_field("Seabed", data)
        _line("Water", f"{(data['seabed'] > 0).mean():.1%} of the cells, down to {np.nanmax(data['seabed']):,.0f} m")
        show_notes(data.notes)


def _report_field(title: str, field: Field, all_times: Times | None = None) -> None:
    grid, time = field.grid, field.time if all_times is None else all_times
    frames = len(next(iter(field.variables.values())) if time is None else time)
    console.print(f"{title} ({', '.join(field.variables)}) on {frames} time × {grid}")
    if "seabed" not in field.variables:
        _line("Time", "not given: rows are consecutive days" if time is None else _period(time))
    if grid.lat is not None and grid.lon is not None:
        _line("Latitude", _extent(grid.lat, "°"))
        _line("Longitude", _extent(west_to_east(grid.lon)[1], "°"))
    if grid.depth is not None:
        _line("Depth", _extent(grid.depth, " m"))


def _report_speeds(u: Values, v: Values, summary: Summary | None = None) -> Summary:
    if summary is None:
        (summary := Summary()).add(u, v)
    if summary.known:
        _line("Speed", "up to {:.3f} m/s; RMS of u {:.4f}, of v {:.4f}".format(summary.fastest, *summary.rms))
    return summary


def _report_currents(field: Field, of_all_frames: Summary | None = None) -> None:
    _report_field("Currents", field, of_all_frames.time if of_all_frames else None)
    summary = _report_speeds(field.u, field.v, of_all_frames)
    _line("Missing", f"{1 - summary.known / summary.size:.1%} (land, seabed or gaps)")
    days: Field | InvalidInput
    try:
        days = daily_means(field)
    except InvalidInput as error:
        days = error
    is_hourly = hourly.is_fine_enough(field)
    show_notes((days if isinstance(days, Field) and not is_hourly else field).notes)

    def check(model: Model) -> None:
        if model.manifest.step == "1h":
            hourly.checked_window(field, model, 24)
        elif isinstance(days, InvalidInput):
            raise days
        else:
            check_forecastable(days, model)

    _verdicts("current", check, "1h" if is_hourly else "1d")


def _report_surfacings(track: Track) -> None:
    console.print(f"Surfacings of {track.glider or 'a glider'}: {len(track)}, {track.measured.sum()} with a current")
    _line("Time", _period(track.time))
    _line("Last fix", "{:.4f}, {:.4f}".format(*track.last_fix))
    _report_speeds(track.u.astype(np.float32), track.v.astype(np.float32))
    if track.speed is not None:
        _line("Glider", f"{track.speed:.2f} m/s through the water")
    show_notes(track.notes)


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


def _verdicts(task: Task, check: Callable[[Model], object], step: Step = "1d") -> None:
    """Which models can forecast from the data, and why the others cannot."""
    registry = local_registry()
    default = registry.get(task, step=step)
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

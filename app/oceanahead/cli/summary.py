"""Forecasts and models in a few lines, for a person."""

import numpy as np

from oceanahead.cli.output import console, show_notes, show_table
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Forecast
from oceanahead.ocean.times import DAY, describe

_HOURS_SHOWN = 24


def summarise_currents(forecast: Forecast) -> None:
    console.print(f"Currents by {forecast.model.name}, on {forecast.grid}. Speeds are in m/s.")
    rows = []
    is_hourly = forecast.step < DAY
    for step in range(min(len(forecast.u), _HOURS_SHOWN)):
        u, v = forecast.u[step], forecast.v[step]
        speed = np.hypot(u, v)
        toward = round(float(np.degrees(np.arctan2(np.nanmean(u), np.nanmean(v))))) % 360
        day = f"+{step + 1}" if forecast.time is None else describe(forecast.time[step])
        if is_hourly and forecast.time is not None:
            day = f"{forecast.time[step].item():%Y-%m-%d %H:%M}"
        error = "-"
        if forecast.u_std is not None and forecast.v_std is not None:
            error = f"{np.nanmean(np.hypot(forecast.u_std[step], forecast.v_std[step])):.3f}"
        rows.append((day, f"{np.nanmean(speed):.3f}", f"{np.nanmax(speed):.3f}", f"{toward}°", error))
    show_table(
        ("Time (UTC)" if is_hourly else "Day", "Mean speed", "Fastest", "Mean flow toward", "Expected error"), rows
    )
    if later := len(forecast.u) - len(rows):
        console.print(f"{later} more hours follow. Write them all to a file with -o.")
    show_notes(forecast.notes)


def summarise_models(registry: Registry) -> None:
    show_table(
        ("Task", "Model", "Version", "What it is"),
        (
            (
                model.manifest.task,
                model.id.name + " (default)" * (model is registry.get(model.manifest.task, step=model.manifest.step)),
                model.id.version,
                model.manifest.description,
            )
            for model in registry
        ),
    )

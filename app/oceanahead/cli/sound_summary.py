"""Profiles and sections in a few lines, for a person."""

import numpy as np

from oceanahead.cli.output import console, show_notes, show_table
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.section import Section
from oceanahead.ocean.times import describe
from oceanahead.physics.acoustics import Acoustics, summarise

_DEPTHS_SHOWN, _RANGES_SHOWN = 6, 11


def summarise_profiles(forecast: ProfileForecast) -> None:
    place = "" if forecast.lat is None else f" at {forecast.lat:.3f},{forecast.lon:.3f}"
    console.print(f"Sound speed by {forecast.model.name}{place}, in m/s.")
    # Closer together near the surface, where profiles vary most.
    levels = np.unique((np.linspace(0, 1, _DEPTHS_SHOWN) ** 2 * (len(forecast.depth) - 1)).round().astype(int))
    show_table(
        ("Time", *(f"{depth:g} m" for depth in forecast.depth[levels])),
        (
            (describe(time), *(f"{speed:.1f}" for speed in profile[levels]))
            for time, profile in zip(forecast.time, forecast.sound_speed, strict=True)
        ),
    )
    last = summarise(forecast.depth, forecast.sound_speed, forecast.sonic_layer_range)[-1]
    likely = " (90% range: {:g} to {:g} m)".format(*span) if (span := last["sonic_layer_range"]) else ""
    console.print(f"Sonic layer: {_layer(last)}{likely}. Harmonic mean: {last['harmonic_mean']:.1f} m/s.")
    show_notes(forecast.notes)


def summarise_section(section: Section) -> None:
    console.print(f"Sound speed by {section.model.name} at {describe(section.time)}, in m/s.")
    rows = []
    for index in np.unique(np.linspace(0, len(section.range) - 1, _RANGES_SHOWN).round().astype(int)):
        depth = np.append(section.depth[section.depth < section.seabed[index]], section.seabed[index])
        speed = np.interp(depth, section.depth, section.sound_speed[index]).astype(np.float32)
        (found,) = summarise(depth, speed[None])
        place = f"{section.range[index]:,.1f}", f"{section.lat[index]:.3f},{section.lon[index]:.3f}"
        rows.append((*place, f"{depth[-1]:,.0f} m", f"{speed[0]:.1f}", f"{found['harmonic_mean']:.1f}", _layer(found)))
    show_table(("km", "Position", "Seabed", "Surface", "Harmonic mean", "Sonic layer"), rows)
    show_notes(section.notes)


def _layer(found: Acoustics) -> str:
    return "none" if found["sonic_layer_depth"] is None else f"{found['sonic_layer_depth']:g} m"

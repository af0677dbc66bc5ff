"""A route in words, for the formats that people and gliders read."""

from datetime import datetime, timedelta

from oceanahead.ocean.route import Route


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def headline(route: Route) -> list[str]:
    """A few short lines of ASCII. None holds a user's text, so they are safe in any file's comments."""
    start = route.waypoints[0]
    lines = [
        f"Depart {stamp(start.time)} from {start.lat:.5f}, {start.lon:.5f}",
        f"Arrive {stamp(route.arrival)}, after {route.duration_hours:.1f} h and {route.distance_km:.1f} km",
    ]
    if route.wait_hours:
        lines.insert(1, f"HOLD AT THE START until {stamp(start.time + timedelta(hours=route.wait_hours))}")
    if route.arrival_earliest and route.arrival_latest:
        lines.append(f"Range {stamp(route.arrival_earliest)} to {stamp(route.arrival_latest)}")
    if route.failure_share:
        fails, hazard = 100 * route.failure_share, 100 * (route.hazard_share or 0)
        lines.append(f"Fails to arrive in {fails:g}% of the error draws; meets a hazard in {hazard:g}%")
    if route.hours_beyond_forecast:
        lines.append(f"The last {route.hours_beyond_forecast:.1f} h lie beyond the forecast")
    if route.direct_hours is None:
        lines.append("The direct track cannot be held")
    elif route.direct_hours != route.duration_hours:  # Waypoints that are flown as given are their own direct track.
        lines.append(f"The direct track takes {route.direct_hours:.1f} h")
    if route.file_refusal:
        lines.append(f"NOT FOR UPLOAD: {route.file_refusal.code.replace('_', ' ')}")
    return lines


def printable(words: str) -> str:
    """Without the control characters that would break a line, or an XML file."""
    return "".join(letter if letter.isprintable() else " " for letter in words)

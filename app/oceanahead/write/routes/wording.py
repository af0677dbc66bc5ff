"""A route in words and in degrees and minutes, for the formats that people and gliders read."""

from datetime import datetime, timedelta

from oceanahead.ocean.route import Route


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def waypoint_names(route: Route) -> list[str]:
    return ["START", *(f"WP{number}" for number in range(1, len(route.waypoints) - 1)), "GOAL"]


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
        lines.append(f"Fails to arrive in {100 * route.failure_share:g}% of the forecast error draws")
    if route.hours_beyond_forecast:
        lines.append(f"The last {route.hours_beyond_forecast:.1f} h lie beyond the forecast")
    direct = route.direct_hours
    lines.append("The direct track cannot be held" if direct is None else f"The direct track takes {direct:.1f} h")
    return lines


def glider_comments(route: Route) -> list[str]:
    return [
        "OceanAhead route. Check it on a nautical chart.",
        *headline(route),
        "Fly it with current correction on. The start is not listed.",
    ]


def degrees_and_minutes(degrees: float, decimals: int, degree_digits: int = 1) -> str:
    """Signed degrees × 100 + minutes: -70.5344 is `-7032.0640`."""
    # Rounding before the split carries 60 minutes into the degree.
    whole, minutes = divmod(round(abs(degrees) * 60 * 10**decimals), 60 * 10**decimals)
    sign = "-" if degrees < 0 and (whole or minutes) else ""
    return f"{sign}{whole:0{degree_digits}d}{minutes / 10**decimals:0{decimals + 3}.{decimals}f}"

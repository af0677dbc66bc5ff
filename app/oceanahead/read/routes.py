"""The waypoints in a glider's own file: a Slocum `goto_l10.ma` or a Seaglider `targets`."""

import re
from dataclasses import dataclass, replace
from typing import Any

from oceanahead.errors import InvalidInput, TooLarge, quoted
from oceanahead.ocean.limits import MIB
from oceanahead.ocean.positions import from_glider_form
from oceanahead.read.source import Source

_SLOCUM_LIST = re.compile(r"<start:waypoints>(.*?)<end:waypoints>", re.DOTALL)
_SLOCUM_ARGUMENT = re.compile(r"^[ \t]*b_arg:[ \t]*(\w+)[ \t]*\(\w*\)[ \t]*(\S+)", re.MULTILINE)
_SLOCUM_RADIUS = 10.0
"""Metres, where a list gives none."""
_LOOP = -1
_FOLLOWED_FIELDS = {"lat", "lon", "radius", "goto", "escape"}


@dataclass(frozen=True)
class FiledRoute:
    waypoints: list[dict[str, Any]]
    """Each with `name`, `lat` and `lon`, in the order flown. The start is not among them."""
    radius: float
    loops: bool
    notes: tuple[str, ...] = ()

    def from_waypoint(self, name: str) -> "FiledRoute":
        """Without those that the glider has passed. A Slocum's are named WP1 onward."""
        names = [waypoint["name"] for waypoint in self.waypoints]
        if name not in names:
            raise InvalidInput(
                "bad_option", f"next is {quoted(name)}, and the file's waypoints are {', '.join(names[:20])}."
            )
        first = names.index(name)
        return replace(self, waypoints=self.waypoints[first:] + (self.waypoints[:first] if self.loops else []))


def read_glider_file(source: Source, next_name: str | None = None) -> FiledRoute:
    """From `next_name` on, or as a glider flies it on loading it."""
    if len(source.head(MIB + 1)) > MIB:
        raise TooLarge("too_large", f"{source.label} is over 1 MiB, which no glider's file is.")
    text = source.read_text()
    try:
        return _slocum(text, next_name) if "<start:waypoints>" in text.lower() else _seaglider(text, next_name)
    except ValueError as error:
        raise InvalidInput("bad_glider_file", f"{source.label} cannot be flown: {str(error)[:200]}.") from None


def _slocum(text: str, next_name: str | None) -> FiledRoute:
    text = re.sub(r"#.*", "", text.lower())
    arguments = {name: float(value) for name, value in _SLOCUM_ARGUMENT.findall(text)}
    listed = _SLOCUM_LIST.match(text, max(0, text.find("<start:waypoints>")))
    rows = [line.split() for line in listed[1].splitlines() if line.strip()] if listed else []
    if not rows or any(len(row) != 2 for row in rows):
        raise ValueError(
            "between <start:waypoints> and <end:waypoints> it must have a longitude and a latitude on each line"
        )
    if arguments.get("num_waypoints", len(rows)) != len(rows):
        raise ValueError(f"num_waypoints is {arguments['num_waypoints']:g}, and it lists {len(rows)}")
    waypoints = [_waypoint(f"WP{number}", lat, lon) for number, (lon, lat) in enumerate(rows, 1)]
    first, legs = arguments.get("initial_wpt", 0), arguments.get("num_legs_to_run", _LOOP)
    if next_name is None and first not in range(len(rows)):
        raise ValueError(
            f"with initial_wpt {first:g}, the glider's past decides where it starts. Give next, such as WP1"
        )
    filed = FiledRoute(waypoints, arguments.get("list_when_wpt_dist", _SLOCUM_RADIUS), legs == _LOOP)
    if legs > 0:
        filed = replace(filed, notes=(f"The list is flown once to its end, though num_legs_to_run is {legs:g}.",))
    return filed.from_waypoint(next_name or f"WP{first + 1:.0f}")


def _seaglider(text: str, next_name: str | None) -> FiledRoute:
    text = re.sub(r"=[ \t]+(?=[-+]?\d)", "=", text)  # Guides print `lat= 4807.0`.
    lines = [words for line in text.splitlines() if (words := line.partition("/")[0].split())]
    targets = {
        name: {key.lower(): value for key, _, value in (f.partition("=") for f in fields)} for name, *fields in lines
    }
    if not targets:
        raise ValueError("it holds no Slocum waypoints and no Seaglider targets")
    name = next_name or lines[0][0]
    flown: dict[str, dict[str, str]] = {}
    while name not in flown:
        if name not in targets:
            raise ValueError(f"it has no target {quoted(name)}, only {', '.join(targets)}")
        if not {"lat", "lon", "radius", "goto"} <= targets[name].keys():
            raise ValueError(
                f"it is no Slocum list, and as a Seaglider target {quoted(name)} needs lat, lon, radius and goto"
            )
        flown[name], name = targets[name], targets[name]["goto"]
    names, loops = list(flown), name == next(iter(flown))
    if not loops and name != names[-1]:
        names.append(name)  # The leg that closes a circuit further on.
    radii = {float(target["radius"]) for target in flown.values()}
    notes = [f"The targets' radii differ; all are flown with the largest, {max(radii):g} m."] if len(radii) > 1 else []
    if ignored := {key for target in flown.values() for key in target} - _FOLLOWED_FIELDS:
        notes.append(f"The flight leaves out the targets' {quoted(', '.join(sorted(ignored)))}.")
    waypoints = [_waypoint(name, flown[name]["lat"], flown[name]["lon"]) for name in names]
    return FiledRoute(waypoints, max(radii), loops, tuple(notes))


def _waypoint(name: str, lat: str, lon: str) -> dict[str, Any]:
    return {"name": name, "lat": from_glider_form(lat), "lon": from_glider_form(lon)}

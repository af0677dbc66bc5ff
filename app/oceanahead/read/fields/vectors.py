"""Currents and wind: from components or from speed and direction, to true east and north in m/s."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Values
from oceanahead.read import cf, fills, names, remarks, units
from oceanahead.read.fields import north
from oceanahead.read.fields.subjects import Arrays, Reading, Subject
from oceanahead.read.options import ReadOptions
from oceanahead.read.variables import Contents, Variable

COMPASS = {"u": "eastward", "v": "northward"}
_ROLES = ("u", "v", "u_std", "v_std", "speed", "direction_to", "direction_from")

# In `degrees from N` and `relative to true north`, the word says nothing of where the flow goes.
_REFERENCE = re.compile(
    r"\b(to|from) ((true|mag|magnetic|geographic) )?(north|n)\b|\b(deg\w*|clockwise) from (true|mag)"
    r"|\b(relative|respect) to\b"
)
_TOTAL = re.compile(r"\btotal (\w+ ){0,3}(velocity|current)")
_OF_ERROR = re.compile(r"\b(err|error|uncertainty|standard deviation)\b")
_PART = re.compile(
    r"^(?!.*\b(includ|tot|geostroph|with\b))"
    r".*\b([uv]bar|baro(tropic|clinic)|(de)?tid(e|al|ed)|residual|ekman|depth averaged)\b"
)
_SENSES = {
    "direction_from": re.compile(
        r"\b(from which|(come|comes|coming|blow\w*|flow\w*) from|meteorological (convention|from))\b"
    ),
    "direction_to": re.compile(r"\b((to|towards?) which|(go|blow|flow)\w* (to|towards?)|oceanographic convention)\b"),
}
_NO_BEARING = re.compile(r"\b(ccw|(counter|anti) ?clockwise|from (the )?(east|e)|cartesian|math\w*)\b")
# No current comes near this, in m/s, but in a few tidal races.
_RACE_SPEED = 4


class _Kind(NamedTuple):
    what: str
    components: tuple[tuple[str, str], ...]
    """Pairs of `names.KNOWN`, the best first. The first are also the field's variables."""
    speed: str
    direction: str
    usual_sense: str
    own_words: re.Pattern[str]
    other_things: re.Pattern[str]
    """Winds, ice drift, waves and anomalies are often called u, v, speed and direction too."""


_CURRENT = _Kind(
    "currents",
    (("u", "v"), ("u_geostrophic", "v_geostrophic")),
    "speed",
    "direction",
    "direction_to",
    re.compile(r"\b(curr?(ents?)?|water|flow|hcdt|hcsp|cdir|cspd|cd 310)\b"),
    re.compile(
        r"wind(?! driven| induced)|(?<!under )\bice\b|stokes|anomal|assuming sea level|due to|\bwaves?\b|sound|ground"
    ),
)
_WIND = _Kind(
    "wind",
    (("u10", "v10"),),
    "wind_speed",
    "wind_direction",
    "direction_from",
    re.compile(r"wind|\b(wdir|wspd|wd|ws|gust)\b"),
    re.compile(r"sea water|current|\bice\b|stokes|stress|\bwaves?\b|gust|\b(100|200) ?m"),
)


def missing_component(held: str, where: str) -> InvalidInput:
    lacking = "v" if held.startswith("u") else "u"
    return InvalidInput(
        "missing_component",
        f"{where} has no {COMPASS[lacking]} component to go with its {COMPASS[held[0]]} one. "
        f"Add the file that holds it, or name it with the variables option, as {lacking}=NAME.",
    )


def _find(kind: _Kind, contents: Contents, options: ReadOptions, findings: Findings) -> Reading:
    stated = options.variables or {}
    offered = {name: v.attrs for name, v in contents.variables.items() if _may_be(kind, v)}
    wants_polar = not stated.keys().isdisjoint(("speed", "direction_to", "direction_from"))
    found = {} if wants_polar else _components(kind, contents, offered, stated)
    # Beside a wind's speed and direction, a bare u and v are the water's.
    is_bare = kind is _WIND and "u" in found and not _says_wind(contents.variables[found["u"]])
    has_wind_speed = is_bare and _says_wind(contents.variables.get(names.find(kind.speed, offered) or ""))
    if (len(found) < 2 or has_wind_speed) and stated.keys().isdisjoint(COMPASS):
        found = _speed_and_direction(kind, contents, offered, stated) or found
    if not found:
        raise InvalidInput(
            f"no_{kind.what}",
            f"Found no {kind.what} among {names.listed(contents.variables)}. Name the components with the variables "
            "option, as u=NAME,v=NAME, or else speed=NAME with direction_to=NAME or direction_from=NAME.",
        )
    variables = {role: contents.variables[name] for role, name in found.items()}
    if "u" not in stated and not wants_polar:
        north.check_east_and_north(variables, contents)
    if renamed := [f"{quoted(name)} as {role}" for role, name in found.items() if not _is_called(name, role)]:
        findings.add(f"Read {' and '.join(renamed)}.")
    if part := _PART.match(next(iter(variables.values())).description):
        findings.add(f"The currents are called {quoted(part[2])}, so they may be only a part of the flow.")
    first_units = cf.text(next(iter(variables.values())), "units")
    scales = {}
    for role, variable in variables.items():
        if not role.startswith("direction"):
            own = cf.text(variable, "units") or (first_units if role.endswith("_std") else "")
            scales[role] = units.to_ours(role, own, options.units, findings, f"the {kind.what}")
    roles = ("u", "v") if "speed" in found else found
    ours = {"u": kind.components[0][0], "v": kind.components[0][1]}
    declination = north.declination(variables, contents, findings, is_wind=kind is _WIND)

    def convert(arrays: Arrays) -> Arrays:
        _check_no_fills({role: arrays[role] for role in scales}, variables, scales, kind)
        arrays = arrays | {role: scale(arrays[role]) for role, scale in scales.items()}
        if "speed" in arrays:
            arrays = _from_polar(arrays, variables)
        if declination:
            arrays |= _turned_clockwise(arrays["u"], arrays["v"], declination)
        return {ours.get(role, role): values for role, values in arrays.items()}

    return Reading(found, tuple(ours.get(role, role) for role in roles), convert)


def _says_wind(variable: Variable | None) -> bool:
    return variable is not None and (
        names.plain(variable.name) not in ("u", "speed", "spd") or bool(_WIND.own_words.search(variable.description))
    )


def _is_called(name: str, role: str) -> bool:
    return names.plain(name) in (role, f"{role}10")


def _may_be(kind: _Kind, variable: Variable) -> bool:
    stated_units = units.usual_spelling(cf.text(variable, "units"))
    if stated_units and stated_units[0] == "m" and north.unit_words(variable) != "deg m":  # An easting in metres.
        return False
    if _OF_ERROR.search(variable.description):
        return False
    standard_name = names.plain(cf.text(variable, "standard_name")).replace("_", " ")
    description = standard_name or variable.description
    if kind is _CURRENT and not standard_name and "current" in description and "anomal" not in description:
        return True
    return not kind.other_things.search(description)


def _components(
    kind: _Kind, contents: Contents, offered: Mapping[str, names.Attributes], stated: Mapping[str, str]
) -> dict[str, str]:
    """A file may hold `u` or `v` alone."""
    totals = {name: attrs for name, attrs in offered.items() if _TOTAL.search(contents.variables[name].description)}
    wholes = {name: attrs for name, attrs in offered.items() if not _PART.match(contents.variables[name].description)}
    told = {role: names.named_by_option(role, stated[role], contents.offered) for role in COMPASS if role in stated}
    found: dict[str, str] = {}
    for pair in kind.components:
        for among in (totals, wholes, offered):
            wanted = zip(COMPASS, pair, strict=True)
            held = {role: name for role, known_as in wanted if (name := told.get(role) or names.find(known_as, among))}
            if len(found := max(found, held, key=len)) == 2:
                break
        if found:
            break
    if len(found) == 2 and found["u"] == found["v"]:
        raise InvalidInput("bad_option", f"variables: {quoted(found['u'])} cannot be both u and v.")
    if not told and len(found) == 2 and len(total := [role for role in found if "tot" in found[role].lower()]) == 1:
        raise missing_component(total[0], "The total current")
    if len(found) == 2 and kind is _CURRENT and ("u_std" in stated or names.plain(found["u"]) == "u"):
        u_std, v_std = (names.find(role, contents.offered, stated) for role in ("u_std", "v_std"))
        found |= {"u_std": u_std, "v_std": v_std} if u_std and v_std else {}
    return found


def _speed_and_direction(
    kind: _Kind, contents: Contents, offered: Mapping[str, names.Attributes], stated: Mapping[str, str]
) -> dict[str, str]:
    found = {role: names.named_by_option(role, stated[role], contents.offered) for role in _ROLES[4:] if role in stated}
    speed = found.pop("speed", None) or names.find(kind.speed, offered)
    if speed and found:
        return {"speed": speed, **dict([found.popitem()])}
    direction = names.find(kind.direction, offered)
    if not speed or not direction:
        return {}
    said = f"{contents.variables[direction].description} {north.unit_words(contents.variables[direction])}"
    if _NO_BEARING.search(said):
        raise InvalidInput(
            "ambiguous_direction", f"{quoted(direction)} is no compass bearing. Give degrees clockwise from north."
        )
    if sense := _sense(contents.variables[direction], said):
        return {"speed": speed, sense: direction}
    is_windy = contents.named("gust", "gst") is not None
    if kind is _CURRENT and is_windy and not kind.own_words.search(said):
        return {}
    # Beside a wave height, a bare direction may be the waves'.
    of_the_speed = "" if contents.named("hs", "hm0", "wave_height") else contents.variables[speed].description
    if is_windy or kind.own_words.search(f"{said} {of_the_speed}"):
        return {"speed": speed, kind.usual_sense: direction}
    raise InvalidInput(
        "ambiguous_direction",
        f"{quoted(direction)} does not say whether it is where the flow goes or where it comes from. Say so with the "
        f"variables option, as direction_to={direction[:40]} or direction_from={direction[:40]}.",
    )


def _sense(direction: Variable, called: str) -> str | None:
    """`direction_to` or `direction_from`, by what it is called or else by its remarks. None if they do not say."""
    if word := re.search(r"\b(to|towards?|from)\b", _REFERENCE.sub("", called)):
        return "direction_from" if word[1] == "from" else "direction_to"
    said = " ".join([f"{north.unit_words(direction)} convention", *remarks.clauses("", direction.attrs)])
    senses = [sense for sense, pattern in _SENSES.items() if pattern.search(said)]
    return senses[0] if len(senses) == 1 and not re.search(r"\b(not|converted)\b", said) else None


def _check_no_fills(
    arrays: Arrays, variables: Mapping[str, Variable], scales: Mapping[str, units.Conversion], kind: _Kind
) -> None:
    """In cm/s or knots, nines would pass for a real current."""
    if all(scales[role].scale == 1 and _is_packed_with_a_fill(variables[role]) for role in arrays):
        return
    is_too_fast = kind is _CURRENT and all(9 * scale.scale > _RACE_SPEED for scale in scales.values())
    marks = np.union1d(fills.NINES_FROM_9 if is_too_fast else fills.NINES, fills.OF_INTEGERS)
    suspects = [values[lone] for values in arrays.values() if (lone := fills.lone_nines(values, marks)).any()]
    if arrays.keys() >= {"u", "v"} and scales["u"].scale < 1:
        u, v = arrays["u"], arrays["v"]
        for fill in np.unique(np.abs(u[u == v])) if (u == v).any() else ():
            if fill >= 99 and fills.is_nines(fill):
                nearby = (abs(abs(u) - fill) < fill / 10) & (abs(abs(v) - fill) < fill / 10) & (u != v)
                suspects += [] if nearby.any() else [u[(u == v) & (abs(u) == fill)]]
    if suspects:
        raise InvalidInput(
            "impossible_speed",
            f"{suspects[0][0]:g}, in {len(suspects[0])} place(s), is a fill value and no speed. "
            "Mark land and gaps as missing.",
        )


def _is_packed_with_a_fill(variable: Variable) -> bool:
    return variable.dtype.kind != "f" and not variable.attrs.keys().isdisjoint(("_FillValue", "missing_value"))


def _from_polar(arrays: Arrays, variables: Mapping[str, Variable]) -> Arrays:
    role = "direction_to" if "direction_to" in arrays else "direction_from"
    speed, direction = arrays["speed"], arrays[role]
    degrees = np.degrees(direction) if north.unit_words(variables[role]).startswith("rad") else direction
    below_zero = direction[direction < 0]
    if (fills.is_nines(-below_zero) | (below_zero == -1)).all():  # Unless bearings run from -180, these mark gaps.
        degrees = np.where(direction < 0, np.nan, degrees)
    # Calm water or air has no direction. Anything else past a full circle, or below zero, is a fill value.
    degrees = np.where(speed == 0, 0, np.where((np.abs(degrees) > 360) | (speed < 0), np.nan, degrees))
    return _turned_clockwise(0 * speed, speed if role == "direction_to" else -speed, degrees)


def _turned_clockwise(u: Values, v: Values, degrees: Values | float) -> Arrays:
    cos, sin = np.cos(np.radians(degrees, dtype=float)), np.sin(np.radians(degrees, dtype=float))
    return {"u": (u * cos + v * sin).astype(np.float32), "v": (v * cos - u * sin).astype(np.float32)}


def find_currents(contents: Contents, options: ReadOptions, findings: Findings) -> Reading:
    return _find(_CURRENT, contents, options, findings)


def find_wind(contents: Contents, options: ReadOptions, findings: Findings) -> Reading:
    return _find(_WIND, contents, options, findings)


CURRENTS = Subject("currents", "current", _ROLES, find_currents, "no_currents", ("u", "v"))
WIND = Subject("wind", "wind value", _ROLES, find_wind, "no_wind", ("u10", "v10"), has_depths=False)

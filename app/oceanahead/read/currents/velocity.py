"""Which variables are the eastward and northward current, and in what units."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Values
from oceanahead.read import names
from oceanahead.read.names import Attributes
from oceanahead.read.options import ReadOptions
from oceanahead.read.units import conversion

QUANTITIES = ("u", "v", "u_std", "v_std", "time", "depth", "lat", "lon")
COMPASS = {"u": "eastward", "v": "northward"}

# Winds, ice drift and anomalies are often called u and v too.
_NOT_THE_CURRENT = re.compile(r"wind(?!.driven|.induced)|sea.ice|stokes|anomal|assuming_sea_level|due_to")
# In cm/s or mm/s these would pass for real currents.
_FILL_VALUES = np.array([99.9, 99.99, 999, 999.9, 999.99, 9999], np.float32)


def check_stated(options: ReadOptions) -> None:
    for quantity in options.variables or ():
        if quantity not in QUANTITIES:
            raise InvalidInput(
                "bad_option",
                f"variables: currents have no {quoted(quantity)}. Name any of {', '.join(QUANTITIES)}.",
            )


def find_components(offered: Mapping[Any, Attributes], stated: Mapping[str, str] | None) -> dict[str, str]:
    """The names of `u`, `v` and their standard deviations. A file may hold `u` or `v` alone."""
    stated = stated or {}
    currents = {name: attrs for name, attrs in offered.items() if not _is_something_else(attrs)}
    found: dict[str, str] = {}
    for kind in ("", "_geostrophic"):
        for part in "uv":
            name = names.find(part, offered, stated) if part in stated else names.find(part + kind, currents)
            if name is not None:
                found[part] = name
        if found:
            break
    if not found:
        raise InvalidInput(
            "no_currents",
            f"Found no eastward and northward current among {names.listed(offered)}. "
            "Name them with the variables option, as u=NAME,v=NAME (a speed and a direction must be "
            "turned into those first).",
        )
    if len(found) == 2:
        if found["u"] == found["v"]:
            raise InvalidInput("bad_option", f"variables: {quoted(found['u'])} cannot be both u and v.")
        deviations = {part: names.find(part, offered, stated) for part in ("u_std", "v_std")}
        if all(deviations.values()) and ("u_std" in stated or names.plain(found["u"]) == "u"):
            found |= {part: name for part, name in deviations.items() if name}
    return found


def missing_component(held: str, where: str) -> InvalidInput:
    lacking = "v" if held == "u" else "u"
    return InvalidInput(
        "missing_component",
        f"{where} has no {COMPASS[lacking]} component to go with its {COMPASS[held]} one. "
        f"Add the file that holds it, or name it with the variables option, as {lacking}=NAME.",
    )


def units_of(
    found: Mapping[str, str], units: Mapping[str, str | None], stated: str | None
) -> tuple[dict[str, float], list[str]]:
    """What turns each component into m/s, and notes on what was read. `stated` is the `units` option."""
    first = next(iter(found))
    # A standard deviation is in the units of its quantity.
    own = {part: units[part] or (units[first] if part.endswith("std") else None) for part in found}
    scales = {part: _scale(name, own[part], stated) for part, name in found.items()}
    read = {part: name for part, name in found.items() if part in COMPASS}
    notes = []
    if any(names.plain(name) != part for part, name in read.items()):
        notes.append(f"Read {' and '.join(f'{quoted(name)} as {part}' for part, name in read.items())}.")
    if stated and not (own[first] and conversion(own[first] or "", "m/s")):
        notes.append(f"Took the currents to be in {quoted(stated)}, as the units option says.")
    if scales[first] != 1:
        notes.append(f"Converted the currents from {quoted(stated or own[first])} to m/s.")
    return scales, notes


def in_metres_per_second(arrays: Mapping[str, Values], scales: Mapping[str, float]) -> dict[str, Values]:
    if {"u", "v"} <= arrays.keys() and scales["u"] < 1:
        equal = arrays["u"][arrays["u"] == arrays["v"]]
        if (fills := equal[np.isin(np.abs(equal), _FILL_VALUES)]).size:
            raise InvalidInput(
                "impossible_speed",
                f"u and v are both {fills[0]:g} in {fills.size} place(s), which is a fill value and no "
                "current. Mark land and gaps as missing.",
            )
    return {part: values if scales[part] == 1 else values * scales[part] for part, values in arrays.items()}


def _scale(name: str, units: str | None, stated: str | None) -> float:
    own = conversion(units, "m/s") if units else None
    told = conversion(stated, "m/s") if stated else None
    if stated and not told:
        raise InvalidInput("bad_option", f"units: {quoted(stated)} is no speed, such as m/s, cm/s or knots.")
    if own and told and own != told:
        raise InvalidInput(
            "conflicting_units",
            f"{quoted(name)} is in {quoted(units)} by its own account, and the units option says "
            f"{quoted(stated)}. Leave the option out, or correct the data's units.",
        )
    if known := own or told:
        return known.scale
    fault = f"is in {quoted(units)}, which is no known speed" if units else "has no units"
    raise InvalidInput(
        "missing_units", f"{quoted(name)} {fault}. State them with the units option, such as m/s or cm/s."
    )


def _is_something_else(attributes: Attributes) -> bool:
    standard_name = str(attributes.get("standard_name", "")).lower()
    described = standard_name or str(attributes.get("long_name", "")).lower()
    if not standard_name and "current" in described and "anomal" not in described:
        return False
    return bool(_NOT_THE_CURRENT.search(described))

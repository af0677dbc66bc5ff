"""Which variable or column holds what a profile needs, and in which units."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array
from oceanahead.physics.seawater import ATMOSPHERE_DBAR, SALINITIES, TEMPERATURES
from oceanahead.read import axes, cf, names
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.measurements import SALT_FOR_A_DEGREE
from oceanahead.read.units import to_ours
from oceanahead.read.variables import Variable

VERTICALS = ("pressure", "depth")
MEASURED = (*VERTICALS, *TEMPERATURES, *SALINITIES, "sound_speed")
NAMEABLE = ("time", "lat", "lon", "cast", *MEASURED)

# Sea water in S/m has the figures that nearly fresh water has in mS/cm.
_SEA_IN_SIEMENS = (2.5, 7.0)
_DBAR_IN_A_METRE = 1.008

Offered = Mapping[str, Mapping[Any, Any]]


def find_measured(offered: Offered, options: ReadOptions) -> dict[str, str]:
    """Each quantity that is there, and the name of the variable that holds it."""
    stated = options.variables or {}
    names.check_roles(stated, NAMEABLE, "profiles")
    of_the_sea = {
        name: attrs for name, attrs in offered.items() if not _says(attrs, r"\bair\b|\bsea floor|specific conduct")
    }
    found: dict[str, str] = {}
    for family in (VERTICALS, TEMPERATURES, SALINITIES, ("sound_speed",)):
        chosen = [quantity for quantity in family if quantity in stated]
        for quantity in chosen or family:
            if name := names.find(quantity, offered if chosen else of_the_sea, stated):
                found.setdefault(_as_described(quantity, name, offered[name]), name)
    if "sound_speed" in stated and stated.keys().isdisjoint(TEMPERATURES + SALINITIES):
        return {quantity: name for quantity, name in found.items() if quantity in (*VERTICALS, "sound_speed")}
    return found


def shortfall(found: Mapping[str, str], label: str, listing: str) -> InvalidInput | None:
    """Why these quantities give no profile, if they do not."""
    needs = {
        "depth": VERTICALS,
        "temperature": (*TEMPERATURES, "sound_speed"),
        "salinity": (*SALINITIES, "sound_speed"),
    }
    return next(
        (lacks(need, label, listing) for need, any_of in needs.items() if found.keys().isdisjoint(any_of)), None
    )


def lacks(quantity: str, label: str, listing: str) -> InvalidInput:
    what, named = {
        "depth": ("no depth or pressure", "depth=NAME"),
        "temperature": ("no sound speed, nor temperature to compute it from", "sound_speed=NAME or temperature=NAME"),
        "salinity": ("no salinity or conductivity, without which temperature gives no sound speed", "salinity=NAME"),
    }[quantity]
    return InvalidInput(
        "missing_variable",
        f"{label} has {what}. If it has another name, give the option variables, as {named}. {listing}",
    )


def in_our_units(
    measured: Mapping[str, Any], units: Mapping[str, str | None], options: ReadOptions, findings: Findings
) -> dict[str, Float64Array]:
    """Conductivity is left out where there is salinity, so that its units cannot get a file refused."""
    given = [quantity for quantity, values in measured.items() if not np.isnan(values).all()]
    converted = dict(measured)
    if "conductivity" in given and "salinity" in given and not (measured["salinity"] > 0).any():
        del converted["salinity"]  # A column that was never filled in.
    elif "salinity" in given:
        converted.pop("conductivity", None)
    for quantity in given:
        if quantity in converted:
            converted[quantity] = to_ours(quantity, units.get(quantity), options.units, findings)(measured[quantity])
    if "conductivity" in converted and "conductivity" in given:
        least, most = _SEA_IN_SIEMENS
        findings.add(
            f"Conductivity stays under {most:g} mS/cm, so salinity comes out near 3: nearly fresh water. "
            "If this is the sea, the units are S/m, and sound speed is some 35 m/s too low.",
            least < np.nanmax(converted["conductivity"]) < most,
        )
    return converted


def in_our_terms(
    measured: Mapping[str, Float64Array], variables: Mapping[str, Variable], options: ReadOptions, findings: Findings
) -> dict[str, Float64Array]:
    """In our units, and with sea pressure for one that includes the air's. Depth is in metres already."""
    others = {quantity: values for quantity, values in measured.items() if quantity != "depth"}
    units = {quantity: cf.text(variables[quantity], "units") for quantity in others}
    ours = in_our_units(others, units, options, findings) | {name: measured[name] for name in measured.keys() - others}
    if "pressure" in ours and _includes_the_air(ours, variables["pressure"]):
        ours["pressure"] = ours["pressure"] - ATMOSPHERE_DBAR
        findings.add(f"The pressure includes the air's: took {ATMOSPHERE_DBAR} dbar off it.")
    elif "pressure" in ours and "depth" not in ours and _starts_at_one_atmosphere(ours["pressure"]):
        findings.add(
            "The least pressure is about the air's. It was taken as sea pressure: if it includes the air, these depths "
            "are 10 m too deep, so call it absolute_pressure."
        )
    if "depth" in ours:
        _check_counts_down(ours, variables["depth"])
    return ours


def _starts_at_one_atmosphere(pressure: Float64Array) -> bool:
    """A whole number of dbar is a bin's or a bottle's, and so is sea pressure."""
    least = np.fmin.reduce(pressure, axis=None, initial=np.inf)
    return bool(-0.5 < least - ATMOSPHERE_DBAR < 2.5 and least % 0.5)


def _check_counts_down(measured: Mapping[str, Float64Array], depth: Variable) -> None:
    """A bare `z` may be a height above the seabed. Then the sea has its light water underneath, as no sea has."""
    warmth = next((measured[name] for name in TEMPERATURES if name in measured), None)
    if not set(depth.description.split()) <= {"z", "m"} or "positive" in depth.attrs or warmth is None:
        return
    heaviness = measured.get("salinity", 0) - SALT_FOR_A_DEGREE * warmth
    z, heaviness = (values[np.isfinite(heaviness + measured["depth"])] for values in (measured["depth"], heaviness))
    if len(z) > 3 and np.ptp(z) and np.median(heaviness[z < z.mean()]) > np.median(heaviness[z > z.mean()]) + 0.3:
        raise InvalidInput(
            "bad_coordinate",
            "As a depth, z puts heavy water on top of light. If it is a height, convert it; if not, call it depth.",
        )


def _includes_the_air(measured: Mapping[str, Float64Array], pressure: Variable) -> bool:
    """By the depths beside it, or by what it is called. Many files use CF's `sea_water_pressure` loosely."""
    if "depth" in measured:
        top = np.fmin.reduce(np.abs(measured["depth"]), axis=None, initial=400)
        shallow = (measured["depth"] < top + 100) & np.isfinite(measured["pressure"])
        if shallow.any():
            excess = (measured["pressure"] - _DBAR_IN_A_METRE * measured["depth"])[shallow]
            return bool(abs(np.median(excess) - ATMOSPHERE_DBAR) < 1.5 and np.std(excess) < 1.5)
    # A sensor on deck reads no salt, and the air's pressure alone.
    salt = measured.get("conductivity", measured.get("salinity"))
    on_deck = measured["pressure"][salt < 0.1] if salt is not None and (salt > 5).any() else np.empty(0)
    was_on_deck = len(on_deck) > 1 and (np.abs(on_deck - ATMOSPHERE_DBAR) < 0.5).all()
    lowest = np.fmin.reduce(measured["pressure"], axis=None, where=measured["pressure"] > -90, initial=np.inf)
    return bool((was_on_deck or axes.is_called_absolute(pressure)) and lowest > ATMOSPHERE_DBAR - 1.5)


def _says(attributes: Mapping[Any, Any], pattern: str) -> bool:
    described = " ".join(str(attributes.get(name, ""))[:200] for name in ("standard_name", "long_name"))
    return bool(re.search(pattern, described.lower().replace("_", " ")))


def _as_described(quantity: str, name: str, attributes: Mapping[Any, Any]) -> str:
    """Models call potential temperature `temp`, and taking it as in situ is 1.5 m/s wrong at depth."""
    if quantity == "temperature":
        for kind in ("potential", "conservative"):
            if _says(attributes, kind) or names.find(f"{kind}_temperature", {name: {}}):
                return f"{kind}_temperature"
    in_grams = names.plain(str(attributes.get("units", ""))).startswith("g_kg") and not _says(attributes, "practical")
    return "absolute_salinity" if quantity == "salinity" and (in_grams or _says(attributes, "absolute")) else quantity

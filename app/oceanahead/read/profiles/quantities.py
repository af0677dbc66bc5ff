"""Which variable or column holds what a profile needs, and in which units."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.types import Float64Array
from oceanahead.physics.seawater import SALINITIES, TEMPERATURES
from oceanahead.read import names
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.series import Series
from oceanahead.read.units import Conversion, conversion

VERTICALS = ("pressure", "depth")
MEASURED = (*VERTICALS, *TEMPERATURES, *SALINITIES, "sound_speed")
NAMEABLE = ("time", "lat", "lon", "cast", *MEASURED)

_UNITS = {
    "depth": "m",
    "pressure": "dbar",
    "conductivity": "mS/cm",
    "sound_speed": "m/s",
    **dict.fromkeys(TEMPERATURES, "degC"),
}
# What instruments write and a units library misreads: to one, C is a coulomb and db a decibarn.
_SPELLINGS = {
    "degC": {
        r"(deg(ree)?s?_?|o|º)?(c|cel[sc]ius|centigrade)|deg(ree)?s?|its_?90|ipts_?68": Conversion(),
        r"(deg(ree)?s?_?|o|º)?(f|fahrenheit)": Conversion(5 / 9, -160 / 9),
        r"(deg(ree)?s?_?)?(k|kelvin)": Conversion(1, -273.15),
    },
    "dbar": {r"db|d(eci)?bars?": Conversion()},
    "m": {r"m|met(er|re)s?": Conversion(), r"ft|feet": Conversion(0.3048)},
    "m/s": {r"m_?(s|sec|ps|s_1)|met(er|re)s?_(per_)?sec(ond)?": Conversion()},
    "mS/cm": {
        r"(s|mhos?|siemens)_(per_)?(m|meter|metre)(_1)?": Conversion(10),
        r"(ms|mmhos?|millisiemens)_(per_)?(cm|centimeter)(_1)?": Conversion(),
        r"([uµμ]?s|microsiemens)_(per_)?(cm|centimeter)(_1)?": Conversion(1e-3),
    },
}
_SALINITY_UNITS = r"psu|ppt|pss(_?78)?|g_kg(_1)?"

Offered = Mapping[str, Mapping[Any, Any]]


def find_measured(offered: Offered, options: ReadOptions) -> dict[str, str]:
    """Each quantity that is there, and the name of the variable that holds it."""
    stated = options.variables or {}
    if unknown := stated.keys() - {*NAMEABLE}:
        raise InvalidInput(
            "bad_option", f"variables: profiles have no {quoted(min(unknown))}. Name any of {', '.join(NAMEABLE)}."
        )
    of_the_sea = {name: attrs for name, attrs in offered.items() if not _says(attrs, r"\bair\b|\bsea floor")}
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


def known_units(quantity: str, units: str) -> bool:
    """Whether `units` is a usual spelling for the quantity: enough to split `depth_ft` in two."""
    spellings = _SPELLINGS[_UNITS[quantity]] if quantity in _UNITS else [_SALINITY_UNITS]
    return any(re.fullmatch(spelling, units) for spelling in spellings)


def in_our_units(
    measured: Mapping[str, Any], units: Mapping[str, str | None], series: Series
) -> dict[str, Float64Array]:
    """Conductivity is left out where there is salinity, so that its units cannot get a file refused."""
    given = {quantity for quantity, values in measured.items() if not np.isnan(values).all()}
    return {
        quantity: _converted(quantity, values, units.get(quantity), series) if quantity in given else values
        for quantity, values in measured.items()
        if quantity != "conductivity" or "salinity" not in given
    }


def _converted(quantity: str, values: Float64Array, units: str | None, series: Series) -> Float64Array:
    """Only conductivity has no default: the others' wrong units give impossible values, or are rare."""
    units = (units or "").rpartition(",")[2].strip()  # Sea-Bird writes `ITS-90, deg C`.
    if quantity not in _UNITS:
        return values * 1000 if names.plain(units) in ("kg_kg", "kg_kg_1", "g_g", "msu") else values
    own = _conversion(units, _UNITS[quantity])
    told = [(word, how) for word in _stated_units(series.options) if (how := _conversion(word, _UNITS[quantity]))]
    label = quantity.replace("_", " ")
    if own is None and told:
        units, own = told[0]
    elif own and told and told[0][1] != own:
        series.findings.add(f"Kept the data's own units of {label}, {quoted(units)}, over the option units.")
    if own is None:
        if quantity != "conductivity" and units.lower() in ("", "1", "none", "n/a", "unknown"):
            return values
        cause = f"has units {quoted(units)}, which are not known" if units else "has no units"
        raise InvalidInput(
            "unknown_units", f"The {label} {cause}. State them with the option units, such as {_UNITS[quantity]}."
        )
    if own == Conversion():
        return values
    series.findings.add(f"Converted {label} from {quoted(units)} to {_UNITS[quantity]}.")
    return np.asarray(values.clip(-1e30, 1e30) * own.scale + own.offset)


def _stated_units(options: ReadOptions) -> list[str]:
    """The option lists units in any order, as in `ft,degF`: each belongs to the quantity that it fits."""
    words = [word.strip() for word in options.units.split(",")[:10]] if options.units else []
    for word in words:
        if not (known_units("salinity", names.plain(word)) or any(_conversion(word, ours) for ours in _SPELLINGS)):
            raise InvalidInput(
                "bad_option",
                f"units: {quoted(word)} is no unit of depth, pressure, temperature, conductivity or speed.",
            )
    return words


def _conversion(units: str, ours: str) -> Conversion | None:
    spelt = names.plain(units)
    for kind, spellings in _SPELLINGS.items():
        for spelling, how in spellings.items():
            if re.fullmatch(spelling, spelt):
                return how if kind == ours else None
    return conversion(units, ours) if spelt else None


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

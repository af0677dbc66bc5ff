"""Units as files spell them, and the one rule for how a file's units meet the `units` option."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array
from oceanahead.read.names import plain


class Conversion(NamedTuple):
    """wanted = stated * scale + offset"""

    scale: float = 1.0
    offset: float = 0.0

    def __call__(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self == Conversion() else np.asarray(values.clip(-1e30, 1e30) * self.scale + self.offset)


FLOWS = ("u", "v", "u_std", "v_std", "speed", "u10", "v10", "wind_speed")
OURS = {
    **dict.fromkeys((*FLOWS, "sound_speed"), "m/s"),
    **dict.fromkeys(("depth", "seabed", "relief"), "m"),
    **dict.fromkeys(("temperature", "potential_temperature", "conservative_temperature"), "degC"),
    "pressure": "dbar",
    "conductivity": "mS/cm",
}
# For the other quantities, wrong units give impossible values, or are rare: ours are their default.
_NO_DEFAULT = (*FLOWS, "conductivity")
_UNSTATED = ("", "1", "none", "n/a", "unknown")

_PER_SECOND = r"_?(ps|(per_)?s(ec(ond)?s?)?(_?1)?)"
# pint takes most of a second to load, and misreads some of these: to it, C is a coulomb and ms-1 per millisecond.
_SPELLINGS = {
    "m/s": {
        rf"(m|met(er|re)s?+){_PER_SECOND}": Conversion(),
        rf"(cm|centimet(er|re)s?+){_PER_SECOND}": Conversion(0.01),
        rf"(mm|millimet(er|re)s?+){_PER_SECOND}": Conversion(0.001),
        rf"(ft|feet){_PER_SECOND}": Conversion(0.3048),
        r"knots?|kts?|kn": Conversion(1852 / 3600),
        r"km_?(p|per_)?hr?(_1)?": Conversion(1 / 3.6),
        r"mph": Conversion(0.44704),
    },
    "m": {
        r"m|met(er|re)s?": Conversion(),
        r"cm": Conversion(0.01),
        r"ft|feet": Conversion(0.3048),
        "fathoms?": Conversion(1.8288),
    },
    "degC": {
        r"(deg(ree)?s?_?|o)?(c|cel[sc]ius|centigrade)|deg(ree)?s?|its_?90|ipts_?68": Conversion(),
        r"(deg(ree)?s?_?|o)?(f|fahrenheit)": Conversion(5 / 9, -160 / 9),
        r"(deg(ree)?s?_?)?(k|kelvin)": Conversion(1, -273.15),
    },
    "dbar": {
        r"db|d(eci)?bars?[ag]?": Conversion(),
        r"psi[ag]?": Conversion(0.689475729317),
        r"bars?[ag]?": Conversion(10),
        r"kpa": Conversion(0.1),
    },
    "mS/cm": {
        r"(s|mhos?|siemens)_(per_)?(m|meter|metre)(_1)?": Conversion(10),
        r"(ms|mmhos?|millisiemens)_(per_)?(cm|centimeter)(_1)?": Conversion(),
        r"([uμ]s|microsiemens)_(per_)?(cm|centimeter)(_1)?": Conversion(1e-3),
    },
}
_SALINITY = r"psu|ppt|pss(_?78)?|g_kg(_1)?"
_DEGREES = r"(decimal_|dec_|dd_|positive_)?(deg(ree)?s?+_?)?"
# pint evaluates arithmetic, so it sees only words with small powers, after one plain factor at most.
_HARMLESS = re.compile(r"(\d{1,4}(\.\d{1,4})? )?([^\W\d]|°)+((\^|\*\*)?-?\d)?([ /.*]+[^\W\d]+((\^|\*\*)?-?\d)?){0,3}")
_QUALIFIER = re.compile(r"(?i)^.*\) ?\[|,? ?\b(abs|absolute|gauge|positive (up|down))\b,?")
_CAPITAL_IN_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])")


def to_ours(quantity: str, units: str | None, option: str | None, findings: Findings, label: str = "") -> Conversion:
    """What turns a quantity from its `units` into ours. The `units` option fills in, and may not contradict."""
    label = label or f"the {quantity.replace('_', ' ')}"
    units = _QUALIFIER.sub("", units or "").rpartition(",")[2].strip()  # Sea-Bird writes `ITS-90, deg C`.
    if quantity not in OURS:
        return Conversion(1000 if plain(units) in ("kg_kg", "kg_kg_1", "g_g", "msu") else 1)
    if " and " in units:  # As `Table.units_column` lists them.
        raise InvalidInput("conflicting_units", "The table mixes units. Convert all its rows to one.")
    ours = OURS[quantity]
    own = conversion(units, ours)
    told = next((word for word in _listed(option) if conversion(word, ours)), None)
    if told and own is None:
        findings.add(f"Took {label} to be in {quoted(told)}, as the units option says.")
        units, own = told, conversion(told, ours)
    elif told and own and not np.allclose(own, conversion(told, ours) or ()):
        raise InvalidInput(
            "conflicting_units",
            f"The data give {label} in {quoted(units)}, and the units option says {quoted(told)}. "
            "Leave the option out, or correct the data's units.",
        )
    if own is None and (quantity in _NO_DEFAULT or units.lower() not in _UNSTATED):
        fault = f"in {quoted(units)}, which is not known" if units else "with no units"
        raise InvalidInput(
            "missing_units" if quantity in FLOWS else "unknown_units",
            f"The data give {label} {fault}. State them with the units option, such as {ours}.",
        )
    findings.add(f"Converted {label} from {quoted(units)} to {ours}.", own not in (None, Conversion()))
    return own or Conversion()


@lru_cache(maxsize=256)
def conversion(stated: str, wanted: str) -> Conversion | None:
    """How to turn `stated` units into `wanted` ones; None if they are unknown or of another kind."""
    stated = unicodedata.normalize("NFKC", stated.strip()[:60]).replace("·", " ").replace("−", "-")
    if stated == wanted:
        return Conversion()
    if wanted in _SPELLINGS and (usual := usual_spelling(stated)):
        return usual[1] if usual[0] == wanted else None
    spellings = (stated, stated.lower().replace("_", " "))
    return next(filter(None, (_by_pint(text, wanted) for text in spellings if _HARMLESS.fullmatch(text))), None)


@lru_cache(maxsize=256)
def usual_spelling(units: str) -> tuple[str, Conversion] | None:
    """Our units for what these measure, and the conversion, if they are known without pint."""
    for ours, spellings in _SPELLINGS.items():
        for spelling, how in spellings.items():
            if re.fullmatch(spelling, plain(units)):
                return ours, how
    return None


def are_usual_for(quantity: str, units: str) -> bool:
    """Enough to split a header such as `depth_ft` in two."""
    if quantity in ("lat", "lon"):
        return bool(re.fullmatch(f"{_DEGREES}([nsew]|north|south|east|west)?", units))
    if quantity.endswith(("direction", "declination")):
        return bool(re.fullmatch(_DEGREES, units))
    if quantity.endswith("salinity"):
        return bool(re.fullmatch(_SALINITY, units))
    usual = usual_spelling(units)
    return usual is not None and usual[0] == OURS.get(quantity.removesuffix("_geostrophic"))


def north_or_east(degrees: Float64Array, units: str | None) -> Float64Array:
    """Degrees, negative where the units count south or west: `degs` is a plural, and `degS` is not."""
    spelt = plain(_CAPITAL_IN_WORD.sub(" ", units or ""))
    degrees = np.degrees(degrees) if spelt.startswith("rad") else degrees
    return -np.abs(degrees) if re.fullmatch(f"{_DEGREES}(s|w|south|west)", spelt) else degrees


def _listed(option: str | None) -> list[str]:
    """The option lists units in any order, as in `ft,degF`: each belongs to the quantities that it fits."""
    words = [word.strip() for word in option.split(",")[:10]] if option else []
    for word in words:
        if not (are_usual_for("salinity", plain(word)) or any(conversion(word, ours) for ours in _SPELLINGS)):
            raise InvalidInput(
                "bad_option",
                f"units: {quoted(word)} is no unit of speed, depth, pressure, temperature or conductivity.",
            )
    return words


def _by_pint(stated: str, wanted: str) -> Conversion | None:
    from cf_xarray.units import units as registry

    number, _, rest = stated.partition(" ")
    factor, stated = (float(number), rest) if number[0].isdigit() else (1.0, stated)
    try:
        zero, one = (float(registry.Quantity(value, stated).m_as(wanted)) for value in (0.0, factor))
    except Exception:  # pint raises half a dozen unrelated types for text that it cannot parse.
        return None
    return Conversion(round(one - zero, 12), zero)

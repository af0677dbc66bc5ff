"""Units as files spell them."""

import re
from functools import lru_cache
from typing import NamedTuple


class Conversion(NamedTuple):
    """wanted = stated * scale + offset"""

    scale: float = 1.0
    offset: float = 0.0


# Nearly every file uses these, and pint takes most of a second to load.
_USUAL = {
    "m/s": {"m/s": 1.0, "m s-1": 1.0, "cm/s": 0.01, "cm s-1": 0.01},
    "m": dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
}
# pint evaluates arithmetic, so it sees only words with small powers, after one plain factor at most.
_HARMLESS = re.compile(r"(\d{1,4}(\.\d{1,4})? )?([^\W\d]|°)+((\^|\*\*)?-?\d)?([ /.*]+[^\W\d]+((\^|\*\*)?-?\d)?){0,3}")
_PER_SECOND = re.compile(r"^([cm]?m)(?:\.?s\^?-1|ps|_s|_s-1|_per_s)$")


@lru_cache(maxsize=256)
def conversion(stated: str, wanted: str) -> Conversion | None:
    """How to turn `stated` units into `wanted` ones; None if they are unknown or of another kind."""
    stated = stated.strip()[:60].replace("⁻¹", "-1").replace("·", " ").replace("−", "-")
    # To a units library `ms-1` is "per millisecond" and `M/S` is "molar per siemens".
    spellings = (stated, _PER_SECOND.sub(r"\1/s", stated.lower()), stated.lower().replace("_", " "))
    usual = _USUAL.get(wanted, {wanted: 1.0})
    for spelling in usual.keys() & spellings:
        return Conversion(usual[spelling])
    return next(filter(None, (_by_pint(text, wanted) for text in spellings if _HARMLESS.fullmatch(text))), None)


def _by_pint(stated: str, wanted: str) -> Conversion | None:
    from cf_xarray.units import units as registry

    number, _, rest = stated.partition(" ")
    factor, stated = (float(number), rest) if number[0].isdigit() else (1.0, stated)
    try:
        zero, one = (float(registry.Quantity(value, stated).m_as(wanted)) for value in (0.0, factor))
    except Exception:  # pint raises half a dozen unrelated types for text that it cannot parse.
        return None
    return Conversion(round(one - zero, 12), zero)

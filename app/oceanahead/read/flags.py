"""Quality flags and land masks: which belong to a variable, and which of their values condemn it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import Mask
from oceanahead.read import cf
from oceanahead.read.names import ALL_KNOWN, plain
from oceanahead.read.variables import Contents, Variable

BY_FLAGS, ON_LAND = "by their quality flags", "on land by the file's own mask"

# Where no meanings are stated. All schemes agree on 3, 4 and 9. 8 is bad in Ocean Data View's and estimated in
# Argo's, which is good enough for a time or a position.
_BAD, _BAD_FIX = (3, 4, 8, 9), (3, 4, 9)
_GOOD_IN_ARGO = (1, 2)
_BAD_BY_SCHEME = {"_flag_w": (3, 4, 5, 9), "_wodflag": tuple(range(1, 10))}
_MEANS_BAD = re.compile(
    "bad|fail|suspect|question|doubt|erroneous|invalid|reject|missing|outlier|range_out|inversion|gradient|anomaly"
)
_SUFFIXES = (
    *("qc", "flag", "flags", "qc_flag", "flag_w", "flag_i", "qf", "quality", "quality_flag", "quality_code"),
    *("quality_control", "qc_agg", "qartod_results", "wodflag", "qcflag", "qc_code", "qual", "qflag", "q"),
    *("qartod", "qartod_flag", "qc_primary", "qc_primary_flag"),
)
_NAMED_AFTER = [
    re.compile(r"qartod_(.+)_primary_flag"),
    re.compile(f"(.+?)_(?:{'|'.join(_SUFFIXES)})"),
    re.compile(r"(?:qc_?flag|qc|q|qf|flag)_(.+)"),
]
_RUN_TOGETHER = re.compile(r"(.+?)(?:qcflag|flag|qc|qf)")
OF_EVERYTHING = (
    *("qcflag", "qc", "qc_flag", "flag", "quality", "quality_flag", "qc_primary_flag", "primary_flag_for_qartod"),
    *("prim", "flags", "qc_flags", "qc_code", "quality_code", "data_quality", "qartod", "qartod_flag"),
)
_WHOLE_CURRENT, _PARTS_OF_CURRENT = ("current", "currents", "velocity", "vel", "uv"), {"u", "v", "speed", "direction"}
_LAND_CODE = re.compile(r"\b(\d) ?[=:] ?land|\bland ?= ?(\d)\b(?! ?[=:])")
_LAND: dict[str, tuple[float, ...]] = {"land_binary_mask": (1,), "sea_binary_mask": (0,)}


class Flag(NamedTuple):
    variable: Variable
    codes: tuple[float, ...]
    reason: str = BY_FLAGS
    codes_are_good: bool = False

    def condemns(self, part: Variable) -> Mask:
        """Where a part of the flag's variable condemns the value."""
        return np.isin(codes_of(part), self.codes, invert=self.codes_are_good)


def of_value(contents: Contents, name: str, argo: bool = False) -> list[Flag]:
    """A measured variable's own flags. By Argo's rule, only 1 and 2 are good."""
    own = belonging_to(contents, name)
    return [Flag(flag, _GOOD_IN_ARGO, codes_are_good=True) if argo else _flag(flag, _BAD) for flag in own]


def of_fix(contents: Contents, names: Iterable[str]) -> list[Flag]:
    """The flags of a time or a position."""
    return [_flag(flag, _BAD_FIX) for name in dict.fromkeys(names) for flag in belonging_to(contents, name)]


def of_everything(contents: Contents) -> list[Flag]:
    """Flags of whole rows or cells, and land masks."""
    found = [_flag(flag, _BAD) for name in OF_EVERYTHING if (flag := contents.by_plain_name.get(name))]
    return found + [Flag(mask, land, ON_LAND) for mask in contents.variables.values() if (land := land_codes(mask))]


def belonging_to(contents: Contents, name: str) -> list[Variable]:
    """The flags that are named after a variable, and those that it lists."""
    named = [flag for flag in contents.variables.values() if _is_named_after(flag.name, name, contents)]
    owner = contents.variables.get(name)
    ancillary = cf.text(owner, "ancillary_variables").replace(",", " ").split() if owner else []
    listed = [contents.variables[other] for other in ancillary if other in contents.variables]
    found = [*named, *(flag for flag in listed if _bad_by_meaning(flag) or is_flag(flag.name))]
    return [*dict.fromkeys(found)]


def _is_named_after(flag: str, name: str, contents: Contents) -> bool:
    """`temp_qc` also belongs to `temperature`, unless there is a `temp`."""
    owner = owner_of(flag)
    if owner is None or owner == plain(name) or owner in contents.by_plain_name:
        return owner == plain(name)
    quantities = _PARTS_OF_CURRENT if owner in _WHOLE_CURRENT else ALL_KNOWN.get(owner, set())
    return not quantities.isdisjoint(ALL_KNOWN.get(plain(name), ()))


@lru_cache(maxsize=4096)
def owner_of(flag: str) -> str | None:
    """The plain name that a flag is named after: `temp` for `TEMP_QC`. None if it is no flag's name."""
    name = plain(flag)
    if match := next(filter(None, (pattern.fullmatch(name) for pattern in _NAMED_AFTER)), None):
        return match[1]
    match = _RUN_TOGETHER.fullmatch(name)
    return match[1] if match and match[1] in ALL_KNOWN else None


def is_flag(name: str) -> bool:
    return plain(name) in OF_EVERYTHING or owner_of(name) is not None


def land_codes(mask: Variable) -> tuple[float, ...]:
    """By its standard name, its meanings, ROMS's `option_0`, or a description such as `1 = sea, 0 = land`."""
    if land := _LAND.get(cf.text(mask, "standard_name")):
        return land
    if "mask" not in mask.description:
        return ()
    meanings = _meanings(mask) or {code: cf.text(mask, f"option_{code}") for code in (0, 1)}
    if stated := _LAND_CODE.search(f"{cf.text(mask, 'long_name')} {cf.text(mask, 'comment')}".lower()):
        meanings = {float(stated[1] or stated[2]): "land"} | {code: word for code, word in meanings.items() if word}
    return tuple(code for code, meaning in meanings.items() if meaning == "land")


def codes_of(flag: Variable) -> NDArray[Any]:
    """Argo's flags are characters, and a table's may be words."""
    if flag.dtype.kind in "fiub":
        return cf.numbers(flag, np.float32)
    texts = cf.stored(flag)
    if texts.dtype == "S1":
        return texts.view(np.uint8).astype(np.int16) - ord("0")
    distinct, back = np.unique(texts.astype(str), return_inverse=True)
    return np.array([_code(text.strip().lower()) for text in distinct.tolist()])[back].reshape(texts.shape)


def _code(text: str) -> float:
    if number := re.fullmatch(r"(\d{1,3})(?:[.,]0*)?", text):
        return int(number[1])
    return 4 if _MEANS_BAD.search(text) else 1 if text in ("good", "pass", "ok") else np.nan


def _flag(variable: Variable, usual: tuple[int, ...]) -> Flag:
    if bad := _bad_by_meaning(variable):
        return Flag(variable, bad)
    if "flag_masks" in variable.attrs:  # Bits, which the usual codes say nothing of.
        return Flag(variable, ())
    schemes = (codes for suffix, codes in _BAD_BY_SCHEME.items() if plain(variable.name).endswith(suffix))
    return Flag(variable, next(schemes, usual))


def _bad_by_meaning(flag: Variable) -> tuple[float, ...]:
    return tuple(code for code, meaning in _meanings(flag).items() if _MEANS_BAD.search(meaning))


def _meanings(flag: Variable) -> dict[float, str]:
    """Empty if the flag does not explain itself."""
    stated = np.ravel(flag.attrs.get("flag_values", ()))
    codes = stated.tolist() if stated.dtype.kind in "iuf" else re.findall(r"\d+", " ".join(map(str, stated)))
    meanings = cf.text(flag, "flag_meanings").lower().replace(",", " ").split()
    return dict(zip(map(float, codes), meanings, strict=True)) if len(codes) == len(meanings) else {}

"""Quality flags and land masks: which belong to a variable, and which of their values condemn it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import Mask
from oceanahead.read import cf, remarks
from oceanahead.read.names import ALL_KNOWN, plain
from oceanahead.read.variables import Contents, Variable

BY_FLAGS, ON_LAND = "by their quality flags", "on land by the file's own mask"

BAD = 4
# Where no meanings are stated. All schemes agree on 3, 4 and 9. 8 is bad in Ocean Data View's and estimated in
# Argo's, which is good enough for a time or a position.
_BAD, _BAD_FIX = (3, 4, 8, 9), (3, 4, 9)
_GOOD_IN_ARGO = (1, 2)
_BAD_BY_NAME = {
    re.compile("flag_w|woce"): (3, 4, 5, 9),
    re.compile("wod"): tuple(range(1, 10)),
    re.compile("bad$"): (1,),
    re.compile("(good|valid)$"): (0,),
}
_MEANS_BAD = re.compile(
    r"bad|fail|suspect|question|doubt|erro[rn]|invalid|reject|missing|outlier|inversion|gradient|anomaly|poor|worst"
    r"|unusable|stuck|\b(spikes?|out|no data|not good)\b|^[bx*]$"
)
_MEANS_NO_FAULT = re.compile(r"^not? (?!good|data|pass)|(?<!not )\bpass")
# A flag's name is its owner's, with one of these words and any fillers.
_FLAG_WORD = re.compile(
    r"\b(flag [wi]|(qc|q|wod|wodprofile|iquod)?flags?|q[cfav]|q$|^q|qual(ity)?|qartod|prim|(is )?(bad|good|valid)$)\b"
)
_FILLER = re.compile(r"\b(primary|summary|agg|results|code|control|data|woce|seadatanet|gross range|spike|test|for)\b")
_CODE_OF_WORD = {"false": 0, "true": 1, "good": 1, "pass": 1, "ok": 1}
_RUN_TOGETHER = re.compile(r"(.+?)(?:qcflag|flag|qc|qf)")
_WHOLE_CURRENT, _PARTS_OF_CURRENT = ("current", "currents", "velocity", "vel", "uv"), {"u", "v", "speed", "direction"}
# As in `0 = good, 1 = bad` and `1 for land`, or `land: 0`.
_CODE_FIRST = re.compile(r"(?<![\w.])(\d\d?) ?(?:[=:]|for|on|over) ?([a-z][a-z_ ]*)")
_CODE_LAST = re.compile(r"([a-z]+) ?[=:] ?(\d\d?)\b")
_LEGENDS = ("long_name", "comment", "description", "conventions")
_LAND: dict[str, tuple[float, ...]] = {"land_binary_mask": (1,), "sea_binary_mask": (0,)}


class Flag(NamedTuple):
    variable: Variable
    codes: tuple[float, ...]
    reason: str = BY_FLAGS
    codes_are_good: bool = False
    are_bits: bool = False

    def condemns(self, part: Variable) -> Mask:
        """Where a part of the flag's variable condemns the value."""
        if self.are_bits:
            bits = np.nan_to_num(codes_of(part)).clip(-(2**62), 2**62).astype(np.int64)
            return np.asarray(bits & np.bitwise_or.reduce(np.array(self.codes, np.int64)) != 0)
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
    found = [_flag(flag, _BAD) for name, flag in contents.variables.items() if is_of_everything(name)]
    return found + [Flag(mask, land, ON_LAND) for mask in contents.variables.values() if (land := land_codes(mask))]


def belonging_to(contents: Contents, name: str) -> list[Variable]:
    """The flags that are named after a variable, and those that it lists."""
    named = [flag for flag in contents.variables.values() if _is_named_after(flag.name, name, contents)]
    owner = contents.variables.get(name)
    ancillary = cf.text(owner, "ancillary_variables").replace(",", " ").split() if owner else []
    listed = [contents.variables[other] for other in ancillary if other in contents.variables]
    named += [flag for flag in listed if _bad_by_meaning(flag) or is_flag(flag.name) or "flag" in flag.description]
    return [*dict.fromkeys(named)]


def _is_named_after(flag: str, name: str, contents: Contents) -> bool:
    """`temp_qc` and `t_qc` also belong to `temperature`, unless there is a `temp` or a `t`."""
    owner = owner_of(flag)
    if not owner or owner == plain(name) or owner in contents.by_plain_name:
        return owner == plain(name)
    quantities = _PARTS_OF_CURRENT if owner in _WHOLE_CURRENT else ALL_KNOWN.get(owner, set())
    return owner == plain(name)[:1] or not quantities.isdisjoint(ALL_KNOWN.get(plain(name), ()))


@lru_cache(maxsize=4096)
def owner_of(flag: str) -> str | None:
    """The plain name that a flag is named after: `temp` for `TEMP_QC`, empty for `qc`. None if it is no flag."""
    name = plain(flag)
    rest, is_named_so = _FLAG_WORD.subn(" ", name.replace("_", " "))
    if is_named_so and name != "q":
        return plain(_FILLER.sub(" ", rest))
    match = _RUN_TOGETHER.fullmatch(name)
    return match[1] if match and match[1] in ALL_KNOWN else None


def is_flag(name: str) -> bool:
    return owner_of(name) is not None


def is_of_everything(name: str) -> bool:
    return owner_of(name) == ""


def land_codes(mask: Variable) -> tuple[float, ...]:
    """By its standard name, its meanings, or ROMS's `option_0`."""
    if land := _LAND.get(cf.text(mask, "standard_name")):
        return land
    if "mask" not in mask.description and "flag_meanings" not in mask.attrs:
        return ()
    meanings = _meanings(mask) or {code: cf.text(mask, f"option_{code}") for code in (0, 1)}
    return tuple(code for code, meaning in meanings.items() if re.match(r"land\b(?! (sea|mask))", meaning))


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
    if number := re.fullmatch(r"(?:b')?(\d{1,3})(?:[.,]0*|')?", text):
        return int(number[1])
    return BAD if _means_bad(text.replace("_", " ")) else _CODE_OF_WORD.get(text, np.nan)


def _flag(variable: Variable, usual: tuple[int, ...]) -> Flag:
    bad = _bad_by_meaning(variable)
    if "flag_masks" in variable.attrs and "flag_values" not in variable.attrs:
        return Flag(variable, bad, are_bits=True)
    if by_name := [codes for name, codes in _BAD_BY_NAME.items() if name.search(plain(variable.name))]:
        return Flag(variable, bad + by_name[0])
    usual += tuple(code + ord("0") for code in usual)  # SeaDataNet stores the digits' characters.
    explained = _meanings(variable) if bad else {}
    return Flag(variable, (*bad, *(code for code in usual if code not in explained)))


def _bad_by_meaning(flag: Variable) -> tuple[float, ...]:
    return tuple(code for code, meaning in _meanings(flag).items() if _means_bad(meaning))


def _means_bad(words: str) -> bool:
    return bool(_MEANS_BAD.search(words)) and not _MEANS_NO_FAULT.search(words)


def _meanings(flag: Variable) -> dict[float, str]:
    """From CF's attributes, or else from a legend in words. Empty if the flag does not explain itself."""
    stated = np.ravel(flag.attrs.get("flag_values", flag.attrs.get("flag_masks", ())))
    codes = stated.tolist() if stated.dtype.kind in "iuf" else re.findall(r"\d+", " ".join(map(str, stated)))
    listed = cf.text(flag, "flag_meanings")
    for meanings in (listed.replace(",", " ").split(), listed.split(",")):
        if codes and len(codes) == len(meanings):
            return dict(zip(map(float, codes), map(remarks.words, meanings), strict=True))
    legend = "; ".join(cf.text(flag, name)[:500] for name in _LEGENDS).lower()
    pairs = _CODE_FIRST.findall(legend) or [pair[::-1] for pair in _CODE_LAST.findall(legend)]
    return {float(code): remarks.words(meaning) for code, meaning in pairs}

"""Quality flags and land masks that come with a current."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from oceanahead.ocean.types import Mask
from oceanahead.read import cf
from oceanahead.read.flags import bad_by_meaning
from oceanahead.read.names import plain

_FLAG_SUFFIXES = ("qc", "quality_control", "quality_flag", "qc_flag", "qc_agg")
_OVERALL_FLAGS = ("qcflag", "qc", "qc_flag", "quality_flag", "qc_primary_flag", "primary_flag_for_qartod", "prim")
# Argo, OceanSITES, SeaDataNet and QARTOD agree on these three.
USUAL_BAD = (3.0, 4.0, 9.0)
_LAND = {"land_binary_mask": (1.0,), "sea_binary_mask": (0.0,)}


class Flags(NamedTuple):
    variable: xr.Variable
    bad_values: tuple[float, ...]
    reason: str

    def bad(self, part: xr.Variable) -> Mask:
        """Where a part of the variable condemns the current."""
        if part.dtype.kind in "SUO":
            return np.isin(cf.stored(part).astype("S"), [b"%d" % value for value in self.bad_values])
        return np.isin(cf.numbers(part, np.float32), self.bad_values)


def flags_of(currents: list[str], variables: Mapping[Any, xr.Variable]) -> list[Flags]:
    """The flags of these variables, among `variables` that share their dimensions."""
    linked = " ".join(cf.text(variables[name], "ancillary_variables") for name in currents)
    ancillary = set(linked.replace(",", " ").split())
    found = []
    for name, variable in variables.items():
        if land := _LAND.get(cf.text(variable, "standard_name")):
            found.append(Flags(variable, land, "on land by the file's own mask"))
        elif name in ancillary or is_flag_of(currents, name):
            bad = bad_by_meaning(variable.attrs)
            if (
                bad is None
                and "flag_masks" not in variable.attrs
                and re.search("qc|quality_(control|flag)", plain(name))
            ):
                bad = USUAL_BAD
            if bad:
                found.append(Flags(variable, bad, "flagged as bad"))
    return found


def is_flag_of(currents: list[str], name: str) -> bool:
    """Whether a variable or column is named as the quality flag of these."""
    owners = [plain(name).removesuffix(f"_{suffix}") for suffix in _FLAG_SUFFIXES if plain(name).endswith(f"_{suffix}")]
    return plain(name) in _OVERALL_FLAGS or any(plain(current) in owners for current in currents)

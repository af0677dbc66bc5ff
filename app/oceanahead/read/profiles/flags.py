"""Quality flags, in Argo's, QARTOD's and WOCE's schemes."""

from collections.abc import Iterable, Mapping

import numpy as np

from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Float64Array, Mask
from oceanahead.read.names import plain
from oceanahead.read.profiles.quantities import VERTICALS

# With no meanings stated. All schemes agree on 3, 4 and 9; 8 is bad in Ocean Data View's, and estimated in Argo's.
BAD, BAD_FIX = (3, 4, 8, 9), (3, 4, 9)
GOOD_IN_ARGO, CONDEMNED = (1, 2), (3, 4)
ADJUSTED = "Used adjusted values in the profiles that have them."
_NAMES = (
    *("{}_qc", "{}_flag", "{}_qc_flag", "{}_flag_w", "{}_qf", "{}_quality_flag", "{}_quality_control"),
    *("qc_{}", "q_{}", "flag_{}", "qartod_{}_primary_flag", "{}_qc_agg", "{}_qartod_results", "{}_wodflag"),
)


def named_after(name: str, offered: Iterable[str]) -> list[str]:
    """Those of `offered` whose names say that they flag `name`."""
    wanted = {pattern.format(plain(name)) for pattern in _NAMES}
    return [other for other in offered if plain(other) in wanted]


def apply(measured: Mapping[str, Float64Array], bad: Mapping[str, Mask], findings: Findings) -> dict[str, Float64Array]:
    """A bad value takes with it whatever else of that sample may have been derived from it."""
    kept = dict(measured)
    for vertical in (True, False):
        family = [name for name in measured if (name in VERTICALS) == vertical]
        if flagged := [bad[name] & np.isfinite(measured[name]) for name in family if name in bad]:
            dropped = np.any(np.broadcast_arrays(*flagged), axis=0)
            findings.add("Dropped {n} sample(s) by their quality flags.", dropped.sum())
            kept |= {name: np.where(dropped, np.nan, measured[name]) for name in family}
    return kept

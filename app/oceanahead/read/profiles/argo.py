"""What is particular to Argo: its strict flags, its adjusted values and a cycle's extra profiles."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.read import blocks, cf, flags
from oceanahead.read.variables import Contents, Variable

_CONDEMNED = (3, 4)


def is_argo(contents: Contents) -> bool:
    """Other programmes borrow `JULD` and `_QC`, so it takes Argo's own name or its bookkeeping."""
    said = " ".join(str(contents.attribute(name)) for name in ("conventions", "title", "source"))
    has_cycles = contents.named("platform_number") and contents.named("cycle_number")
    has_modes = contents.named("juld") and contents.named("data_mode")
    has_adjusted = contents.named("temp_adjusted_qc", "psal_adjusted_qc")
    return bool(re.search(r"(?i)\bargo\b", said) or has_cycles or has_modes or has_adjusted)


def is_adjusted(contents: Contents, name: str, adjusted: Float64Array, picks: blocks.Picks) -> Mask:
    """By the data mode at the GDAC; elsewhere, wherever a profile's values were adjusted or condemned."""
    if (mode := contents.named("data_mode")) and contents.named("juld"):
        return blocks.read(mode, picks, lambda part: np.isin(_first_letters(part), ("A", "D")))
    judged = np.isfinite(adjusted)
    for flag in flags.belonging_to(contents, name):
        judged = judged | blocks.read(flag, picks, flags.Flag(flag, _CONDEMNED).condemns)
    return np.asarray(judged.any(axis=-1, keepdims=True) if judged.ndim > 1 else judged)


def secondary_profiles(contents: Contents, dims: tuple[str, ...], time: Times, vertical: Float64Array) -> Mask:
    """A cycle's extra profiles: so labelled, or else the shallower ones of those that share a time."""
    if variable := contents.named("vertical_sampling_scheme"):
        scheme = _first_letters(variable.isel({dim: 0 for dim in variable.dims if dim not in dims}))
        if scheme.shape == time.shape and (scheme == "P").any():
            return np.isin(scheme, ("N", "S", "B"))
    secondary = np.zeros(len(time), bool)
    if is_argo(contents):
        order = np.lexsort([-np.nan_to_num(vertical).max(axis=1), time])
        secondary[order[1:]] = time[order[1:]] == time[order[:-1]]
    return secondary


def _first_letters(variable: Variable) -> NDArray[Any]:
    texts = cf.stored(variable)
    letters = [text[:1].decode("latin-1") if isinstance(text, bytes) else str(text)[:1] for text in texts.flat]
    return np.array(letters, "U1").reshape(texts.shape)

"""What a quality flag's own attributes say of its values."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

_MEANS_BAD = re.compile("bad|fail|suspect|question|doubt|erroneous|missing|outlier|range_out|inversion|anomaly")


def bad_by_meaning(attributes: Mapping[Any, Any]) -> tuple[float, ...] | None:
    """The values that condemn a measurement; None if the flag does not explain itself."""
    stated = np.ravel(attributes.get("flag_values", ()))
    values = stated.tolist() if stated.dtype.kind in "iuf" else re.findall(r"\d+", " ".join(map(str, stated)))
    meanings = str(attributes.get("flag_meanings", "")).lower().replace(",", " ").split()
    if not values or len(values) != len(meanings):
        return None
    return tuple(float(value) for value, word in zip(values, meanings, strict=True) if _MEANS_BAD.search(word))

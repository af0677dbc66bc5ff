"""What a CF variable's numbers mean: packing, missing values, times and calendars.

Each function takes a variable as a file stores it, or as xarray has already decoded it.
"""

import re
import warnings
from contextlib import suppress
from typing import Any

import cftime
import numpy as np
import xarray as xr
from netCDF4 import default_fillvals
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import parse_times
from oceanahead.ocean.types import Mask, Times

Variable = xr.Variable | xr.DataArray

_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")
_LONGEST_SECONDS = 1e12


def stored(variable: Variable) -> NDArray[Any]:
    """Load a variable as it is, if its header says that it fits the limit."""
    width = max(variable.dtype.itemsize / 4, 1)
    check_decoded_size(variable.size * width, "One variable", "Read a part, with box, max_depth or since.")
    return np.asarray(variable.values)


def text(variable: Variable, attribute: str) -> str:
    """An attribute as text; empty if it is absent."""
    return str(variable.attrs.get(attribute, "")).strip()


def numbers(variable: Variable, dtype: type[np.floating] = np.float64) -> NDArray[Any]:
    """Load and unpack a variable into a new array, with NaN for fill values."""
    raw, attributes = stored(variable), variable.attrs
    if raw.dtype.kind not in "fiub":
        raise InvalidInput("bad_variable", f"{_label(variable)} holds text or dates, where numbers belong.")
    fills = [*_numeric(variable, "_FillValue"), *_numeric(variable, "missing_value")]
    if "_FillValue" not in attributes and raw.itemsize > 1:
        fills.append(default_fillvals.get(raw.dtype.str[1:], np.nan))  # What was never written.
    missing = np.zeros(raw.shape, bool)
    with np.errstate(all="ignore"):
        for fill in {fill for fill in fills if not np.isnan(fill)}:
            # A float32 variable's fill value is often stated as a float64, or the other way round.
            missing |= raw.astype(np.float32, copy=False) == np.float32(fill) if _rounds(raw, fill) else raw == fill
        if raw.dtype.kind == "i" and text(variable, "_Unsigned").lower() == "true":
            raw = raw.view(raw.dtype.str.replace("i", "u"))
        values = _unpacked(raw.astype(dtype), variable)
    np.copyto(values, np.nan, where=missing)
    return values


def outside_valid_range(values: NDArray[Any], variable: Variable) -> Mask:
    """Where `values`, the variable's unpacked numbers, break its own `valid_range`."""
    both = _numeric(variable, "valid_range")
    low, high = (
        (both[:1], both[1:]) if len(both) == 2 else (_numeric(variable, f"valid_{end}") for end in ("min", "max"))
    )
    packed = np.dtype(variable.encoding.get("dtype", variable.dtype)).kind in "iu"
    limits = np.array([*(low if len(low) == 1 else [-np.inf]), *(high if len(high) == 1 else [np.inf])], float)
    # CF states the range of packed data in packed numbers; many files state it unpacked, as floats.
    if packed and all(limit.dtype.kind in "iu" for limit in (low, high) if len(limit)):
        packing = xr.Variable((), 0, {**variable.encoding, **variable.attrs})
        limits = np.sort(_unpacked(limits, packing))
    slack = 1e-6 * np.abs(limits)
    if not limits[0] < limits[1]:
        return np.zeros(values.shape, bool)
    return np.asarray((values < limits[0] - slack[0]) | (values > limits[1] + slack[1]))


def times(variable: Variable, units_from: Variable | None = None) -> Times:
    """A time variable as UTC, NaT where missing. Time bounds take their units from their time variable."""
    if variable.dtype.kind == "M":
        return np.asarray(stored(variable) + np.timedelta64(500, "ms")).astype("datetime64[s]")
    if variable.dtype.kind in "OUST":
        return _from_objects(stored(variable))
    described = variable if units_from is None or "units" in variable.attrs else units_from
    units = text(described, "units") or described.encoding.get("units", "")
    calendar = (text(described, "calendar") or described.encoding.get("calendar", "standard")).lower()
    if " since " not in units.lower():
        stated = f"units {quoted(units)}" if units else "no units"
        raise InvalidInput("bad_time", f"Time has {stated}. Give it a units attribute such as 'days since 1950-01-01'.")
    counts = numbers(variable)
    known = np.isfinite(counts)
    result = np.full(counts.shape, np.datetime64("NaT", "s"))
    try:
        if known.any():
            result[known] = _from_counts(counts[known], units, calendar, variable.dtype)
    except (ValueError, OverflowError, TypeError):
        raise InvalidInput(
            "bad_time",
            f"Times in {quoted(units, 60)} on the {quoted(calendar)} calendar do not give real dates. "
            "Convert them to days or seconds on the standard calendar.",
        ) from None
    return result


def _from_counts(counts: NDArray[np.float64], units: str, calendar: str, stored_as: np.dtype[Any]) -> Times:
    unit, origin = re.split(" since ", units, maxsplit=1, flags=re.IGNORECASE)
    if unit.lower().startswith("nanosecond"):
        counts, unit = counts / 1e9, "seconds"
    if re.match(r"\s*0+-", origin) and calendar in _REAL_CALENDARS:
        calendar = "proleptic_gregorian"  # BOA-Argo counts from a year 0, which the standard calendar lacks.
    first = counts.min()
    with warnings.catch_warnings(action="ignore"):
        start, later = cftime.num2date([first, first + 1], f"{unit} since {origin}", calendar)
        unit_seconds = (later - start).total_seconds()
        if (counts.max() - first) * unit_seconds > _LONGEST_SECONDS:
            raise OverflowError
        if calendar in _REAL_CALENDARS:
            seconds = _seconds([start]) + (counts - first) * unit_seconds
        else:
            # Providers that label a calendar Julian or `noleap` mean the dates as they read.
            distinct, back = np.unique(counts, return_inverse=True)
            seconds = _seconds(cftime.num2date(distinct, f"{unit} since {origin}", calendar))[back]
    if stored_as.kind == "f" and stored_as.itemsize == 4:
        # float32 cannot hold 01:00 on day 24,000: times within its rounding of a round time are that time.
        rounding, exact = np.spacing(np.abs(counts).astype(np.float32)) * unit_seconds / 2, seconds
        for step in (60, 600, 1800):
            nearest = np.round(exact / step) * step
            seconds = np.where(np.abs(nearest - exact) <= rounding, nearest, seconds)
    return np.asarray(np.round(seconds), np.int64).astype("datetime64[s]")


def _seconds(dates: Any) -> NDArray[np.float64]:
    return np.array([date.isoformat() for date in dates], "datetime64[us]").astype(np.int64) / 1e6


def _from_objects(values: NDArray[Any]) -> Times:
    """Text, or the date objects that xarray makes of an unusual calendar."""
    texts = [value.decode("latin-1") if isinstance(value, bytes) else str(value) for value in values.flat]
    return parse_times(texts).reshape(values.shape)


def _unpacked(values: NDArray[Any], variable: Variable) -> NDArray[Any]:
    for scale in _numeric(variable, "scale_factor")[:1]:
        values *= scale
    for offset in _numeric(variable, "add_offset")[:1]:
        values += offset
    return values


def _rounds(raw: NDArray[Any], fill: float) -> bool:
    return raw.dtype.kind == "f" and (raw.itemsize == 4 or abs(fill) > 1e15 or fill != round(fill))


def _numeric(variable: Variable, attribute: str) -> NDArray[Any]:
    """An attribute as numbers, which some files write as text; empty if it is absent or no number."""
    values = np.asarray(variable.attrs.get(attribute, ())).ravel()
    with suppress(ValueError, TypeError):
        return values if values.dtype.kind in "fiu" else values.astype(float)
    return np.empty(0)


def _label(variable: Variable) -> str:
    name = getattr(variable, "name", None) or text(variable, "standard_name") or text(variable, "long_name")
    return quoted(name) if name else "A variable"

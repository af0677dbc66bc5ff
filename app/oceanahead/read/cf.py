"""What a CF variable's numbers mean: packing, missing values, times and calendars.

Each function takes a variable as a file stores it, or as xarray has already decoded it.
"""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias

import cftime
import numpy as np
from numpy.typing import NDArray

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.types import Float64Array, Mask, Times
from oceanahead.read import variables
from oceanahead.read.arrays import times_from

if TYPE_CHECKING:
    import xarray as xr

Variable: TypeAlias = "variables.Variable | xr.Variable | xr.DataArray"

# What NetCDF leaves where nothing was written.
_UNWRITTEN = {"i2": -32767, "u2": 65535, "i4": -(2**31) + 1, "u4": 2**32 - 1, "i8": -(2**63) + 2, "u8": 2**64 - 2}
_UNWRITTEN_FLOAT = 9.969209968386869e36
_FILL_ATTRIBUTES = ("_FillValue", "missing_value", "FillValue", "fill_value", "_fillvalue", "Missing_Value")
_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")
_LONGEST_SECONDS = 1e12
# cftime passes over what it does not know, such as the 12 of `2024-03-01 12` or an offset of `-6:00`.
_ORIGIN = re.compile(
    r"""(?P<date>-?\d{1,4}-\d\d?-\d\d?)
    (?:[t\s_]+(?P<hour>\d\d?)(?::?(?P<minute>\d\d?))?(?::?(?P<second>\d\d?(?:\.\d*)?))?)?
    \s*(?:z|utc?|gmt)?
    \s*(?:(?P<sign>[-+]|(?<=\s))(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d))?)?\s*(?:utc)?""",
    re.VERBOSE,
)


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
    raw = stored(variable)
    if raw.dtype.kind not in "fiub":
        raise InvalidInput("bad_variable", f"{_label(variable)} holds text or dates, where numbers belong.")
    fills = [fill for name in _FILL_ATTRIBUTES if name in variable.attrs for fill in _numeric(variable, name)]
    if "_FillValue" not in variable.attrs:
        fills.append(_UNWRITTEN_FLOAT if raw.dtype.kind == "f" else _UNWRITTEN.get(raw.dtype.str[1:], np.nan))
    is_unsigned = raw.dtype.kind == "i" and text(variable, "_Unsigned").lower() == "true"
    with np.errstate(all="ignore"):
        values = (raw.view(raw.dtype.str.replace("i", "u")) if is_unsigned else raw).astype(dtype)
        _unpack(values, variable.attrs)
        for fill in {fill for fill in fills if not np.isnan(fill)}:
            np.copyto(values, np.nan, where=_equals(raw, fill))
    return values


def outside_valid_range(values: NDArray[Any], variable: Variable) -> Mask:
    """Where `values`, the variable's unpacked numbers, break its own `valid_range`. It broadcasts to them."""
    low, high = _numeric(variable, "valid_min"), _numeric(variable, "valid_max")
    if len(both := _numeric(variable, "valid_range")) == 2:
        low, high = both[:1], both[1:]
    limits = np.array([low[0] if len(low) == 1 else -np.inf, high[0] if len(high) == 1 else np.inf], float)
    # CF states the range of packed data in packed numbers; many files state it unpacked, as floats.
    is_packed = np.dtype(variable.encoding.get("dtype", variable.dtype)).kind in "iu"
    if is_packed and all(limit.dtype.kind in "iu" for limit in (low, high) if len(limit)):
        _unpack(limits, {**variable.encoding, **variable.attrs})
        limits.sort()
    if np.isinf(limits).all() or not limits[0] < limits[1]:
        return np.zeros((), bool)
    lowest, highest = (limits + 1e-6 * np.abs(limits) * [-1, 1]).tolist()
    with np.errstate(over="ignore"):
        return np.asarray((values < lowest) | (values > highest))


def times(variable: Variable, units_from: "Variable | None" = None) -> Times:
    """A time variable as UTC, NaT where missing. Time bounds take their units from their time variable."""
    if variable.dtype.kind == "M":
        return np.asarray(stored(variable) + np.timedelta64(500, "ms")).astype("datetime64[s]")
    if variable.dtype.kind in "OUST":
        return _from_objects(stored(variable))
    described = variable if units_from is None or "units" in variable.attrs else units_from
    units = text(described, "units") or described.encoding.get("units", "")
    calendar = (
        text(described, "calendar")
        or text(described, "calendar_type")
        or described.encoding.get("calendar", "standard")
    )
    if " since " not in units.lower():
        stated = f"units {quoted(units)}" if units else "no units"
        raise InvalidInput("bad_time", f"Time has {stated}. Give it a units attribute such as 'days since 1950-01-01'.")
    return counted_times(numbers(variable), units, calendar, single=variable.dtype == np.float32)


def counted_times(counts: Float64Array, units: str, calendar: str = "standard", single: bool = False) -> Times:
    """Counts such as `hours since 2024-03-01 12`. `single` says that they were stored as float32."""
    known = np.isfinite(counts)
    result = np.full(counts.shape, np.datetime64("NaT", "s"))
    try:
        if known.any():
            result[known] = _from_counts(counts[known], units.lower(), calendar.lower(), single)
            if np.isnat(result).all():
                raise ValueError
    except (ValueError, OverflowError, TypeError):
        raise InvalidInput(
            "bad_time",
            f"Times in {quoted(units, 60)} on the {quoted(calendar)} calendar do not give real dates. "
            "Convert them to days or seconds on the standard calendar.",
        ) from None
    return result


def _from_counts(counts: Float64Array, units: str, calendar: str, single: bool) -> Times:
    unit, origin = (part.strip() for part in units.split(" since ", 1))
    if unit.startswith("nanosecond"):
        counts, unit = counts / 1e9, "seconds"
    origin, zone_seconds = _origin(origin)
    if calendar in ("utc", "tai"):  # Leap seconds are too few to matter here.
        calendar = "standard"
    if re.match("0+-", origin) and calendar in _REAL_CALENDARS:
        calendar = "proleptic_gregorian"  # BOA-Argo counts from a year 0, which the standard calendar lacks.
    origin = re.sub("^-4712-0?1-", "-4713-01-", origin)  # Julian days' origin, as astronomers count, with a year 0.
    first = counts.min()
    with warnings.catch_warnings(action="ignore"):
        start, later = cftime.num2date([first, first + 1], f"{unit} since {origin}", calendar)
        unit_seconds = (later - start).total_seconds()
        if (counts.max() - first) * unit_seconds > _LONGEST_SECONDS:
            raise OverflowError
        if calendar in _REAL_CALENDARS:
            seconds = _seconds(start) + (counts - first) * unit_seconds
        else:
            # Providers that label a calendar Julian or `noleap` mean the dates as they read.
            distinct, back = np.unique(counts, return_inverse=True)
            dates = cftime.num2date(distinct, f"{unit} since {origin}", calendar)
            seconds = np.array([_seconds(date) for date in dates])[back]
    if single:
        # float32 cannot hold 01:00 on day 24,000: times within its rounding of a round time are that time.
        rounding, exact = np.spacing(np.abs(counts).astype(np.float32)) * unit_seconds / 2, seconds
        for step in (60, 600, 1800):
            nearest = np.round(exact / step) * step
            seconds = np.where(np.abs(nearest - exact) <= rounding, nearest, seconds)
    return np.asarray(np.round(seconds - zone_seconds)).astype("datetime64[s]")


def _origin(origin: str) -> tuple[str, int]:
    """As cftime reads it, and the seconds that its zone is ahead of UTC."""
    if not (match := _ORIGIN.fullmatch(origin[:80])):
        try:
            return str(times_from([origin])[0]), 0
        except InvalidInput:
            raise ValueError from None
    part = match.groupdict("0")
    ahead = 3600 * int(part["zone_hours"]) + 60 * int(part["zone_minutes"])
    return "{date} {hour}:{minute}:{second}".format(**part), -ahead if part["sign"] == "-" else ahead


def _seconds(date: Any) -> float:
    """Since 1970. NaN for a date that only a model's calendar has, such as 30 February."""
    try:
        return int(np.datetime64(date.isoformat(), "us").astype(np.int64)) / 1e6
    except ValueError:
        return np.nan


def _from_objects(values: NDArray[Any]) -> Times:
    """Text, or the date objects that xarray makes of an unusual calendar."""
    if values.size and isinstance(values.flat[0], cftime.datetime):
        return np.round([_seconds(date) for date in values.flat]).astype("datetime64[s]").reshape(values.shape)
    texts = [value.decode("latin-1") if isinstance(value, bytes) else str(value) for value in values.flat]
    return times_from(texts).reshape(values.shape)


def _unpack(values: NDArray[Any], attributes: Mapping[Any, Any]) -> None:
    for scale in as_numbers(attributes.get("scale_factor", ()))[:1]:
        values *= scale
    for offset in as_numbers(attributes.get("add_offset", ()))[:1]:
        if offset:
            values += offset


def _equals(raw: NDArray[Any], fill: Any) -> Mask:
    """A float32 variable's fill value is often stated as a float64, or the other way round."""
    if raw.dtype.kind == "f" and (raw.itemsize == 4 or abs(fill) > 1e15 or fill % 1):
        return np.asarray(raw.astype(np.float32, copy=False) == np.float32(fill))
    return np.asarray(raw == fill)


def as_numbers(attribute: object) -> NDArray[Any]:
    """An attribute as numbers, which some files write as text; empty if it is no number."""
    values = np.asarray(
        re.split(r", +| +", attribute.strip("[] ")) if isinstance(attribute, str) else attribute
    ).ravel()
    with suppress(ValueError, TypeError):
        return values if values.dtype.kind in "fiu" else values.astype(float)
    return np.empty(0)


def _numeric(variable: Variable, attribute: str) -> NDArray[Any]:
    return as_numbers(variable.attrs.get(attribute, ()))


def _label(variable: Variable) -> str:
    name = getattr(variable, "name", None) or text(variable, "standard_name") or text(variable, "long_name")
    return quoted(name) if name else "A variable"

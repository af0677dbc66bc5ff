"""Time, depth, latitude and longitude, for every kind of data: which variables they are, and what they say."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.findings import Findings
from oceanahead.ocean.times import DAY, start_of_day
from oceanahead.ocean.types import Float64Array, Times
from oceanahead.read import blocks, cf, flags, names, remarks, units, zones
from oceanahead.read.variables import Contents, Variable

AXES = ("time", "depth", "lat", "lon")
Axes = dict[str, Variable]

_NOT_AXES = ("forecast_reference_time", "grid_latitude", "grid_longitude", "sea_floor", "ocean_s", "projection_")
_DEGREES = {"lat": r"degrees?_?(n|north|south)", "lon": r"degrees?_?(e|w|east|west)"}
_HORIZONTAL = re.compile(r"[xy]|r?l[ao]|east|north")
_POINTS_UP = re.compile(r"\b(height|altitude|elevation)\b")
_FROM_SEABED = re.compile(r"\b((above|from|off|over) (the )?(sea ?(bed|floor)|bed|bottom)|hab|mab)\b")
_FROM_SENSOR = re.compile(
    r"\b(above|below|from|relative to) (the )?(sensor|instrument|transducer|adcp|head)\b"
    r"|^(bin|cell)? ?(dist(ance)?|range)\b|^(bin|cell)s?\b(?!.*depth)"
)
_NAMED_AS_HEIGHT = re.compile(r"(bin|cell)? ?(height|dist(ance)?|range|z|hab|mab)\b")
_LOCAL_TIME = re.compile(
    r"\b(local|pacific|mountain|central|eastern|atlantic|summer) (standard |daylight )?(date ?)?time\b|\btime local\b"
)
_OWN_ZONE = re.compile(r"(?i)(z|utc|gmt|:\d\d(\.\d*)? ?[-+][\d:]+)$")
_CALLED_ABSOLUTE = re.compile(r"\b(abs(olute)?|total|psia|d?bara)\b")
_SAID_ABSOLUTE = re.compile(r"absolute pressure|pressure (is )?absolute|includ\w+ (the )?(atmospher|air)")
_WORKED_OUT = re.compile(
    r"calculat|comput|deriv|convert|correct|subtract|remov|estimat|offset|tare|surface|order"
    r"|\b(not?|plus|minus|less)\b"
)
_SENSOR_DEPTH = ("instrument_depth", "sensor_depth", "transducer_depth", "nominal_depth", "instrument_nominal_depth")
_WATER_DEPTH = ("water_depth", "bottom_depth", "site_depth", "site_nominal_depth", "sea_floor_depth_below_sea_surface")
_DEEPEST_FILL = 9000


def find(contents: Contents, measured: Variable, stated: Mapping[str, str] | None) -> tuple[Contents, Axes]:
    """The variables on the dimensions of `measured`, and those of them that are its axes."""
    stated, dims = stated or {}, measured.dims
    contents = contents.isel({dim: 0 for dim, size in contents.sizes.items() if size == 1 and dim not in dims})
    found = {}
    if time := _find("time", contents.on(dims), measured, stated):
        found["time"], contents = time, _along_time(contents, time, dims)
    beside = contents.on(dims)
    found |= {axis: variable for axis in AXES[1:] if (variable := _find(axis, beside, measured, stated))}
    if "time" in found and "time" not in stated:
        found["time"] = _in_utc(beside, found["time"])
    if "depth" not in stated and (height := _height(beside, found.get("depth"))):
        found["depth"] = height
    return beside, found


def times(contents: Contents, time: Variable) -> tuple[Times, np.timedelta64 | None]:
    """Flat times, and what each frame is a mean over if CF bounds say."""
    stamps = cf.times(time).ravel()
    bounds = contents.variables.get(cf.text(time, "bounds") or time.encoding.get("bounds", ""))
    if bounds is None or bounds.shape != (*time.shape, 2) or not stamps.size:
        return stamps, None
    start, end = np.sort(cf.times(bounds, time).reshape(-1, 2)).T
    if not ((start < end) & (start <= stamps) & (stamps <= end)).all():
        return stamps, None
    # Stamped anywhere but in its middle, a mean would shift the tide, or fall into the wrong day.
    span = end - start
    starts_its_day = (span >= DAY) & (stamps == start_of_day(start))
    return np.where(starts_its_day, stamps, start + span // 2), np.sort(span)[len(span) // 2]


def fix_flags(contents: Contents, axes: Axes) -> list[flags.Flag]:
    """The flags that condemn a time, a position or a depth, and with it all that was measured there."""
    return flags.of_fix(contents, ["time", "position", *(variable.name for variable in axes.values())])


def degrees(contents: Contents, axis: Variable) -> Variable:
    """A latitude or longitude, loaded: north and east positive, NaN where missing or flagged."""
    values = units.north_or_east(cf.numbers(axis), cf.text(axis, "units"))
    own_flags = flags.of_fix(contents.on(axis.dims), [axis.name, "position"])
    for fault in blocks.flagged(own_flags, blocks.whole(axis.sizes)) if own_flags else ():
        values = np.where(fault.where, np.nan, values)
    return Variable.holding(axis.name, axis.dims, values)


def is_pressure(vertical: Variable) -> bool:
    usual = units.usual_spelling(cf.text(vertical, "units"))
    return usual[0] == "dbar" if usual else names.find("pressure", {vertical.name: vertical.attrs}) is not None


def is_called_absolute(pressure: Variable) -> bool:
    """Whether it is said to include the air's pressure."""
    called = f"{pressure.description} {remarks.words(cf.text(pressure, 'units'))}"
    return bool(_CALLED_ABSOLUTE.search(called) or _SAID_ABSOLUTE.search(_definition(pressure)))


def is_relative(vertical: Variable) -> bool:
    """Whether it is measured from the seabed or from a sensor, and not from the surface."""
    words = _words(vertical)
    return bool(_FROM_SEABED.search(words) or _FROM_SENSOR.search(words))


def metres_down(
    values: Float64Array, vertical: Variable, contents: Contents, option: str | None, findings: Findings
) -> Float64Array:
    """A vertical axis's values as depths below the surface, whichever way and from wherever they were counted."""
    stated = re.split(" (?:above|below|from) ", cf.text(vertical, "units"))[0]  # As in `m above seabed`.
    values = units.to_ours("depth", stated, option, findings)(values)
    if is_relative(vertical):
        return _below_surface(values, vertical, contents, findings)
    real = values[np.abs(values) < _DEEPEST_FILL]
    highest, lowest = real.max(initial=0), real.min(initial=0)
    positive = cf.text(vertical, "positive").lower()  # The World Ocean Database calls its depths `altitude`.
    points_up = positive == "up" or (positive != "down" and _POINTS_UP.search(vertical.description))
    if -lowest > highest and (highest <= 1 or (points_up and not _is_called_depth(vertical))):
        return np.where(values > 0, np.nan, 0 - values)
    if points_up and highest > 1 and not _is_called_depth(vertical):
        raise InvalidInput(
            "bad_coordinate", f"{quoted(vertical.name)} holds heights, not depths below the surface. Convert it."
        )
    return values


def _find(axis: str, beside: Contents, measured: Variable, stated: Mapping[str, str]) -> Variable | None:
    """Among the coordinates of `measured` first, and by name before attributes."""
    if axis in stated:
        return beside.variables[names.named_by_option(axis, stated[axis], beside.offered)]
    usable = [v for v in beside.variables.values() if v is not measured and not _is_never_an_axis(v)]
    listed = f"{cf.text(measured, 'coordinates')} {measured.encoding.get('coordinates', '')}".split()
    own = [variable for variable in usable if variable.ndim and variable.name in (*listed, *measured.dims)]
    for candidates in (own, usable):
        if name := names.find(axis, {variable.name: variable.attrs for variable in candidates}):
            return beside.variables[name]
        if len(described := [variable for variable in candidates if _describes(axis, variable)]) == 1:
            return described[0]
    return None


def _is_never_an_axis(variable: Variable) -> bool:
    return cf.text(variable, "standard_name").startswith(_NOT_AXES)


def _describes(axis: str, variable: Variable) -> bool:
    stated = cf.text(variable, "units").lower()
    if axis == "time":
        return variable.dtype.kind == "M" or (" since " in stated and "analysis" not in stated)
    if axis != "depth":
        return bool(re.fullmatch(_DEGREES[axis], stated))
    if variable.dims == (variable.name,) and not _HORIZONTAL.match(variable.description):
        usual = units.usual_spelling(stated)
        if is_pressure(variable) or (usual and usual[0] == "m"):
            return True
    return variable.ndim == 1 and (cf.text(variable, "axis") == "Z" or "positive" in variable.attrs)


def _along_time(contents: Contents, time: Variable, dims: tuple[str, ...]) -> Contents:
    """OceanSITES and Copernicus In Situ give positions and their flags each a dimension as long as time's."""
    moved = [
        replace(variable, dims=time.dims)
        for variable in contents.variables.values()
        if names.plain(variable.name) in ("latitude", "longitude", "lat", "lon", "position_qc")
        and variable.shape == time.shape
        and set(variable.dims).isdisjoint(dims)
    ]
    return contents.assign(*moved)


def _in_utc(beside: Contents, time: Variable) -> Variable:
    """Loggers often write local time as `time`, with UTC beside it."""
    for other in beside.variables.values():
        if other.dims == time.dims and re.search("utc|gmt", names.plain(other.name)) and _describes("time", other):
            return other
    counted = cf.text(time, "units") or time.encoding.get("units", "")
    if _LOCAL_TIME.search(time.description) and not re.search(r":\d\d ?[-+]\d", counted):
        zones.check_not_local("local time", quoted(time.name))
    if " since " in counted and not _OWN_ZONE.search(counted):
        zones.check_not_local(zones.stated(time.attrs) or zones.stated(beside.attrs), quoted(time.name))
    return time


def _height(beside: Contents, depth: Variable | None) -> Variable | None:
    """The distances of an ADCP's bins, where `depth` is absent or only the instrument's own."""
    for height in beside.variables.values():
        if height is depth or height.ndim != 1 or height.dtype.kind not in "fiu" or not is_relative(height):
            continue
        is_axis, says_from_where = height.dims == (height.name,), re.search("above|below|hab|mab", _words(height))
        if not _NAMED_AS_HEIGHT.match(height.description) or not (is_axis or says_from_where):
            continue
        if depth is None:
            is_vertical = _spread(height) > 0
        elif height.dims[0] in depth.dims:
            is_vertical = "sensor" in _words(height) and _spread(depth) < _spread(height) / 2
        else:
            is_vertical = is_axis and (depth.size == 1 or depth.dims != (depth.name,))
        if is_vertical:
            return height
    return None


def _below_surface(distance: Float64Array, vertical: Variable, contents: Contents, findings: Findings) -> Float64Array:
    up: bool | None
    if _FROM_SEABED.search(_words(vertical)):
        origin, up = "seabed", True
        found = names.find("seabed", contents.offered)
        origin_depth = _usual_depth(contents.variables.get(found or ""), contents.attribute(*_WATER_DEPTH))
    else:
        origin, up = "sensor", _counts_up(vertical, contents)
        others = {name: attrs for name, attrs in contents.offered.items() if name != vertical.name}
        sensor = contents.variables.get(names.find("depth", others) or "") or contents.named(*_SENSOR_DEPTH)
        origin_depth = _usual_depth(sensor, contents.attribute(*_SENSOR_DEPTH))
    if origin_depth is None or up is None:
        lacking = f"the {origin}'s depth" if origin_depth is None else "whether it looks up or down"
        raise InvalidInput(
            "bad_coordinate",
            f"{quoted(vertical.name)} holds heights or distances from the {origin}, and the data do not give "
            f"{lacking}. Convert them to depths below the surface.",
        )
    findings.add(f"Turned heights from the {origin}, at its usual depth of {origin_depth:.1f} m, into depths.")
    depth = origin_depth - distance if up else origin_depth + distance
    return np.where(depth < 0, np.nan, depth)


def _counts_up(distance: Variable, contents: Contents) -> bool | None:
    """By its name, its `positive`, or the way that the instrument looks. None if nothing says."""
    looks = f"{cf.text(distance, 'positive')} {contents.attribute('orientation', 'instrument_orientation')}"
    words = _words(distance)
    sense = re.search("above|below", words) or re.search("up|down", looks.lower()) or re.search("height", words)
    return sense[0] in ("above", "height", "up") if sense else None


def _usual_depth(variable: Variable | None, attribute: object) -> float | None:
    """The median of a variable, or else an attribute such as `500` or `500 m`."""
    if variable is not None and (in_metres := units.conversion(cf.text(variable, "units") or "m", "m")):
        values = np.abs(in_metres(cf.numbers(variable)))
        if (known := values[values < _DEEPEST_FILL]).size:
            return float(np.median(known))
    stated = re.fullmatch(r"(\d+(?:\.\d*)?) ?(?:m|met(?:er|re)s?)?", str(attribute).strip())
    return float(stated[1]) if stated and float(stated[1]) > 0 else None


def _spread(variable: Variable) -> float:
    values = cf.numbers(variable)
    return float(np.fmax.reduce(values, axis=None) - np.fmin.reduce(values, axis=None))


def _words(vertical: Variable) -> str:
    """What it is called, its units, and its remarks if they define it."""
    said = "" if "depth" in vertical.description else _definition(vertical)
    return f"{vertical.description} {remarks.words(cf.text(vertical, 'units'))} {said}"


def _definition(vertical: Variable) -> str:
    """Empty if the remarks tell how it was worked out, or where an instrument is."""
    said = remarks.words(" ".join(cf.text(vertical, name)[:1000] for name in ("comment", "description")))
    if datum := cf.text(vertical, "reference") or cf.text(vertical, "reference_datum"):
        said += f" from {remarks.words(datum[:200])}"
    return "" if _WORKED_OUT.search(said) or re.search(r"\d ?m\w* (above|below|from|off)", said) else said


def _is_called_depth(vertical: Variable) -> bool:
    """Some files give true depths with `positive: up`."""
    return names.plain(vertical.name).startswith("dep")

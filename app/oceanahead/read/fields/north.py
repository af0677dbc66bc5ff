"""Whether a file's vectors are against true north, magnetic north, or axes of their own."""

import re
from collections.abc import Mapping

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.findings import Findings
from oceanahead.read import cf, names, remarks, units
from oceanahead.read.variables import Contents, Variable

_NOT_EAST_AND_NORTH = re.compile(
    r"\b(instrument|beam|ship|sensor|principal|xyz|major|minor) (\w )?(ax[ie]s|coordinates?|frame|velocity)"
    r"|\balong (instrument|beam)|\bbeam \d"
    r"|\b(forward|starboard|(long|off|on)shore|streamwise|(up|down)stream|ebb) (velocity|current|component)"
    r"|\b(along|cross|across) ?(shore|shelf|channel|strait|estuary|track|stream|slope|isobath|beam)"
    r"|\b(velocity|current) relative to (the )?(instrument|ship|vessel)"
    r"|\b(west|south)ward (\w+ ){0,2}(velocity|current)|positive (west|towards? (?!0?90\b)\d)"
    r"|\brotated (by )?\d(?!.*(declin|true|magn))"
)
_NO_LONGER = re.compile(r"\b(east(ward)?|earth|enu|geographic|transformed|converted|computed|removed)\b")
_SAYS_HOW_THEY_RUN = re.compile(
    rf"\b(velocit\w+|currents|u)( and v)? ((are|is) (given )?(in (the )?)?|in )({_NOT_EAST_AND_NORTH.pattern})"
)
_OWN_AXES = re.compile(r"\s*(inst|beam|xyz|ship|sfm|principal)(?!\w*_(depth|id|name))", re.IGNORECASE)
_SYSTEM_ATTRIBUTE = re.compile(
    r"(instrument_|velocity_|oce_?)?(coord(inate)?s?_?(sys|system|frame|transform)?|transform)"
    r"|frame_of_reference|reference_frame"
)

_REFERENCE_ATTRIBUTES = ("compass_reference_datum", "reference_datum", "direction_reference", "north_reference")
_MAGNETIC = re.compile(r"\bmag(netic)?\b|\bdeg ?m\b")
_ALREADY_TRUE = re.compile(r"\btrue\b|(?<!not )\b(corrected|applied)")
_DECLINATION = re.compile(r"([-+]?\d+(?:\.\d*)?) ?(?:°|deg(?:rees?)?)? ?(e|w|east|west)?")

# What a remark may say of north.
_AGAINST_MAGNETIC = re.compile(
    r"(?<!not )\b((geo)?mag(netic)?|compass) (north|east|coordinates|directions?|headings?|bearings?)\b"
    r"|\b(is|are|deg\w*|north|reference|datum|to|in) (magnetic|degrees m)( not true)?$"
)
_OF_DECLINATION = re.compile(r"\b(declination|magnetic (variation|deviation|correction)|true north|degrees true)\b")
_DONE = "(corrected|rotated|adjusted|applied|converted|accounted|removed)"
_NOT_TURNED = re.compile(
    rf"\b(not|never|t|(must|should|to) be) ((been|yet) )*{_DONE}|\buncorrected|\b(add|apply) (the )?(mag|declin)"
    r"|\b(no|without) (\w+ )?(declination|variation|correction)(?!.* (needed|required|necessary))"
    r"|\b(applied|corrected|correction) (no|none|false|pending|0)$"
)
_TURNED = re.compile(rf"(?<!not )\btrue\b|\b{_DONE}\b")


def check_east_and_north(variables: Mapping[str, Variable], contents: Contents) -> None:
    """By what the first is called or, unless that is east, by remarks and by attributes such as `coord_sys`."""
    first = next(iter(variables.values()))
    is_turned = bool(_NOT_EAST_AND_NORTH.search(first.description))
    if not re.search("east|north|zonal|meridional", first.description):
        attributes = (*contents.attrs.items(), *first.attrs.items())
        systems = [str(value) for name, value in attributes if _SYSTEM_ATTRIBUTE.fullmatch(names.plain(name))]
        of_the_file = filter(_SAYS_HOW_THEY_RUN.search, remarks.clauses(r"veloc|currents|\bu\b", contents.attrs))
        said = [words for words in (*remarks.clauses("", first.attrs), *of_the_file) if not _NO_LONGER.search(words)]
        is_turned |= any(map(_OWN_AXES.match, systems)) or any(map(_NOT_EAST_AND_NORTH.search, said))
        angles = [value for name, value in attributes if names.plain(name) == "rotation_angle"]
        is_turned |= any(cf.as_numbers(angle).any() for angle in angles)
    if is_turned:
        raise InvalidInput(
            "unsupported_grid",
            f"{quoted(first.name)} runs along an instrument's, a ship's or a coast's own axes, not east and north. "
            "Turn the components to east and north first.",
        )


def declination(variables: Mapping[str, Variable], contents: Contents, findings: Findings, is_wind: bool) -> float:
    """Degrees that magnetic north lies east of true north; 0 unless the directions are magnetic."""
    pointing = next(variable for role, variable in variables.items() if role != "speed")
    if not _is_magnetic(pointing, contents, is_wind):
        return 0
    degrees = _stated_declination(pointing, contents)
    if not abs(degrees) <= 180 or len(variables) == 1:
        raise InvalidInput(
            "magnetic_direction",
            f"{quoted(pointing.name)} is against magnetic north, and the data give no declination. Add a variable, "
            "column or attribute magnetic_declination, in degrees east, or turn the directions to true north.",
        )
    findings.add(f"Turned magnetic directions to true, by a declination of {degrees:g}° east.")
    return degrees


def unit_words(variable: Variable) -> str:
    return remarks.words(cf.text(variable, "units").replace("°", "deg "))


def _is_magnetic(pointing: Variable, contents: Contents, is_wind: bool) -> bool:
    """By what the variable is called or, if that does not say, by the file's remarks."""
    stated = [*(pointing.attrs.get(name) for name in _REFERENCE_ATTRIBUTES), contents.attribute(*_REFERENCE_ATTRIBUTES)]
    called = " ".join([pointing.description, unit_words(pointing), *map(remarks.words, filter(None, stated))])
    if _ALREADY_TRUE.search(called):
        return False
    said = [
        words
        for words in remarks.clauses("mag|declin|true|north|degrees m", pointing.attrs, contents.attrs)
        if (_OF_DECLINATION.search(words) or _AGAINST_MAGNETIC.search(words)) and _is_about(words, is_wind)
    ]
    if any(map(_NOT_TURNED.search, said)):
        return True
    if any(map(_TURNED.search, said)):
        return False
    return bool(_MAGNETIC.search(called) or any(map(_AGAINST_MAGNETIC.search, said)))


def _is_about(words: str, is_wind: bool) -> bool:
    """A buoy's wind and its currents each have a compass of their own."""
    own, other = ("wind", "current") if is_wind else ("current", "wind")
    return own in words or other not in words


def _stated_declination(pointing: Variable, contents: Contents) -> float:
    """From a variable, or else an attribute. NaN if there is neither."""
    known_as = names.KNOWN["declination"].names.split()
    if variable := contents.named(*known_as):
        values = units.north_or_east(cf.numbers(variable), cf.text(variable, "units"))
        return float(np.median(values[np.isfinite(values)])) if np.isfinite(values).any() else np.nan
    attribute = next(
        (pointing.attrs[name] for name in known_as if name in pointing.attrs), contents.attribute(*known_as)
    )
    if not (written := _DECLINATION.fullmatch(str(attribute).lower())):
        return np.nan
    return -abs(float(written[1])) if (written[2] or "").startswith("w") else float(written[1])

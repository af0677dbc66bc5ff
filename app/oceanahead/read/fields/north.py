"""Whether a file's vectors are against true north, magnetic north, or axes of their own."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from oceanahead.errors import InvalidInput, quoted
from oceanahead.ocean.findings import Findings
from oceanahead.read import cf, names, units
from oceanahead.read.variables import Contents, Variable

_NOT_EAST_AND_NORTH = re.compile(
    r"\b(instrument|beam|ship|sensor|principal|xyz|major|minor) (\w )?(ax[ie]s|coordinates?|frame|velocity)"
    r"|\balong (instrument|beam)|\bbeam \d|\b(forward|starboard|longshore|streamwise) (velocity|current|component)"
    r"|\b(along|cross|across) ?(shore|shelf|channel|strait|estuary|track|stream|slope|isobath|beam)"
    r"|\b(velocity|current) relative to (the )?(instrument|ship|vessel)"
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

# What a sentence in a comment, or above a table, may say of north.
_OF_NORTH = re.compile(r"\b(magnetic|declination|true north|degrees true)\b")
_NOT_TURNED = re.compile(
    r"\b(not|never) ((been|yet) )*(corrected|rotated|adjusted|applied|converted|accounted)|\buncorrected"
    r"|\b(no|without) (\w+ )?(magnetic|declination|correction)|\b(applied|corrected|correction) (no|none|false)$"
)
_TURNED = re.compile(r"(?<!not )\btrue\b|\b(corrected|rotated|adjusted|applied|converted|accounted)\b")
_AGAINST_MAGNETIC = re.compile(r"\bmagnetic\b(?! (declination|variation|deviation|field|compass|sensor|model|corr))")
_LONGEST_REMARK = 5000


def check_east_and_north(variables: Mapping[str, Variable], contents: Contents) -> None:
    first = next(iter(variables.values()))
    attributes = (*contents.attrs.items(), ("coordinate_system", cf.text(first, "coordinate_system")))
    systems = (str(value) for name, value in attributes if _SYSTEM_ATTRIBUTE.fullmatch(names.plain(name)))
    says_east = re.search("east|north|zonal|meridional", first.description)
    described = _NOT_EAST_AND_NORTH.search(f"{first.description} {names.plain(cf.text(first, 'comment'))}")
    if described or (not says_east and any(map(_OWN_AXES.match, systems))):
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
    return _words(cf.text(variable, "units").replace("°", "deg "))


def _is_magnetic(pointing: Variable, contents: Contents, is_wind: bool) -> bool:
    """By what the variable is called or, if that does not say, by the file's remarks."""
    stated = [*(pointing.attrs.get(name) for name in _REFERENCE_ATTRIBUTES), contents.attribute(*_REFERENCE_ATTRIBUTES)]
    called = " ".join([pointing.description, unit_words(pointing), *map(_words, filter(None, stated))])
    if _ALREADY_TRUE.search(called):
        return False
    remarks = [words for words in _sentences(pointing, contents) if _OF_NORTH.search(words)]
    remarks = [words for words in remarks if _is_about(words, is_wind)]
    if any(map(_NOT_TURNED.search, remarks)):
        return True
    if any(map(_TURNED.search, remarks)):
        return False
    return bool(_MAGNETIC.search(called) or any(map(_AGAINST_MAGNETIC.search, remarks)))


def _sentences(pointing: Variable, contents: Contents) -> Iterator[str]:
    """Without `history`, which also tells of what is no longer so."""
    for name, text in (*pointing.attrs.items(), *contents.attrs.items()):
        if isinstance(text, str) and name != "history" and re.search("(?i)magn|declin|true", text + name):
            yield from map(_words, re.split(r"[.;] |\n", f"{name} {text[:_LONGEST_REMARK]}"))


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


def _words(text: object) -> str:
    return " ".join(re.findall(r"[^\W_]+", str(text).lower()))

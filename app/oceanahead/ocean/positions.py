"""Positions as people and gliders write them."""

import re

_HOW = "write it as 36.5,-40.25 or 36 30.0 N 40 15.0 W, or as a glider does: 3630.000 N -4015.000 E"
_LONGEST = 100
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:E[-+]\d+)?"
_TOKEN = re.compile(rf"(?<![\d.]){_NUMBER}|[NSEW,]")
_MARKS = str.maketrans({"−": "-", ";": ",", "/": ","} | dict.fromkeys("°º'′’\"″”:()[]", " "))
_THOUSANDTHS = re.compile(r"\.\d{3}$")
_GLIDER_FORM = re.compile(r"[-+]?\d{3,5}\.\d+")


def parse_position(text: str) -> tuple[float, float]:
    """Latitude and longitude in degrees. Raises `ValueError`, with the cause, for what is not clearly one place."""
    cleaned = text.upper().translate(_MARKS)
    if len(text) > _LONGEST or _TOKEN.sub("", cleaned).strip():
        raise ValueError(_HOW)
    lat, lon = _halves(_TOKEN.findall(cleaned))
    if _letter(lat) in ("E", "W") or _letter(lon) in ("N", "S"):
        lat, lon = lon, lat
    if _letter(lat) in ("E", "W") or _letter(lon) in ("N", "S"):
        raise ValueError("give one latitude (N or S) and one longitude (E or W)")
    if _is_glider_form(lat, lon):
        return _signed(from_glider_form(_numbers(lat)[0]), lat), _signed(from_glider_form(_numbers(lon)[0]), lon)
    return _signed(_degrees(_numbers(lat)), lat), _signed(_degrees(_numbers(lon)), lon)


def from_glider_form(number: str | float) -> float:
    """Signed degrees × 100 + minutes, to degrees: `-4015.000` is -40.25."""
    degrees, minutes = divmod(abs(float(number)), 100)
    if not minutes < 60:
        raise ValueError(f"{number} is not degrees and minutes: its minutes are 60 or more")
    return (degrees + minutes / 60) * (-1 if float(number) < 0 else 1)


def to_glider_form(degrees: float, decimals: int, degree_digits: int = 1) -> str:
    """Degrees as signed degrees × 100 + minutes: -70.5344 is `-7032.0640`."""
    # Rounding before the split carries 60 minutes into the degree.
    whole, minutes = divmod(round(abs(degrees) * 60 * 10**decimals), 60 * 10**decimals)
    sign = "-" if degrees < 0 and (whole or minutes) else ""
    return f"{sign}{whole:0{degree_digits}d}{minutes / 10**decimals:0{decimals + 3}.{decimals}f}"


def _halves(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Split at the comma, else by the compass letters, else in the middle."""
    letters = [index for index, token in enumerate(tokens) if token.isalpha()]
    if tokens.count(",") == 1:
        first, second = tokens[: tokens.index(",")], tokens[tokens.index(",") + 1 :]
    elif len(letters) == 2:
        middle = letters[1] if letters[0] == 0 else letters[0] + 1
        first, second = tokens[:middle], tokens[middle:]
    elif len(tokens) == 2:
        first, second = tokens[:1], tokens[1:]
    else:
        raise ValueError(_HOW)
    for half in (first, second):
        numbers = _numbers(half)
        if "," in half or not 1 <= len(numbers) <= 3 or len(half) > len(numbers) + 1:
            raise ValueError(_HOW)
    return first, second


def _letter(half: list[str]) -> str:
    return next((token for token in half if token.isalpha()), "")


def _numbers(half: list[str]) -> list[str]:
    return [token for token in half if not token.isalpha()]


def _is_glider_form(lat: list[str], lon: list[str]) -> bool:
    """Told by a number too large to be degrees. A swapped pair, such as 134.15,33.05, must not pass for one."""
    if len(_numbers(lat)) > 1 or len(_numbers(lon)) > 1:
        return False
    north, east = _numbers(lat)[0], _numbers(lon)[0]
    is_labelled = bool(_letter(lat) and _letter(lon))
    if max(abs(float(north)), abs(float(east))) > 360:
        return is_labelled or bool(_GLIDER_FORM.fullmatch(north) and _GLIDER_FORM.fullmatch(east))
    is_not_degrees = abs(float(north)) > 90 or bool(re.match(r"[-+]?\d{4}\.", north))
    return is_labelled and is_not_degrees and all(_THOUSANDTHS.search(number) for number in (north, east))


def _degrees(numbers: list[str]) -> float:
    """Degrees, perhaps with minutes and seconds."""
    if not all(number.lstrip("+-").isdecimal() for number in numbers[:-1]):
        raise ValueError(_HOW)
    if any(number[0] in "+-" or float(number) >= 60 for number in numbers[1:]):
        raise ValueError("minutes and seconds run from 0 up to 60")
    size = sum(abs(float(number)) / 60**place for place, number in enumerate(numbers))
    return -size if numbers[0].startswith("-") else size


def _signed(degrees: float, half: list[str]) -> float:
    """N and E may only label the axis, as a Slocum's do. A minus with S or W could mean either side."""
    if _letter(half) not in ("S", "W"):
        return degrees
    if _numbers(half)[0].startswith("-"):
        raise ValueError(f"give a minus sign or {_letter(half)}, not both")
    return -degrees

"""How each maker says what its columns are."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from oceanahead.errors import InvalidInput, quoted
from oceanahead.read.options import ReadOptions


class Column(NamedTuple):
    name: str
    units: str = ""


class Header(NamedTuple):
    text: str
    """All before the first row."""
    first_row: list[str]
    options: ReadOptions

    def last_lines(self, count: int) -> list[str]:
        return ([""] * count + [line for line in self.text.split("\n") if re.search(r"\w", line)])[-count:]


_UNITS_IN_BRACKETS = re.compile(r"([^(\[]*)[(\[]([^)\]]*)")
_AML_SENSORS = {
    "SV": [Column("sound_speed")],
    "P": [Column("pressure")],
    "T": [Column("temperature")],
    "C": [Column("conductivity", "mS/cm")],
    "CT": [Column("conductivity", "mS/cm"), Column("temperature")],
    "UV": [],
}
_MVP_SENSORS = {
    "SVPT": [Column("pressure"), Column("sound_speed"), Column("temperature")],
    "SVP": [Column("pressure"), Column("sound_speed")],
    "CTD": [Column("pressure"), Column("conductivity", "mS/cm"), Column("temperature")],
}


def search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE)


def separator(line: str) -> str:
    """What parts the cells of a line; a space stands for any run of them. A comma may be a decimal one."""
    if found := next((mark for mark in "\t;" if mark in line.strip()), None):
        return found
    is_spaced = "." not in line and re.fullmatch(r" *(?:-?\d+(?:,\d+)? +)+-?\d+(?:,\d+)? *", line)
    return "," if "," in line and not is_spaced else " "


def cells(line: str) -> list[str]:
    mark = separator(line := line[:10_000])
    return line.split() if mark == " " else [cell.strip() for cell in next(csv.reader([line], delimiter=mark))]


def fixed(*names: str) -> Callable[[Header], list[Column]]:
    return lambda header: [Column(name) for name in names]


def last_line(header: Header) -> list[Column]:
    return [_with_units(cell) for cell in cells(header.last_lines(1)[0].strip())]


def names_over_units(header: Header) -> list[Column]:
    names, units = map(cells, header.last_lines(2))
    names = list(filter(None, names))
    units = units + [""] * len(names) if units[:1] == [""] else [""] * (len(names) - len(units)) + units
    return [Column(name, unit) for name, unit in zip(names, units, strict=False)]


def sippican(header: Header) -> list[Column]:
    fields = re.findall(r"(?im)^\W?Field\d+ *:(.*)", header.text)
    return [_with_units(cell) for cell in fields or re.findall(r"\w[^()]*\([^()]*\)", header.last_lines(1)[0][:1000])]


def aml(header: Header) -> list[Column]:
    names, units = (re.findall(rf"(?im)^\W?{key}=(.*)", header.text)[-1:] or [""] for key in ("Columns", "Units"))
    return [Column(*column) for column in zip(cells(names[0]), cells(units[0]), strict=False)]


def seacast(header: Header) -> list[Column]:
    """The logger's own file names no columns: after the date and time, they follow the sensors in their slots."""
    if not search(r"\[data\]", header.last_lines(1)[0]):
        return last_line(header)
    stamps = [Column("date")] * next((at + 1 for at, cell in enumerate(header.first_row[:2]) if ":" in cell), 0)
    sensors = dict.fromkeys(name.upper() for name in re.findall(r"(?i)\.Xchange +(\w+)\.X", header.text))
    return stamps + [column for sensor in sensors for column in _AML_SENSORS.get(sensor, [Column(sensor)])]


def datagram(header: Header) -> list[Column]:
    """The number after the S says which of depth or pressure, and of salinity or conductivity, it holds."""
    kind = re.findall(r"(?i)\$[A-Z]{2}S(\d\d)", header.text)[-1]
    vertical, salt = Column("depth"), Column("salinity")
    if kind in ("04", "05") or kind[0] in "45":
        # Kongsberg specifies MPa, and some profilers write dbar, for which two decimals are enough.
        vertical = Column("pressure", "MPa" if re.search(r"\.\d{3}", header.first_row[0]) else "dbar")
    if kind in ("03", "05") or kind[0] in "35":
        salt = Column("conductivity", "S/m or mS/cm")
    return [vertical, Column("sound_speed"), Column("temperature"), salt]


def mvp_raw(header: Header) -> list[Column]:
    sensor = search(r"SER1 Type:(.{0,40})", header.text)
    named = sensor[1].strip().upper() if sensor else ""
    for kind, known in _MVP_SENSORS.items():
        if kind in named:
            return [Column("sensor")] * header.first_row[0].isalpha() + known
    raise InvalidInput(
        "unknown_variable", f"The columns of the MVP sensor {quoted(named)} are not known. Use the cast's .m1 file."
    )


def oceanscience(header: Header) -> list[Column]:
    named = search(r"^\W?\*(scan#.*)", header.text)
    return [_with_units(cell) for cell in cells(named[1] if named else "scan C[S/m] T[degC] P[dbar]")]


def rbr(header: Header) -> list[Column]:
    """Its Pressure includes the air."""
    known = [
        column._replace(name="absolute") if column.name.lower() == "pressure" else column
        for column in last_line(header)
    ]
    return [Column(name, units or ("mS/cm" if name.lower() == "conductivity" else "")) for name, units in known]


def sea_and_sun(header: Header) -> list[Column]:
    names, units = header.last_lines(2)
    in_brackets = [unit.strip() for unit in re.findall(r"\[([^\[\]]*)\]", units)]
    return [Column(*column) for column in zip(re.findall(r"[^\s;,]+", names), ["", *in_brackets], strict=False)]


def midas(header: Header) -> list[Column]:
    named = [cell.strip('" ').partition(";") for cell in header.last_lines(1)[0].strip().split("\t")]
    names, units = [name for name, _, _ in named], [unit.strip() for _, _, unit in named]
    if len(named) > 2 and "velocity" in names[1].lower() and "/" not in units[1]:
        units.insert(1, "m/s")  # One firmware leaves these out, which puts each other unit a column early.
    return [Column(*column) for column in zip(names, units, strict=False)]


def valeport(header: Header) -> list[Column]:
    """A conductivity that is worked out from the speed is no measurement."""
    is_derived = search(r"^\W?Conductivity=.*Calculated", header.text)
    named = names_over_units(header)
    return [Column("derived") if is_derived and column.name.lower() == "conductivity" else column for column in named]


def valeport_mini(header: Header) -> list[Column]:
    pressure = Column("pressure", header.last_lines(1)[0].partition(":")[2].strip(' \t",;'))
    if not search(r"^\W?\w*CTD\w*:", header.text):
        return [
            pressure,
            *[Column("temperature")] * (len(list(filter(None, header.first_row))) > 2),
            Column("sound_speed"),
        ]
    if not header.options.units:
        raise InvalidInput(
            "unknown_units",
            "A miniCTD's third column is conductivity or salinity, as it was set up, and its file does not say "
            "which. Give the option units, as mS/cm or psu.",
        )
    salt = Column("salinity") if search("psu|ppt", header.options.units) else Column("conductivity")
    return [pressure, Column("temperature"), salt]


def _with_units(cell: str) -> Column:
    bracketed = _UNITS_IN_BRACKETS.match(cell)
    return Column(bracketed[1].strip(' "'), bracketed[2].strip()) if bracketed else Column(cell.strip(' "'))

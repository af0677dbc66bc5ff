"""The table of profilers' text formats: how each is known, and where it keeps its columns, time and position."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from oceanahead.read.instruments import columns
from oceanahead.read.instruments.columns import Column, Header


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Texts are regular expressions, matched in any letter case and line by line."""

    name: str
    """As a message says what a file seems to be."""
    signature: str
    header_end: str
    """The rows of numbers follow this."""
    columns: Callable[[Header], list[Column]]
    rows_end: str | None = None
    """A footer, without which the file is cut short."""
    skipped_rows: int = 0
    row_count: str | None = None
    """How many rows the file says that it has."""
    date: str | None = None
    """Its groups, joined, are the date. Without one, the first row gives the time."""
    time: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    """The maker's habit, where the file itself does not say."""
    position: tuple[tuple[str, str], ...] = ()
    """Latitude and longitude. The first pair that matches counts."""
    nmea_angles: bool = False
    """Whether 4751.82 is 47° 51.82'."""
    pressure_with_air: str | None = None
    """Matches if the air's pressure was not taken off."""
    seabed: str | None = None
    expendable: bool = False


def _field(name: str) -> str:
    """`name: value` or `name=value`."""
    return rf"^[ \t\"]*{name}[ \t]*[:=|][ \t,;]*(.{{0,80}})"


def _stated(*names: str) -> tuple[tuple[str, str], ...]:
    """A position in fields whose names have {} for Latitude or Longitude."""
    return tuple((_field(name.format("Latitude")), _field(name.format("Longitude"))) for name in names)


_BEFORE_NUMBERS = r"^(?=[ \t\"]*[-+]?\d)"
_NUMBER_CELL = r"[\" ]*[,;\t][\" ]*(-?\d[\d.,]*\d)"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_mvp_layout = partial(
    Layout,
    date=_field(r"Date [(\[]dd/mm/yyyy[)\]]"),
    time=_field(r"Time [(\[]hh.mm.ss\.s+[)\]]"),
    position=((_field(r"LAT \( ?ddmm[^)\n]{0,20}\)"), _field(r"LON \(dddmm[^)\n]{0,20}\)")),),
    nmea_angles=True,
)

LAYOUTS = (
    Layout(
        name="a Sippican probe's export (.edf)",
        signature=r"MK\d\d EXPORT DATA FILE|^\W{0,3}Date of Launch *:",
        header_end=r"^\W{0,3}(?:// *Data\W*|Depth *\(\w+\).*)$",
        columns=columns.sippican,
        date=_field("Date of Launch"),
        time=_field("Time of Launch"),
        date_order="mdy",
        expendable=True,
        position=_stated("{}"),
    ),
    Layout(
        name="an XBT drop from NOAA's SEAS",
        signature=r"^SEAS (?:ID|Version) *\|",
        header_end=r"^\W{0,20}Depth\W+Temperature.*$",
        columns=columns.last_line,
        date=r"^Year\W+(\d{4})\W+Month\W+(\d\d?)\W+Day\W+(\d\d?)",
        time=r"^Hour\W+(\d\d?)\W+Minute\W+(\d\d?)",
        seabed=_field(r"Total Water Depth \(meters\)"),
        expendable=True,
        position=_stated("{}"),
    ),
    Layout(
        name="an AML log (.aml)",
        signature=r"^\W?\[(?:MeasurementMetadata|SensorMetaData)\]|^CfgSaveAlarmSec=",
        header_end=r"^\W?\[MeasurementData\].*$",
        columns=columns.aml,
        date=_field("Date"),
        time=_field("Time"),
        date_order="mdy",
        # With its own GPS, the logger keeps the factory's position in Latitude.
        position=_stated("GPS{}", r"LocationMode=(?!Instrument).*+\s++(?:Latitude=.*+\s++)?{}"),
    ),
    Layout(
        name="an AML SeaCast log",
        signature=r"^\W?\[cast header\]|^\W?\[Instrument\]\W+Type=",
        header_end=r"^\W?\[data\].*+(?:\s++\"?[a-z].*)?$",
        columns=columns.seacast,
        date=_field("Date"),
        time=_field("Time"),
        date_order="mdy",
        position=_stated(r"\[Data\.X\](?:\n.*){{1,60}}?\n{}", "{}"),
    ),
    Layout(
        name="a CastAway CTD's export",
        signature=r"^\W?% *Cast time \(UTC\)",
        header_end=r"^\"?[a-z][a-z ]* \(.*$",
        columns=columns.last_line,
        date=r"% *Cast time \(UTC\)\W+(.{0,40})",
        date_order="mdy",
        position=tuple(
            (rf"% *{end} latitude{_NUMBER_CELL}", rf"% *{end} longitude{_NUMBER_CELL}") for end in ("Start", "End")
        ),
    ),
    Layout(
        name="a Hypack profile (.vel)",
        signature=r"^\W?FTP\W+NEW\b",
        header_end=r"^\W?FTP\W+NEW\b.*$",
        columns=columns.fixed("depth", "sound_speed"),
        date=rf"FTP\W+NEW.{{0,100}}[ \t,;]({_DATE})",
        time=r"FTP\W+NEW.{0,100}?[ \t,;](\d\d?:\d\d(?::\d\d)?)",
        date_order="mdy",
        position=(
            (r"FTP\W+NEW\W+\d[ \t,;]+(-?\d+[.,]\d+)", r"FTP\W+NEW\W+\d[ \t,;]+-?\d+[.,]\d+[ \t,;]+(-?\d+[.,]\d+)"),
        ),
    ),
    Layout(
        name="a Kongsberg sound speed datagram, as an MVP writes it",
        signature=r"^\W?\$[A-Z]{2}S[0-5]\d,\d+,\d+,",
        header_end=r"\$[A-Z]{2}S[0-5]\d(?:,\d+){6},",
        columns=columns.datagram,
        rows_end=r"^[\d.]*,[NS]?,[\d.]*,[EW],|^.{0,200}\\\W*$",
        row_count=r"\$[A-Z]{2}S\d\d,\d+,(\d+)",
        date=r"\$[A-Z]{2}S\d\d(?:,\d+){3},(\d+),(\d+),(\d+)",
        time=r"\$[A-Z]{2}S\d\d,\d+,\d+,(\d\d)(\d\d)(\d\d)",
        position=((r"^([\d.]+,[NS]),", r"^[\d.]+,[NS],([\d.]+,[EW])"),),
        nmea_angles=True,
    ),
    _mvp_layout(
        name="an MVP's processed cast (.m1)",
        signature=r"<END_OF_HEADER>\W{0,300}[a-z]{2}",
        header_end=r"<END_OF_HEADER>\W*[a-z].*+\s++.*$",
        columns=columns.names_over_units,
        skipped_rows=8,  # The least, most, mean and deviation of the way down, and of the way up.
    ),
    _mvp_layout(
        name="an MVP's raw cast",
        signature=r"^\W?(?:SER1 Type|Ndecimate):",
        header_end=r"<END_OF_HEADER>.*$",
        columns=columns.mvp_raw,
    ),
    _mvp_layout(
        name="an MVP's profile (.calc)",
        signature=r"\A\W{0,5}CALC,",
        header_end=r"^\W?DEPTH \(M\).*$",
        columns=columns.fixed("depth", "sound_speed"),
        rows_end=r"^[ \t]*(?:0[ \t]+0[ \t]+0[ \t]*$|\*\*\*)",
    ),
    Layout(
        name="an OceanScience underway CTD's cast (.asc)",
        signature=r"^\W?\*(?:DeviceType=.{0,20}UCTD|scan# +C\[)",
        header_end=_BEFORE_NUMBERS,
        columns=columns.oceanscience,
        date=r"^\W?\*Cast +\d+ +(\d\d? +\w{3} +\d{4} +[\d:]+)",
        position=((r"^\W?\*Lat +(.{0,40})", r"^\W?\*Lon +(.{0,40})"),),
    ),
    Layout(
        name="an RBR logger's export",
        signature=r"^\W?Time[\" ]?[,;\t](?!.*\blat)(?=(?:.*[,;\t])?[\" ]?Pressure[\" ]?[,;\t]).*Sea pressure",
        header_end=r"^\W?Time[\" ]?[,;\t].*$",
        columns=columns.rbr,
    ),
    Layout(
        name="a Sea & Sun probe's export (.tob)",
        signature=r"Sea & Sun Technology's",
        header_end=r"^\W?; *Datasets.*+\s++.*$",
        columns=columns.sea_and_sun,
        row_count=_field("Lines"),
        date=r"^\W?[a-z]+, +(.{6,30}\d:\d\d:\d\d(?: [AP]M)?)",
        position=((r"Lat\.?: *([^NS\n]{1,30}[NS])", r"Lon\.?: *([^EW\n]{1,30}[EW])"),),
    ),
    Layout(
        name="a Valeport MIDAS or Monitor log (.000)",
        signature=r"^\W?Previous File Location *:",
        header_end=r"^\W?Date */ *Time.*$",
        columns=columns.midas,
        date=_field("Time Stamp"),
        date_order="dmy",
        pressure_with_air=r"^Tare Setting\W+0[.,]?0*\W*$",
    ),
    Layout(
        name="a Valeport Ocean or DataLog export (.vp2, .vpd)",
        signature=r"^\W?(?:Title=Valeport|Device_?Series=|VpdVersion=)",
        header_end=r"^\W?\[Data\].*+\s++.*+\s++.*$",
        columns=columns.valeport,
        row_count=_field("RowCount"),
        date=_field("(?:Dat[ae]StartTime|Time_Stamp)"),
        pressure_with_air=r"^(?:PressureTareSubtracted=0|Pressure_Tare=0[.,]?0*)\W*$",
        position=_stated("{}"),
    ),
    Layout(
        name="a Valeport mini or rapid profiler's log",
        signature=r"^\W?Now: *\d.*+\s++\W?Battery Level:",
        header_end=r"^\W?Pressure units:.*$",
        columns=columns.valeport_mini,
        date=_field("Now"),
        date_order="dmy",
        pressure_with_air=r"^Tare: *0[.,]?0*\W*$",
    ),
    Layout(
        name="a Sonardyne profile (.pro)",
        signature=rf"\A(?:.*\n){{1,6}}{_DATE}[ \t]*\n+\d\d?:\d\d?:\d\d?[ \t]*\n",
        header_end=r"^\d\d?:\d\d?:\d\d?[ \t]*\n(?:.*\n){2,6}?(?=[ \t]*-?\d++[.,]?\d*+[ \t,;]+\d{4})",
        columns=columns.fixed("depth", "sound_speed", "salinity", "temperature"),
        date=rf"^({_DATE})[ \t]*$",
        date_order="dmy",
        time=r"^(\d\d?:\d\d?:\d\d?)[ \t]*$",
    ),
)

"""RBR's `.rsk`, a SQLite database with a column for each channel."""

import sqlite3
from contextlib import closing

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge, UnsupportedFormat
from oceanahead.ocean.findings import Findings
from oceanahead.read import names
from oceanahead.read.instruments.columns import Column
from oceanahead.read.instruments.recording import MOST_ROWS, Recording, chosen_columns, in_units
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.text import position
from oceanahead.read.source import Source

SIGNATURE = b"SQLite format 3\0"
_MOST_CHANNELS = 99


def read_rsk(source: Source, options: ReadOptions, findings: Findings) -> Recording:
    image = bytearray(source.read_bytes())
    image[18:20] = b"\1\1"  # A database in memory can have no write-ahead log.
    with closing(sqlite3.connect(":memory:")) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        try:
            database.deserialize(image)
            database.execute("PRAGMA trusted_schema = OFF")
            return _recording(database, source.label, options, findings)
        except (sqlite3.Error, ValueError, TypeError, OverflowError):
            raise InvalidInput(
                "cut_short", f"{source.label} seems to be an RBR logger's .rsk, damaged or cut short. Copy it again."
            ) from None


def _recording(database: sqlite3.Connection, label: str, options: ReadOptions, findings: Findings) -> Recording:
    # Only tables are read: a view could run any query.
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not tables >= {"data", "channels"}:
        raise UnsupportedFormat("unsupported_format", f"{label} is a SQLite database, but no RBR logger's .rsk.")
    stored = {row[1] for row in database.execute("PRAGMA table_info(data)")}
    channels = database.execute(f"SELECT longName, units FROM channels ORDER BY channelID LIMIT {_MOST_CHANNELS}")
    columns = {
        field: Column(str(name), str(units or ""))
        for number, (name, units) in enumerate(channels, 1)
        if (field := f"channel{number:02}") in stored
    }
    listed, fields = list(columns.values()), list(columns)
    chosen = chosen_columns(listed, options, label)
    (count,) = database.execute("SELECT count(*) FROM data").fetchone()
    if not count:
        raise InvalidInput("no_data", f"{label} holds no converted samples. Open it once in Ruskin.")
    if count > MOST_ROWS:
        raise TooLarge("too_large", f"{label} has over {MOST_ROWS:,} rows. Export a shorter period.")
    rows = database.execute(f"SELECT tstamp, {', '.join(fields[at] for at in chosen.values())} FROM data ORDER BY 1")
    stamps, *values = np.fromiter(rows, (np.float64, len(chosen) + 1), count).T
    if not ((stamps >= 0) & (stamps < 1e13)).all():
        raise ValueError
    time = (stamps // 1000).astype(np.int64).astype("datetime64[s]")
    units = {part: listed[at].units for part, at in chosen.items()}
    fix = database.execute("SELECT latitude, longitude FROM geodata").fetchone() if "geodata" in tables else None
    return Recording(
        in_units(dict(zip(chosen, values, strict=True)), units, options, findings),
        time[0],
        position(*(fix or (None, None))),
        time_of_row=lambda row: time[row],
        pressure_has_air="pressure" in chosen and names.plain(listed[chosen["pressure"]].name) == "pressure",
    )

"""Times and positions that a table spreads over several columns."""

import numpy as np
import pytest

from oceanahead.read.inputs import read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source


def cast(headers, cells, separator=","):
    decimal = "," if separator == ";" else "."
    rows = [[*headers.split(), "depth", "sound_speed"]]
    rows += [[*cells.split(), str(depth), f"{1500 - depth // 10}{decimal}5"] for depth in (0, 10, 20, 50)]
    text = "\n".join(map(separator.join, rows))
    return read_profiles([Source("cast.csv", text.encode())], ReadOptions())


@pytest.mark.parametrize(
    ("headers", "cells", "separator", "time"),
    [
        ("date hour_utc", "2024-03-01 18", ",", "2024-03-01T18:00"),
        ("year month day hour_utc", "2024 3 1 18", ",", "2024-03-01T18:00"),
        ("date hour minute", "2024-03-01 18 30", ";", "2024-03-01T18:30"),
        ("year month day hour", "24 3 1 18", ",", "2024-03-01T18:00"),
    ],
)
def test_every_part_of_a_time_counts(headers, cells, separator, time):
    assert cast(headers, cells, separator).time[0] == np.datetime64(time)


@pytest.mark.parametrize(
    ("headers", "cells", "place"),
    [
        ("lat_deg lat_min lon_deg lon_min", "50 30 -0 45", (50.5, -0.75)),
        ("lat_deg lat_min lat_sec lon_deg lon_min lon_sec", "44 30 36 -124 30 36", (44.51, -124.51)),
    ],
)
def test_every_part_of_a_position_counts(headers, cells, place):
    read = cast(f"date {headers}", f"2024-03-01 {cells}")
    assert np.ravel([read.lat, read.lon]) == pytest.approx(place)

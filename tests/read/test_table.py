import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.read.source import Source
from oceanahead.read.table import read_table

CLEAN = "time,depth,speed\n2024-03-01,0,1534.25\n2024-03-14,1200,-1.5\n"


def read(text):
    table = read_table(Source("t.csv", text.encode()), {"depth", "speed"}.__contains__)
    return table.times(), [table.numbers(table.named(name)) for name in ("depth", "speed")]


def times(*cells, header="time"):
    return read("\n".join([f"depth;speed;{header}", *(f"1;2;{cell}" for cell in cells)]))[0].astype(str).tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n,,\r\n  \r\n"),
        CLEAN.replace("-1.5", "−1.5"),
        "\ufeff" + CLEAN.upper(),
        "sep=,\nSpeed by depth and time, leg 2\n\nExported,2024-04-01\n" + CLEAN,
        "# " + CLEAN + "# the end\n",
        CLEAN.replace("speed\n", "speed\nUTC,m,m/s\n"),
        CLEAN.replace("\n2024-03-14", "\ntime,depth,speed\n2024-03-14"),
        "Time;Depth (m);Speed [m/s]\n01.03.2024;0;1.534,25\n14.03.2024;1.200;-1,5\n",
        'time,depth,speed\n"Mar 1, 2024",0,"1,534.25"\n"March 14, 2024","1,200",-1.5\n',
        'time,depth,speed\n3/1/24,0,"1 534,25"\n3/14/24,1200,"-1,5"\n',
        "Year,Month,Day,depth,speed\n2024,3,1,0,1534.25\n2024,3,14,1200,-1.5\n",
    ],
)
def test_a_table_as_people_save_it_is_the_clean_one(text):
    for found, expected in zip(read(text), read(CLEAN), strict=True):
        assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("cell", "header"),
    [
        ("2024-03-14T16:30:00+02:00", "time"),
        ("2024/03/14 14:30", "time"),
        ("3/14/2024 2:30 PM", "time"),
        ("14-Mar-24 14:30:00.000 UTC", "time"),
        ("20240314T143000Z", "time"),
        ("202403141430", "time"),
        ("1710426600", "time"),
        ("14,5", "time (hours since 2024-03-14)"),
        ("14/03/2024;14:30", "date;time"),
        ("20240314;1430", "date;time"),
        ("14/03/2024;14:30", "date (dd/mm/yyyy);time (hh:mm)"),
        ("2024-03-14;14", "date;hour"),
        ("2024;3;14;14;30", "year;month;day;hour;minute"),
    ],
)
def test_spellings_of_one_moment(cell, header):
    assert times(cell, header=header) == ["2024-03-14T14:00:00" if header == "date;hour" else "2024-03-14T14:30:00"]


def test_a_header_settles_the_order_of_day_and_month():
    assert times("01/03/2024", header="date (mm/dd/yyyy)") == ["2024-01-03T00:00:00"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,depth,speed\n01/03/2024,0,1\n", "line 2.*may be 2024-03-01 or 2024-01-03"),
        ("date,depth,speed\n13/03/2024,0,1\n03/14/2024,0,1\n", "line 3.*order"),
        ("date,depth,speed\n45352,0,1\n", "no origin"),
        ("time (local),depth,speed\n2024-03-01 10:00,0,1\n", "Give UTC"),
        ("time,depth,speed\n2024-03-01 10:00 EST,0,1\n", "not a time"),
        ("time,depth,speed\nnow,0,1\n", "not a time"),
        ("time,depth,speed\n2024-02-30,0,1\n", "not a time"),
        ("time;depth;speed\n2024-03-01;1,200;1\n", "may be 1200 or 1.2"),
        (CLEAN + "2024-03-15,5,1534,25\n", "line 4 has more cells"),
        (CLEAN + "2024-03-15,5,5,1534,25\n", "line 4 has more cells"),
        (CLEAN.replace(",", " ") + "2024-03-15 1534\n", "line 4 has fewer cells"),
        (CLEAN + "\n2024-03-15,#DIV/0!,1\n", "'depth', line 5: '#DIV/0!' is not a number"),
        (CLEAN + "2024-03-15,1534\n", "line 4 has fewer cells"),
        (CLEAN + "Total,1200,3\n", "line 4 is a row of totals"),
        (CLEAN + '2024-03-15,"5,1\n', "quote"),
        ("time,depth,speed\n", "no rows"),
        (" \n", "empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_line(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=8), st.sampled_from([",;", ".,", ".\t"]))
def test_numbers_survive_either_decimal_mark(numbers, marks):
    rows = [marks[1].join(["2024-03-01", f"0{marks[0]}5", repr(number).replace(".", marks[0])]) for number in numbers]
    np.testing.assert_allclose(read("\n".join([marks[1].join(["time", "depth", "speed"]), *rows]))[1][1], numbers)


@given(st.integers(0, len(CLEAN)), st.text(',;"\n\t .-:/e09aT#', max_size=6), st.integers(0, 12))
def test_a_damaged_table_is_read_or_refused_but_never_crashes(at, typed, cut):
    try:
        _, (depth, speed) = read(CLEAN[:at] + typed + CLEAN[at + cut :])
    except OceanAheadError as refusal:
        assert "t.csv" in refusal.detail  # noqa: PT017
    else:
        assert depth.shape == speed.shape

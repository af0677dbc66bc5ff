import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.ocean.positions import parse_position, to_glider_form


@pytest.mark.parametrize(
    "text",
    [
        "36.5,-40.25",
        " 36.5  −40.25 ",
        "(36.5; -40.25)",
        "36.5N 40.25W",
        "36.5n,40.25w",
        "40.25 W, 36.5 N",
        "36 30.0 N 40 15.0 W",
        "N36 30 W040 15",
        "36°30'00\"N, 40°15′W",
        "36 30, -40 15",
        "3630.000 N -4015.000 E",
        "3630.000N 04015.000W",
        "3630N 04015W",
        "3630.00,-04015.00",
    ],
)
def test_every_spelling_is_the_same_place(text):
    assert parse_position(text) == pytest.approx((36.5, -40.25))


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("-0 30, -0 15", (-0.5, -0.25)),
        ("10.5E 20.25N", (20.25, 10.5)),
        ("1e-05,2", (1e-5, 2)),
        ("5430.000 N 15.000 E", (54.5, 0.25)),
        ("-030.000 N -15930.000 E", (-0.5, -159.5)),
        ("0030.000 N -0215.000 E", (0.5, -2.25)),
        ("134.15,33.05", (134.15, 33.05)),
    ],
)
def test_signs_and_small_numbers(text, place):
    assert parse_position(text) == pytest.approx(place)


@pytest.mark.parametrize(
    "text",
    [
        *("", "36.5", "here", "36,5,-40,25", "36 30 40 15", "36.5 30 N 40 W", "36 75 N 40 W", "36 N 40 S"),
        *("36 N -40 W", "3675.000 N -4015.000 E", "69696969.000 N 69696969.000 E", "36.5.1,2", "1," * 60),
    ],
)
def test_what_is_not_clearly_one_place_is_refused(text):
    with pytest.raises(ValueError, match=r"give|write|minutes"):
        parse_position(text)


@pytest.mark.parametrize(
    ("degrees", "decimals", "text"),
    [
        (-70.5344, 4, "-7032.0640"),
        (-0.5, 4, "-030.0000"),
        (-0.01, 2, "-000.60"),
        (-1e-9, 2, "000.00"),
        (41.9999999, 4, "4200.0000"),
        (-0.99995, 2, "-100.00"),
    ],
)
def test_degrees_and_minutes(degrees, decimals, text):
    assert to_glider_form(degrees, decimals) == text


@given(st.floats(-180, 180))
def test_degrees_and_minutes_read_back(degrees):
    text = to_glider_form(degrees, 2, 3)
    whole, minutes = int(text[-8:-5]), float(text[-5:])
    assert minutes < 60
    assert (whole + minutes / 60) * (-1 if text[0] == "-" else 1) == pytest.approx(degrees, abs=0.00501 / 60)

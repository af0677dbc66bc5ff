import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.errors import InvalidInput
from tests.read.profiles.cast_builders import (
    ABSOLUTE,
    CONDUCTIVITY,
    DAYS,
    DEPTH,
    LAT,
    LON,
    POTENTIAL,
    PRESSURE,
    SALINITY,
    SPEED,
    TEMPERATURE,
    notes,
    read,
    table,
)

HERE = {"lat": LAT, "lon": LON}


@pytest.mark.parametrize(
    "columns",
    [
        {"depth": DEPTH, "temperature": TEMPERATURE, "salinity": SALINITY},
        {"PRES": PRESSURE, "TEMP": TEMPERATURE, "PSAL": SALINITY},
        {"depth": PRESSURE, "pressure": PRESSURE, "temperature": TEMPERATURE, "salinity": SALINITY},
        {"Pressure (bar)": PRESSURE / 10, "Temperature [°F]": TEMPERATURE * 1.8 + 32, "Salinity (PSU)": SALINITY},
        {"depth_ft": DEPTH / 0.3048, "temp_k": TEMPERATURE + 273.15, "sal_psu": SALINITY},
        {"z": -DEPTH, "thetao": POTENTIAL, "so": SALINITY},
        {"depth": DEPTH, "temperature": TEMPERATURE, "Salinity (g/kg)": ABSOLUTE},
        {"depth": DEPTH, "temperature": TEMPERATURE, "Conductivity (S/m)": CONDUCTIVITY / 10},
        {"depth": DEPTH, "temperature": TEMPERATURE, "Conductivity (µS/cm)": CONDUCTIVITY * 1000},
        {"depth": DEPTH, "temperature": TEMPERATURE, "salinity": SALINITY, "sound_speed": SPEED + 0.4},
        {"pres": PRESSURE, "temp": TEMPERATURE, "temp_adjusted": "", "psal": 30, "psal_adjusted": SALINITY},
        {"Depth (m)": DEPTH, "Sound Velocity (ft/s)": SPEED / 0.3048},
    ],
    ids=lambda columns: " ".join(columns),
)
def test_every_way_to_state_the_water_gives_the_teos10_check_values(columns):
    profiles = read(table(**HERE, **columns))
    assert_allclose(profiles.depth, DEPTH, atol=1e-6)
    assert_allclose(profiles.sound_speed, [SPEED], atol=0.002)


@pytest.mark.parametrize(
    ("columns", "option", "way_out"),
    [
        ({"temperature": TEMPERATURE, "salinity": SALINITY}, {"position": (LAT, LON)}, "position=LAT,LON"),
        ({**HERE, "temperature": TEMPERATURE, "brine": SALINITY}, {"variables": "salinity=Brine"}, "salinity=NAME"),
        ({**HERE, "temperature": TEMPERATURE, "cond": CONDUCTIVITY}, {"units": "mS/cm"}, "units option"),
        ({**HERE, "temperature": TEMPERATURE + 273.15, "salinity": SALINITY}, {"units": "K"}, "option units"),
        ({"sound_speed": SPEED / 0.3048}, {"units": "ft/s"}, "option units"),
    ],
)
def test_a_refusal_names_the_option_that_cures_it(columns, option, way_out):
    text = table(depth=DEPTH, **columns)
    with pytest.raises(InvalidInput, match=way_out):
        read(text)
    assert_allclose(read(text, **option).sound_speed, [SPEED], atol=0.002)


def test_own_sound_speed_serves_where_there_is_no_position():
    profiles = read(table(depth=DEPTH, temperature=TEMPERATURE, salinity=SALINITY, sound_speed=SPEED + 0.4))
    assert_allclose(profiles.sound_speed, [SPEED + 0.4])
    assert "own sound speed" in notes(profiles)


def test_two_columns_that_could_be_one_quantity_are_refused():
    with pytest.raises(InvalidInput, match="could be sound_speed"):
        read("time,depth,sound_speed,Sound Speed\n2024-03-01,0,1500,1510\n2024-03-01,9,1501,1511\n")


@pytest.mark.parametrize("salinity", [np.full(4, 10.0), TEMPERATURE])
def test_swapped_columns_are_refused_with_that_guess(salinity):
    with pytest.raises(InvalidInput, match="swapped"):
        read(table(**HERE, depth=DEPTH, temperature=35.0, salinity=salinity))


def test_flagged_and_filled_values_are_dropped_with_notes():
    temperature = [25, 30, -9999, 1.5]
    columns = {"depth": [*DEPTH, 50], "temp": [*temperature, 24], "temp_qc": [1, 4, 1, 2, 1], "psal": [*SALINITY, 35]}
    profiles = read(table(**HERE, **columns))
    assert_array_equal(np.isnan(profiles.sound_speed), [[False, False, True, True, False]])
    assert "1 sample(s) by their quality flags" in notes(profiles)
    assert "1 impossible value(s) of temperature" in notes(profiles)


def test_rows_in_any_order_and_a_column_for_each_depth_are_the_same_series():
    speed = SPEED + np.arange(3)[:, None]
    order = np.random.default_rng(0).permutation(12)
    long = table(DAYS.repeat(4)[order], depth=np.tile(DEPTH, 3)[order], sound_speed=speed.ravel()[order])
    wide = table(DAYS, **{f"{depth:g} m": speed[:, level] for level, depth in enumerate(DEPTH)})
    for profiles in (read(long), read(wide)):
        assert_array_equal(profiles.time, DAYS)
        assert_array_equal(profiles.depth, DEPTH)
        assert_allclose(profiles.sound_speed, speed)


def test_a_time_given_twice_merges_if_equal_and_is_refused_by_date_if_not():
    one, other = (table(depth=DEPTH, sound_speed=SPEED + more) for more in (0, 2))
    assert_allclose(read(one, one).sound_speed, read(one + one).sound_speed)
    for contents in ((one, other), (one + other,)):
        with pytest.raises(InvalidInput, match="2024-03-01") as refusal:
            read(*contents)
        assert refusal.value.code == "repeated_time"


def test_a_gridded_table_needs_a_position():
    text = table(lat=np.repeat([20.0, 20.25], 4), lon=LON, depth=np.tile(DEPTH, 2), sv=[*SPEED, *SPEED + 3])
    with pytest.raises(InvalidInput, match="position=LAT,LON"):
        read(text)
    assert_allclose(read(text, position=(20.2, LON + 360)).sound_speed, [SPEED + 3])


def test_a_logger_that_stamps_every_sample_gives_one_cast_for_each_lowering():
    trip = np.r_[0:100:1.0, 100:-1:-1.0]
    time = (DAYS[:, None] + np.arange(len(trip))).ravel()
    speed = 1500 - trip / 10 + 0.5 * (np.arange(len(trip)) > 100)
    profiles = read(table(time, depth=np.tile(trip, 3), sound_speed=np.tile(speed, 3)))
    assert_array_equal(profiles.time, DAYS)
    assert_allclose(profiles.sound_speed, np.tile(1500 - profiles.depth / 10, (3, 1)))


def test_time_and_position_above_the_table():
    rows = "\n".join(f"{p},{t},{s},2" for p, t, s in zip(PRESSURE, TEMPERATURE, SALINITY, strict=True))
    profiles = read(
        f"CTD,20240301\nDATE = 20240301\nTIME = 0930\nLATITUDE = {LAT}\nLONGITUDE = {LON}\n"
        f"CTDPRS,CTDTMP,CTDSAL,CTDSAL_FLAG_W\nDBAR,ITS-90,PSS-78,\n{rows}\nEND_DATA\n"
    )
    assert profiles.time[0] == np.datetime64("2024-03-01T09:30")
    assert_allclose(profiles.sound_speed, [SPEED], atol=0.002)


def test_crops():
    text = table(DAYS.repeat(4), **HERE, depth=np.tile(DEPTH, 3), sound_speed=np.tile(SPEED, 3))
    profiles = read(text, since="2024-03-02", until="2024-03-11", max_depth=1000)
    assert (profiles.time.tolist(), profiles.depth.tolist()) == (DAYS[1:2].tolist(), [0, 100, 1000])
    with pytest.raises(InvalidInput, match="outside the dates or the box"):
        read(text, box="0,0,10,10")


def test_a_column_with_gaps_is_backed_by_its_twin():
    profiles = read(
        table(
            **{"lat": LAT, "Longitude (°W)": -LON},
            pressure=[*PRESSURE[:2], "", ""],
            depth=DEPTH,
            temperature=TEMPERATURE,
            salinity=[*SALINITY[:3], ""],
            sound_speed=SPEED + 0.4,
        )
    )
    assert_allclose(profiles.sound_speed, [SPEED + np.array([0, 0, 0, 0.4])], atol=0.002)
    assert profiles.lon == LON


@pytest.mark.parametrize(
    ("lat_units", "lon_units", "sign"),
    [
        ("degrees", "Degrees", 1),
        ("deg N/S", "deg E/W", 1),
        ("degS", "degW", -1),
        ("degrees_south", "decimal degrees West", -1),
        ("DEG S", "DEGW", -1),
    ],
)
def test_only_units_that_say_south_or_west_turn_the_sign(lat_units, lon_units, sign):
    profiles = read(table(**{f"lat ({lat_units})": 20, f"lon ({lon_units})": 30}, depth=DEPTH, sound_speed=SPEED))
    assert (profiles.lat, profiles.lon) == (20 * sign, 30 * sign)


@pytest.mark.parametrize(
    ("until", "count"), [("2024-03-01", 1), (" 2024-03-01", 1), ("2024-03-02T11:00", 1), ("20240302", 2)]
)
def test_a_date_alone_in_until_includes_that_whole_day(until, count):
    casts = (table(f"2024-03-0{day}T12:00", depth=DEPTH, sound_speed=SPEED) for day in (1, 2, 3))
    assert len(read(*casts, until=until).time) == count

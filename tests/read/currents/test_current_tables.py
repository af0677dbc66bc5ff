import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.read.currents.current_builders import assert_holds, grid, read, refusal

HEADER = "time,lat,lon,u (m/s),v (m/s)\n"


def rows_of(dataset):
    return dataset.to_dataframe().reset_index()


def test_erddap_with_its_row_of_units():
    dataset = grid(depth=[0, 5])
    rows = rows_of(dataset).assign(u=lambda t: t.u * 100, v=lambda t: t.v * 100)
    header = "time,depth,latitude,longitude,water_u,water_v\nUTC,m,degrees_north,degrees_east,cm s-1,cm s-1\n"
    assert_holds(read(header + rows.to_csv(index=False, header=False, date_format="%Y-%m-%dT%H:%M:%SZ")), dataset)


@pytest.mark.parametrize(
    "header",
    [
        "Date;Latitude;Longitude;U [cm/s];V [cm/s]",
        "TIME;LAT;LON;u_cm_s;v_cm_s",
        "time;lat;lon;Eastward velocity (cm/s);Northward velocity (cm/s)",
    ],
)
def test_as_a_spreadsheet_saves_it(header):
    dataset = grid()
    rows = rows_of(dataset).assign(u=lambda t: t.u * 100, v=lambda t: t.v * 100)
    text = rows.to_csv(index=False, header=False, sep=";", decimal=",", date_format="%d.%m.%Y", lineterminator="\r\n")
    assert_holds(read(f"\ufeffMooring survey;;;;\r\n\r\n{header}\r\n{text};;;;\r\n"), dataset)


@given(st.randoms(use_true_random=False), st.sets(st.integers(0, 59), max_size=12))
def test_rows_in_any_order_with_land_left_out(random, absent):
    dataset = grid(lat=[10, 11, 12, 13], lon=[178, 179, -180, -179, -178])
    dataset["u"].values.flat[list(absent)] = dataset["v"].values.flat[list(absent)] = np.nan
    lines = rows_of(dataset).dropna().to_csv(index=False, header=False).splitlines()
    random.shuffle(lines)
    assert_holds(read(HEADER + "\n".join(lines)), dataset)


def test_a_line_of_land_that_is_left_out_stays_between_its_neighbours():
    dataset = grid(lon=[20, 21, 22, 23, 24])
    field = read(HEADER + rows_of(dataset).query("lon != 22").to_csv(index=False, header=False))
    assert field.grid.lon.tolist() == [20, 21, 22, 23, 24]
    assert field.missing[..., 2].all()


def test_one_table_a_day_each_with_its_own_gaps():
    dataset = grid()
    for day in range(3):
        dataset["u"][day, day] = dataset["v"][day, day] = np.nan
    days = [HEADER + rows_of(dataset.isel(time=[day])).dropna().to_csv(index=False, header=False) for day in (2, 0, 1)]
    assert_holds(read(days), dataset)


def test_scattered_positions_are_points_in_the_order_given():
    field = read(
        HEADER + "2024-03-01,12,5,0.1,0\n2024-03-01,10,7,0.2,0\n2024-03-02,10,7,0.4,0\n2024-03-02,12,5,0.3,0\n"
    )
    assert (field.dims, field.grid.lat.tolist()) == (("time", "point"), [12, 10])
    assert np.allclose(field.u, [[0.1, 0.2], [0.3, 0.4]])


def test_a_mooring_has_depths_alone():
    field = read("time,depth (ft),u (m/s),v (m/s)\n2024-03-01,100,0.1,0\n2024-03-01,10,0.2,0\n")
    assert field.dims == ("time", "depth")
    assert np.allclose([field.grid.depth, field.u[0]], [[3.048, 30.48], [0.2, 0.1]])


@pytest.mark.parametrize("units", ["degrees", "Degrees", "DEGREES", "decimal degrees", "degs", "deg", "°", "+N/-S"])
def test_units_that_name_no_one_hemisphere_keep_the_sign(units):
    field = read(f"time,lat ({units}),lon ({units}),u (m/s),v (m/s)\n2024-03-01,20,30,0.1,0.2\n")
    assert (field.grid.lat.item(), field.grid.lon.item()) == (20, 30)


def test_degrees_west_are_negative():
    assert read("time,lat (deg N),lon (deg W),u (m/s),v (m/s)\n2024-03-01,10,70.5,0.1,0\n").grid.lon.tolist() == [-70.5]


def test_rows_flagged_bad_are_dropped():
    field = read("time,u (m/s),v (m/s),u_qc\n2024-03-01,0.1,0,1\n2024-03-02,99,0,4\n")
    assert field.missing.ravel().tolist() == [False, True]


def test_options_state_what_the_header_leaves_out():
    text = "when,y,x,a,b\n2024-03-01,10,20,50,-25\n"
    assert "variables" in refusal(text).detail
    names = "time=when,lat=y,lon=x,u=a,v=b"
    assert "units option" in refusal(text, variables=names).detail
    field = read(text, variables=names, units="cm/s")
    assert (field.u.item(), field.v.item(), field.grid.lat.item(), field.grid.lon.item()) == (0.5, -0.25, 10, 20)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "2024-03-01,1,2,0.1,0\n2024-03-01,1,2,0.2,0\n", "2024-03-01 is given twice"),
        (HEADER + "2024-03-01,1,2,0.1,0\n2024-03-02,,2,0.2,0\n", "line 3 has a current and no lat"),
        (HEADER + "2024-03-01,1,2,0.1,0\n2024-03-02,120,2,0.2,0\n", "line 3: lat is 120"),
        (HEADER + "2024-03-01,1,2,-9999,-9999\n", "fill value"),
        (HEADER + "".join(f"2024-03-0{day},{day},2,0.1,0\n" for day in range(1, 8)), "moving platform"),
        ("time,lat,u (m/s),v (m/s)\n2024-03-01,1,0.1,0\n", "lon=NAME"),
        ("time,u (m/s)\n2024-03-01,0.1\n", "no northward"),
        ("lat,lon,u (m/s),v (m/s)\n1,2,0.1,0\n", "time=NAME"),
        ("time,u (m/s),U (cm/s),v (m/s)\n2024-03-01,0.1,50,0\n", "Keep one"),
        ("time,u,v,units\n2024-03-01,0.1,0,m/s\n2024-03-02,5,0,cm/s\n", "mixes units"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    assert cause in refusal(text).detail

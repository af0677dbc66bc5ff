"""Each provider's kind of file, built small, and each trap that it holds."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from oceanahead import forecast_current
from oceanahead.ocean.findings import Findings
from oceanahead.read.fields.files import opened
from oceanahead.read.fields.vectors import CURRENTS
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from tests.read.currents.current_builders import (
    DAY,
    EAST,
    HOUR,
    NORTH,
    START,
    assert_holds,
    grid,
    read,
    refusal,
    saved,
)


def bare(dataset, units="m/s"):
    for name in dataset.data_vars:
        dataset[name].attrs = {"units": units} if units else {}
    return dataset


def with_2d_coordinates(dataset, turn=0.0):
    lat, lon = np.meshgrid(dataset.lat, dataset.lon, indexing="ij")
    dataset = dataset.rename(lat="Y", lon="X").drop_vars(["Y", "X"])
    return dataset.assign_coords(Latitude=(("Y", "X"), lat + turn * (lon - 20)), Longitude=(("Y", "X"), lon))


@given(st.permutations(["time", "depth", "lat", "lon"]), st.lists(st.sampled_from(["time", "depth", "lat", "lon"])))
def test_any_order_and_direction_of_dimensions(order, flipped):
    dataset = grid(depth=[0, 50])
    assert_holds(read(dataset.transpose(*order).isel(dict.fromkeys(flipped, slice(None, None, -1)))), dataset)


def test_latitude_descending_and_dimensions_swapped_give_the_same_forecast(tmp_path):
    dataset = grid(12, lat=np.arange(6) / 4, lon=np.arange(7) / 4)
    odd = saved(dataset.isel(lat=slice(None, None, -1)).transpose("lon", "time", "lat"), tmp_path / "odd.nc")
    xr.testing.assert_allclose(forecast_current(odd).sortby("lat"), forecast_current(dataset))


@pytest.mark.parametrize("flavour", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_packed_values_with_land(tmp_path, flavour):
    dataset = grid()
    dataset["u"][:, 0, 0] = dataset["v"][:, 0, 0] = np.nan
    packing = {"dtype": "i2", "scale_factor": 0.001, "add_offset": 0.5, "_FillValue": -32767}
    path = saved(dataset, tmp_path / "a.nc", format=flavour, encoding={"u": packing, "v": packing})
    assert_holds(read(path), dataset)


def test_hycom_with_its_tau_and_longitudes_to_360(tmp_path):
    dataset = grid(8, lon=[285, 286], depth=[0, 2], step=3 * HOUR)
    hycom = dataset.rename(u="water_u", v="water_v").assign(
        tau=("time", np.zeros(8), {"units": "hours since analysis"})
    )
    assert_holds(read(saved(hycom, tmp_path / "a.nc"), box="0,-80,20,-70"), dataset)


def test_rtofs_with_separable_2d_coordinates_and_a_huge_fill(tmp_path):
    dataset = grid(lon=[380, 381, 382], depth=[0, 5])
    dataset["u"][:, 1] = dataset["v"][:, 1] = np.nan
    rtofs = with_2d_coordinates(dataset).rename(time="MT", depth="Depth", u="u_velocity", v="v_velocity")
    rtofs.coords["Date"] = ("MT", [20240301.0, 20240302.0, 20240303.0], {"units": "day as %Y%m%d.%f"})
    path = saved(rtofs, tmp_path / "a.nc", encoding={n: {"_FillValue": 1.2676506e30} for n in rtofs.data_vars})
    assert_holds(read(path), dataset)


def test_rtofs_surface_files_have_a_layer_and_no_depth():
    surface = grid().expand_dims(Layer=[1], axis=1)
    surface["Layer"].attrs = {"units": "layer", "positive": "down", "axis": "Z"}
    assert_holds(read(surface), grid())


def test_a_time_that_the_current_does_not_share_a_dimension_with():
    day = grid(1)
    assert_holds(read(day.isel(time=0, drop=True).assign_coords(time=day.time)), day)


def test_in_situ_files_give_positions_dimensions_of_their_own():
    mooring = grid(lat=None, lon=None, depth=[0, 1]).drop_vars("depth").rename(time="TIME", u="EWCT", v="NSCT")
    mooring["DEPH"] = (("TIME", "depth"), [[5, 20], [5, np.nan], [5, 20]])
    field = read(mooring.assign_coords(LATITUDE=[40.0] * 3, LONGITUDE=[3.0] * 3))
    assert (field.grid.depth.tolist(), field.grid.lat.tolist(), field.grid.lon.tolist()) == ([5, 20], [40], [3])
    assert refusal(mooring.assign_coords(LATITUDE=[40.0, 41, 42], LONGITUDE=[3.0] * 3)).code == "moving_platform"


def test_position_places_a_mooring_and_nothing_else():
    assert read(grid(lat=None, lon=None, depth=[5, 9]), position="40,-3").grid.lon.tolist() == [-3]
    assert "box" in refusal(grid(), position="11,21").detail


def test_a_box_south_of_a_bent_arctic_is_a_grid():
    dataset = grid()
    bent = with_2d_coordinates(dataset)
    bent["Latitude"].values[-1] += [0, 0.2, 0.4, 0.6]
    assert_holds(read(bent, box="9,0,11,30"), dataset.isel(lat=[0, 1]))


@pytest.mark.parametrize("calendar", ["julian", "noleap", "360_day"])
def test_oscar_takes_the_total_current_and_dates_as_they_read(tmp_path, calendar):
    dataset = grid()
    oscar = bare(dataset.copy(deep=True), "meter/sec").transpose("time", "lon", "lat")
    for name, compass in (("u", "east"), ("v", "north")):
        oscar[f"{name}g"] = (oscar[name] / 2).assign_attrs(
            standard_name=f"geostrophic_{compass}ward_sea_water_velocity"
        )
    oscar["time"] = ("time", [0, 1, 2], {"units": "days since 2024-3-1", "calendar": calendar})
    oscar = oscar.swap_dims(lat="latitude", lon="longitude")
    assert_holds(read(saved(oscar, tmp_path / "a.nc")), dataset)
    with xr.open_dataset(tmp_path / "a.nc") as decoded:
        assert_holds(read(decoded), dataset)


def test_longitudes_from_20_to_420_lose_their_repeats():
    field = read(grid(lon=np.arange(20, 421, 10)))
    assert field.grid.lon.tolist() == list(range(20, 380, 10))


def test_duacs_takes_the_current_and_not_its_anomaly():
    dataset = grid()
    duacs = bare(dataset.rename(u="ugos", v="vgos").assign(ugosa=dataset.u * 0, vgosa=dataset.v * 0).copy(deep=True))
    assert_holds(read(duacs), dataset)
    assert refusal(duacs[["ugosa", "vgosa"]]).code == "no_currents"


def test_a_wind_called_u_is_not_a_current():
    wind = grid()
    wind.u.attrs["standard_name"], wind.v.attrs["standard_name"] = "eastward_wind", "northward_wind"
    assert refusal(wind).code == "no_currents"


def test_two_currents_with_one_standard_name_need_a_choice():
    dataset = grid()
    twice = dataset.rename(u="a", v="b").assign(c=dataset.u.copy(data=dataset.u.values * 0))
    assert "u=NAME" in refusal(twice).detail
    assert_holds(read(twice, variables="u=A"), dataset)
    assert "'nope'" in refusal(twice, variables="u=nope").detail
    assert refusal(twice, variables="w=a").code == "bad_option"


@pytest.mark.parametrize("meanings", [{"flag_values": [1, 2, 4], "flag_meanings": "good probably_good bad_data"}, {}])
def test_radar_values_flagged_bad_are_dropped(meanings):
    dataset = grid()
    flags = np.ones(dataset.u.shape, "i1")
    flags[0, 0, :2] = [2, 4]
    field = read(dataset.assign(u_quality_control=(dataset.u.dims, flags, meanings)))
    assert np.argwhere(field.missing).tolist() == [[0, 0, 1]]
    assert "Dropped 1 current(s) by their quality flags." in field.notes


def test_zeros_under_a_land_mask_are_land():
    dataset = grid()
    sea = np.ones((4, 3), "i1")
    sea[2, 1] = 0
    field = read(dataset.assign(mask=(("lon", "lat"), sea, {"standard_name": "sea_binary_mask"})))
    assert np.argwhere(field.missing.all(axis=0)).tolist() == [[1, 2]]


def test_50_is_converted_if_cm_per_s_and_refused_if_m_per_s():
    fifty = grid() * 0 + 50
    assert np.allclose(read(bare(fifty, "cm/s")).u, 0.5)
    assert refusal(bare(fifty, "m/s")).code == "impossible_speed"


@pytest.mark.parametrize(
    ("fill", "units"), [(-9999, "m/s"), (-9999, "cm/s"), (-999, "mm/s"), (99.99, "cm/s"), (1e30, "m/s")]
)
def test_undeclared_fill_values_are_never_currents(fill, units):
    dataset = bare(grid(), units)
    dataset["u"][1, 1, 1] = dataset["v"][1, 1, 1] = fill
    assert refusal(dataset).code == "impossible_speed"


@pytest.mark.parametrize("units", [None, "furlongs", "1"])
def test_missing_or_unknown_units_name_the_option(units):
    dataset = bare(grid(), units)
    assert "units option" in refusal(dataset).detail
    assert np.allclose(read(dataset, units="knots").u, dataset.u * 1852 / 3600)


def test_the_units_option_does_not_overrule_the_file():
    assert refusal(grid(), units="cm/s").code == "conflicting_units"


@pytest.mark.parametrize(
    ("lon", "box", "wanted"),
    [
        ([170, 175, 180, 185, 190], "0,-176,20,-174", [185]),
        ([170, 175, 180, 185, 190], "0,174,20,-174", [175, 180, 185]),
        (range(0, 360, 5), "0,-10,20,5", [350, 355, 0, 5]),
        (range(-180, 180, 5), "0,170,20,185", [170, 175, -180, -175]),
        ([-10, 0, 10], "0,-180,20,180", [-10, 0, 10]),
    ],
)
def test_a_box_is_found_in_any_longitude_convention(tmp_path, lon, box, wanted):
    dataset = grid(lon=lon)
    field = read(saved(dataset, tmp_path / "a.nc"), box=box)
    assert field.grid.lon.tolist() == wanted
    assert_holds(field, dataset.sel(lon=wanted))


def test_cropping_by_depth_and_dates():
    dataset = grid(6, depth=[0, 10, 100], start=START + 12 * HOUR)
    field = read(dataset, max_depth=10, since="2024-03-02", until="2024-03-04")
    assert_holds(field, dataset.isel(time=[1, 2, 3], depth=[0, 1]))
    assert "2024-03-06" in refusal(dataset, since="2025-01-01").detail
    assert "10,20,12,23" in refusal(dataset, box="50,0,60,10").detail


@pytest.mark.parametrize(
    ("values", "attributes"), [([0, -10], {"positive": "up"}), ([0, 1000], {"units": "cm"}), ([0, -10], {})]
)
def test_depths_become_metres_down(values, attributes):
    assert read(grid(depth=[0, 1]).assign_coords(depth=("depth", values, attributes))).grid.depth.tolist() == [0, 10]


def test_a_mean_stamped_at_its_end_belongs_to_the_day_it_covers(tmp_path):
    dataset = grid(start=START + DAY)
    dataset["time_bnds"] = (("time", "nv"), np.stack([dataset.time - DAY, dataset.time], axis=1))
    dataset["time"].attrs["bounds"] = "time_bnds"
    dataset["time"].encoding["units"] = "hours since 2000-01-01"
    field = read(saved(dataset, tmp_path / "a.nc"))
    assert field.time[0] == START + 12 * HOUR
    assert field.frame_span == DAY


def with_bounds(start, span, stamp, **attributes):
    dataset = grid(start=start + stamp, step=span)
    begins = dataset.time - stamp
    dataset["time_bnds"] = (("time", "nv"), np.stack([begins, begins + span], axis=1))
    dataset["time"].attrs["bounds"] = "time_bnds"
    dataset["time"].encoding["units"] = "minutes since 2000-01-01"
    for values in dataset.data_vars.values():
        values.attrs |= attributes
    return dataset


@pytest.mark.parametrize("hours", [1, 3, 6, 24])
@pytest.mark.parametrize("stamped_at", [0, 0.5, 1])
def test_a_mean_holds_at_the_middle_of_its_bounds_wherever_it_is_stamped(tmp_path, hours, stamped_at):
    start, span = START - HOUR, hours * np.timedelta64(3600, "s")
    field = read(saved(with_bounds(start, span, stamped_at * span), tmp_path / "a.nc"))
    assert field.time[0] == start + span // 2


def test_snapshots_keep_their_stamps_whatever_their_bounds(tmp_path):
    field = read(saved(with_bounds(START, 3 * HOUR, 0 * HOUR, cell_methods="time: point"), tmp_path / "a.nc"))
    assert field.time[0] == START
    assert field.is_snapshots


def test_a_mooring_that_swings_is_one_place_and_a_ship_is_not():
    mooring = grid(lat=None, lon=None, depth=[10, 20])
    swinging = mooring.assign_coords(lat=("time", [5.0, 5.001, np.nan]), lon=("time", [179.999, -179.999, np.nan]))
    assert read(swinging).dims == ("time", "depth")
    assert read(swinging).grid.lon[0] == pytest.approx(180)
    assert (
        refusal(mooring.assign_coords(lat=("time", [5.0, 6, 7]), lon=("time", [1.0, 1, 1]))).code == "moving_platform"
    )


def test_a_long_table_in_netcdf_becomes_a_grid(tmp_path):
    dataset = grid()
    table = dataset.stack(row=["lon", "time", "lat"]).reset_index("row").reset_coords()
    assert_holds(read(saved(table, tmp_path / "a.nc")), dataset)


def test_grids_that_cannot_be_converted_are_refused():
    staggered = grid().assign(v=(("time", "lat_v", "lon"), np.zeros((3, 2, 4)), NORTH))
    sigma = grid(depth=[0, 1]).rename(depth="s_rho").assign_coords(s_rho=[-0.9, -0.1])
    assert "Regrid" in refusal(staggered).detail
    assert "without the seabed's depth" in refusal(sigma).detail
    assert "does not say whether it runs east" in refusal(bare(with_2d_coordinates(grid(), turn=0.3))).detail


def test_an_ensemble_is_refused_by_its_dimension():
    assert "'member'" in refusal(grid().expand_dims(member=2)).detail


def test_without_coordinates_rows_are_days():
    values = np.ones((4, 2), "f4")
    field = read(xr.Dataset({"u": (("time", "point"), values, EAST), "v": (("time", "point"), values, NORTH)}))
    assert (field.time, field.grid.lat, field.dims) == (None, None, ("time", "point"))


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_a_zarr_store_loads_tile_by_tile(tmp_path):
    dataset = grid(5, depth=[0, 9])
    dataset.transpose("lon", "lat", "depth", "time").to_zarr(tmp_path / "store")
    assert_holds(read(tmp_path / "store"), dataset)
    with opened(Source.at(tmp_path / "store"), CURRENTS, ReadOptions()) as stored:
        tile = stored.load(np.r_[1:3], {"depth": np.r_[1], "lat": np.r_[0:2], "lon": np.r_[2:4]}, Findings())["v"]
    assert np.array_equal(tile, dataset.v[1:3, 1:2, 0:2, 2:4])


@pytest.mark.parametrize("flavour", ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT"])
def test_a_file_cut_short_is_refused_without_its_path(tmp_path, flavour):
    path = saved(grid(), tmp_path / "cut.nc", format=flavour)
    path.write_bytes(path.read_bytes()[:-8])
    error = refusal(path)
    assert (error.code, str(tmp_path) in error.detail) == ("bad_netcdf", False)


def test_size_is_checked_before_loading():
    huge = np.broadcast_to(np.float32(0), (2000, 900, 900))
    axes = {"time": START + DAY * np.arange(2000), "lat": np.arange(900) / 100, "lon": np.arange(900) / 100}
    dataset = xr.Dataset({"u": (tuple(axes), huge, EAST), "v": (tuple(axes), huge, NORTH)}, axes)
    assert refusal(dataset).status == 413
    assert read(dataset, last_days=2).u.shape == (2, 900, 900)

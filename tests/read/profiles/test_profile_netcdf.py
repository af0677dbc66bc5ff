import io

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.errors import InvalidInput
from oceanahead.read.options import ReadOptions
from oceanahead.read.profiles.files import from_dataset
from tests.read.profiles.cast_builders import (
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
)

WATER = {"PRES": PRESSURE, "TEMP": TEMPERATURE, "PSAL": SALINITY}


def argo():
    """Raw values are right only in the real-time profile, and adjusted ones only in the others."""
    dims, real_time = ("N_PROF", "N_LEVELS"), np.array([[False], [False], [True]])
    dataset = xr.Dataset({"JULD": ("N_PROF", DAYS), "DATA_MODE": ("N_PROF", np.array([b"D", b"A", b"R"]))})
    dataset["LATITUDE"], dataset["LONGITUDE"] = ("N_PROF", [LAT] * 3), ("N_PROF", [LON] * 3)
    for name in ("JULD_QC", "POSITION_QC"):
        dataset[name] = "N_PROF", np.full(3, b"1")
    for name, values in WATER.items():
        dataset[name] = dims, np.where(real_time, values, values + 1)
        dataset[f"{name}_ADJUSTED"] = dims, np.where(real_time, np.nan, values)
        dataset[f"{name}_QC"] = dims, np.where(real_time, b"1", np.full(4, b"4"))
        dataset[f"{name}_ADJUSTED_QC"] = dims, np.where(real_time, b" ", np.full(4, b"2"))
    return dataset


def grid(lon=(-158.5, -158.0, -157.5)):
    """Every cell but the middle one is a degree too warm."""
    warmer = np.ones((3, 4, 3, 3))
    warmer[:, :, 1, 1] = 0
    dims = ("time", "depth", "latitude", "longitude")
    return xr.Dataset(
        {"thetao": (dims, POTENTIAL[:, None, None] + warmer), "so": (dims, SALINITY[:, None, None] + 0 * warmer)},
        {"time": DAYS, "depth": DEPTH, "latitude": [20.5, 20, 19.5], "longitude": list(lon)},
    )


def glider(depth, **more):
    along = {"TIME": DAYS[0] + 20 * np.arange(len(depth)), "PRES": depth, "TEMP": 25 - depth / 10, **more}
    along |= {"LATITUDE": np.where(depth < 1, LAT, np.nan), "LONGITUDE": np.where(depth < 1, LON, np.nan)}
    return xr.Dataset({name: ("N_MEASUREMENTS", values) for name, values in along.items()})


def test_argo_takes_adjusted_values_and_flags_by_data_mode():
    profiles = from_dataset(argo(), ReadOptions())
    assert_allclose(profiles.depth, DEPTH, atol=1e-6)
    assert_allclose(profiles.sound_speed, [SPEED] * 3, atol=0.002)


@pytest.mark.parametrize("flag", [b"0", b"3", b"4", b"8"])
def test_argo_keeps_only_flags_1_and_2(flag):
    dataset = argo()
    dataset.PSAL_ADJUSTED_QC[1, 2] = flag
    assert np.argwhere(np.isnan(from_dataset(dataset, ReadOptions()).sound_speed)).tolist() == [[1, 2]]


@pytest.mark.parametrize("name", ["JULD_QC", "POSITION_QC"])
def test_argo_profile_with_a_bad_time_or_position_is_dropped(name):
    dataset = argo()
    dataset[name][2] = b"4"
    profiles = from_dataset(dataset, ReadOptions())
    assert_array_equal(profiles.time, DAYS[:2])
    assert "flagged bad" in notes(profiles)


def test_argo_near_surface_profile_of_a_cycle_is_left_out():
    dataset = argo().isel(N_PROF=[0, 1, 1])
    dataset.TEMP_ADJUSTED[2] += 1
    dataset["VERTICAL_SAMPLING_SCHEME"] = "N_PROF", ["Primary sampling", "Primary sampling", "Near-surface sampling"]
    assert_allclose(from_dataset(dataset, ReadOptions()).sound_speed, [SPEED] * 2, atol=0.002)


def test_argo_as_copernicus_lays_it_out():
    dataset = argo().rename(JULD="TIME", JULD_QC="TIME_QC").swap_dims(N_PROF="TIME").rename_dims(N_LEVELS="DEPTH")
    dataset = dataset.drop_vars(["DATA_MODE", "LATITUDE", "LONGITUDE", "POSITION_QC"])
    for name in [name for name in dataset if name.endswith("_QC")]:
        dataset[name] = dataset[name].copy(data=np.char.replace(dataset[name].values, b" ", b"9").astype(np.int8))
    dataset = dataset.assign_coords(LATITUDE=[LAT, 0, LAT], LONGITUDE=[LON, 0, LON])
    dataset["POSITION_QC"] = "POSITION", np.array([1, 4, 1], np.int8)
    profiles = read(dataset)
    assert_array_equal(profiles.time, DAYS[::2])
    assert_allclose(profiles.sound_speed, [SPEED] * 2, atol=0.002)


def test_without_a_data_mode_a_condemned_profile_does_not_fall_back_on_raw_values():
    dataset = argo().drop_vars("DATA_MODE")
    dataset.PSAL_ADJUSTED[0], dataset.PSAL_ADJUSTED_QC[0], dataset.PSAL_QC[0] = np.nan, b"4", b"1"
    assert_array_equal(from_dataset(dataset, ReadOptions()).time, DAYS[1:])


def test_a_float_with_no_salinity_is_refused():
    with pytest.raises(InvalidInput, match="no salinity"):
        from_dataset(argo().drop_vars(["PSAL", "PSAL_ADJUSTED"]), ReadOptions())


def test_a_zero_flagged_good_above_warm_water_is_dropped():
    dataset = argo()
    dataset.TEMP[2, 0] = 0
    profiles = from_dataset(dataset, ReadOptions())
    assert np.argwhere(np.isnan(profiles.sound_speed)).tolist() == [[2, 0]]
    assert "0.0 °C" in notes(profiles)


@pytest.mark.parametrize(
    "order", [("time", "depth", "latitude", "longitude"), ("longitude", "depth", "latitude", "time")]
)
def test_grid_is_read_at_the_position_with_potential_temperature(order):
    assert_allclose(read(grid().transpose(*order), position=(20.1, 201.9)).sound_speed, [SPEED] * 3, atol=0.002)


def test_grid_across_the_dateline_finds_a_negative_longitude():
    assert read(grid(lon=(170, 185, 190)), position=(20, -175)).lon == 185


def test_potential_temperature_is_known_by_its_description_under_any_name():
    dataset = grid().rename(thetao="temp")
    dataset.temp.attrs["long_name"] = "Potential temperature"
    assert_allclose(read(dataset, position=(LAT, LON)).sound_speed, [SPEED] * 3, atol=0.002)


def test_monthly_files_on_pressure_levels_as_boa_argo_writes_them():
    dataset = grid().rename(thetao="temp", so="salt", depth="pres").assign_coords(pres=PRESSURE)
    dataset.temp[:, :, 1, 1] = TEMPERATURE
    dataset["time"] = "time", [739_311.0, 739_342, 739_372], {"units": "days since 0000-01-01"}
    profiles = read(*(dataset.isel(time=[month]) for month in (2, 0, 1)), position=(LAT, LON))
    assert profiles.time.astype("datetime64[D]").astype(str).tolist() == ["2024-03-01", "2024-04-01", "2024-05-01"]
    assert_allclose(profiles.sound_speed, [SPEED] * 3, atol=0.002)


def test_temperature_and_salinity_in_files_of_their_own():
    profiles = read(grid()[["thetao"]], grid()[["so"]], position=(LAT, LON))
    assert_allclose(profiles.sound_speed, [SPEED] * 3, atol=0.002)
    with pytest.raises(InvalidInput, match="no salinity"):
        read(grid()[["thetao"]], position=(LAT, LON))


def test_a_position_on_land_takes_the_water_beside_it():
    dataset = grid()
    dataset.thetao[:, :, 1, 2] = np.nan
    profiles = read(dataset, position=(LAT, -157.7))
    assert (profiles.lat, profiles.lon) == (LAT, LON)
    assert "nearest cell with water" in notes(profiles)


@pytest.mark.parametrize(
    ("scale", "position", "code"),
    [(1, None, "missing_position"), (1, (25, LON), "outside_data"), (np.nan, (LAT, LON), "on_land")],
)
def test_grid_refusals(scale, position, code):
    with pytest.raises(InvalidInput) as refusal:
        read(grid() * scale, position=position)
    assert refusal.value.code == code


def test_an_unknown_dimension_is_refused():
    with pytest.raises(InvalidInput, match="'member'"):
        read(grid().expand_dims(member=2), position=(LAT, LON))


def test_glider_dives_and_climbs_are_casts_and_qartod_2_is_kept():
    depth = np.tile(np.r_[0:100:2.0, 100:0:-2.0], 3)
    flags = np.where(np.arange(len(depth)) == 20, 4, 2).astype(np.int8)
    dataset = glider(depth, PSAL=np.where(flags == 4, 33.0, 35.0), qartod_PSAL_primary_flag=flags)
    profiles = read(dataset)
    assert len(profiles.time) == 6
    assert np.nanmax(np.nanmax(profiles.sound_speed, axis=0) - np.nanmin(profiles.sound_speed, axis=0)) < 0.01
    assert "1 sample(s) by their quality flags" in notes(profiles)


def test_glider_with_conductivity_alone():
    dataset = glider(PRESSURE, TEMP=TEMPERATURE, CNDC=CONDUCTIVITY / 10, PSAL=np.full(4, np.nan))
    dataset.CNDC.attrs["units"] = "S m-1"
    assert_allclose(read(dataset).sound_speed, [SPEED], atol=0.002)


def test_salinity_flagged_bad_is_not_made_again_from_conductivity():
    dataset = glider(PRESSURE, TEMP=TEMPERATURE, CNDC=CONDUCTIVITY, PSAL=SALINITY, PSAL_QC=np.full(4, 4))
    dataset.CNDC.attrs["units"] = "mS/cm"
    with pytest.raises(InvalidInput, match="quality flags"):
        read(dataset)


def test_ragged_profiles():
    dataset = xr.Dataset({name: ("obs", np.r_[values, values[:3]]) for name, values in WATER.items()})
    dataset["rows"] = "profile", [4, 3], {"sample_dimension": "obs"}
    dataset = dataset.assign(time=("profile", DAYS[:2]), lat=("profile", [LAT] * 2), lon=("profile", [LON] * 2))
    assert_allclose(read(dataset).sound_speed, [SPEED, [*SPEED[:3], np.nan]], atol=0.002)


def test_a_series_on_its_own_levels_keeps_every_value_and_our_answer_reads_back(http):
    speed = (SPEED + np.random.default_rng(0).normal(0, 1, (3, 4))).astype(np.float32)
    speed[1, 2] = np.nan
    dataset = xr.Dataset({"sound_speed": (("depth", "time"), speed.T[::-1])}, {"time": DAYS, "depth": DEPTH[::-1]})
    assert_array_equal(read(dataset).sound_speed, speed)

    body = {
        "time": DAYS.astype(str).tolist(),
        "depth": DEPTH.tolist(),
        "sound_speed": np.where(speed > 0, speed, None).tolist(),
    }
    answer = http.post("/predict/ssp?steps=2", json=body).json()
    upload = {"files": ("in.nc", io.BytesIO(bytes(dataset.to_netcdf(engine="netcdf4"))))}
    written = http.post("/predict/ssp?steps=2&format=netcdf", files=upload).content
    assert_array_equal(read(written).sound_speed, np.float32(answer["sound_speed"]))
    with xr.open_dataset(written, engine="netcdf4") as opened:
        assert opened.channel_axis_depth.values.tolist() == [step["channel_axis_depth"] for step in answer["acoustics"]]
        assert opened.depth.positive == "down"
        assert opened.time.encoding["units"] == "seconds since 1970-01-01"
        assert opened.sound_speed_std.standard_name.endswith(" standard_error")

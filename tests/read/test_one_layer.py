"""Axes, flags, valid ranges, units and cropping mean the same for every kind of data, in NetCDF and in tables."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from oceanahead.errors import InvalidInput
from oceanahead.read.inputs import read_currents, read_profiles, read_sound_field, read_wind
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

DAYS = np.array(["2024-03-01T12", "2024-03-02T12", "2024-03-03T12"], "datetime64[s]")
DEPTHS = np.array([10.0, 20, 30, 40])
# Each kind's variables, their usual value in m/s, and its reader.
KINDS = {
    "currents": (("u", "v"), 0.5, read_currents),
    "wind": (("u10", "v10"), 8.0, read_wind),
    "casts": (("sound_speed",), 1500.0, read_profiles),
    "water": (("sound_speed",), 1500.0, read_sound_field),
}
TIMES = st.sampled_from(
    [
        ("time", "hours since 2024-03-01 12", [0, 24, 48]),
        ("TIME", "days since 2024-03-01T06:00:00 -6:00", [0, 1, 2]),
        ("JULD", "days since 2024-3-1", [0.5, 1.5, 2.5]),
        ("valid_time", "seconds since 2024-03-01T12Z", [0, 86400, 172800]),
    ]
)
VERTICALS = st.sampled_from([("depth", "m", 1), ("DEPH", "ft", 1 / 0.3048), ("z", "m", -1)])
POSITIONS = st.sampled_from([("lat", "lon", "degrees_east", -40), ("LATITUDE", "LONGITUDE", "degrees_west", 40)])
SPEEDS = st.sampled_from([("m s-1", 1), ("cm/s", 100), ("ft/s", 1 / 0.3048), ("knots", 3600 / 1852)])
FAULTS = st.sampled_from(["{}_qc", "{}_flag", "qc_{}", "{}_FLAG_W", "{}_flag_i", "qc_flag", "range"])


def build(kind, time, vertical, position, speed, fault, code, bad_day):
    """One fault on one day: at 20 m or, for wind, at its one height."""
    names, usual, _ = KINDS[kind]
    sizes = {time[0]: 3} | ({} if kind == "wind" else {vertical[0]: 4})
    is_bad = np.zeros([*sizes.values()], bool)
    is_bad[(bad_day, 1)[: len(sizes)]] = True
    values = np.where(is_bad, 1.001 * usual, usual) * speed[1]
    dataset = xr.Dataset({name: ([*sizes], values, {"units": speed[0]}) for name in names})
    if fault == "range":
        dataset[names[0]].attrs["valid_max"] = 1.0005 * usual * speed[1]
    else:
        dataset[fault.format(names[0])] = [*sizes], np.where(is_bad, code, 2).astype("i1")
    lat, lon, lon_units, longitude = position
    if kind == "water":
        dataset = dataset.expand_dims({lat: [30.0, 30.5], lon: [longitude * 1.0]})
    else:
        dataset = dataset.assign_coords({lat: 30.0, lon: longitude * 1.0})
    dataset[lon].attrs["units"] = lon_units
    dataset[time[0]] = time[0], np.array(time[2], float), {"units": time[1]}
    if kind != "wind":
        dataset[vertical[0]] = vertical[0], DEPTHS * vertical[2], {"units": vertical[1]}
    return dataset, is_bad


def as_table(dataset):
    rows = dataset.to_dataframe().reset_index()
    headers = {name: f"{name} ({units})" for name in rows if (units := dataset[name].attrs.get("units"))}
    return [Source("in.csv", rows.rename(columns=headers).to_csv(index=False).encode())]


@settings(max_examples=15)
@given(TIMES, VERTICALS, POSITIONS, SPEEDS, FAULTS, st.sampled_from([3, 4, 9]), st.integers(0, 2))
def test_the_same_file_means_the_same_for_every_kind_of_data(time, vertical, position, speed, fault, code, bad_day):
    # The box's and the depth's edges lie on the data, and count as inside.
    options = ReadOptions(box=(30, 320, 31, 321), max_depth=30, until="2024-03-03T12:00")
    for kind, (names, usual, read) in KINDS.items():
        dataset, is_bad = build(kind, time, vertical, position, speed, fault, code, bad_day)
        for data in [dataset] + [as_table(dataset)] * (fault != "range" and kind != "water"):
            found = read(data, options)
            grid = getattr(found, "grid", found)
            values = found.sound_speed if kind == "casts" else found[names[-1]]
            assert_array_equal(found.time, DAYS)
            assert_allclose(grid.lon, -40)
            if kind != "wind":
                assert_allclose(grid.depth, DEPTHS[:3])
            wanted = np.where(is_bad, np.nan, usual).reshape(3, -1)[:, :3]
            assert_allclose(values.reshape(*wanted.shape, -1)[..., 0], wanted, rtol=1e-6)
            assert "Dropped" in " ".join(found.notes)


@pytest.mark.parametrize("kind", KINDS)
def test_the_units_option_never_overrules_a_file(kind):
    plain = ("time", "days since 2024-03-01", [0, 1, 2]), ("depth", "m", 1), ("lat", "lon", "degrees_east", 1)
    dataset, _ = build(kind, *plain, ("m/s", 1), "{}_qc", 1, 0)
    with pytest.raises(InvalidInput) as refusal:
        KINDS[kind][2](dataset, ReadOptions(units="ft/s"))
    assert refusal.value.code == "conflicting_units"

import gsw
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.read.inputs import read_currents, read_profiles
from oceanahead.read.options import ReadOptions
from oceanahead.read.regional.curvilinear import Curvilinear
from tests.read.regional.simulated_models import Plane, flow, fvcom, nemo, polar_stereographic, roms, warmth

START = np.datetime64("2024-03-01T00:00:00")


@pytest.fixture
def read(tmp_path):
    def read(*datasets, reader=read_currents, **options):
        paths = [tmp_path / f"{number}.nc" for number in range(len(datasets))]
        for dataset, path in zip(datasets, paths, strict=True):
            dataset.to_netcdf(path)
        return reader(paths, ReadOptions(**options))

    return read


def assert_is_the_flow(field, within=0.005, top=0.0):
    grid = field.grid
    hours = ((field.time - START) / np.timedelta64(1, "h")).reshape(-1, 1, 1, 1)
    east, north = flow(grid.lat[:, None], grid.lon, np.maximum(grid.depth, top)[:, None, None], hours)
    assert np.isfinite(field.u[:, 0]).mean() > 0.35
    assert np.nanmax(np.hypot(field.u - east, field.v - north)) < within


def positions(field):
    return np.meshgrid(field.grid.lat, field.grid.lon, indexing="ij")


def island_and_headland():
    land = np.zeros(Plane().shape, bool)
    land[6, 7] = land[17, 22] = True
    land[:15, 15] = True
    return land


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(lambda: roms(), id="as written"),
        pytest.param(lambda: roms(transform=1), id="first transform"),
        pytest.param(lambda: roms(zeta=-8), id="very low water"),
        pytest.param(lambda: roms().drop_vars("angle"), id="no angle"),
        pytest.param(lambda: roms(Plane(lon=180)), id="across the dateline"),
        pytest.param(lambda: roms(Plane(turn=200)).drop_vars("angle"), id="upside down"),
        pytest.param(lambda: roms().drop_vars("Cs_r").assign(theta_s=5.0, theta_b=2.0, Vstretching=4), id="no Cs_r"),
        pytest.param(
            lambda: roms().isel(dict.fromkeys(("xi_rho", "xi_u", "xi_v", "eta_rho", "eta_u", "eta_v"), slice(2, 20))),
            id="cut with u as large as rho",
        ),
        pytest.param(lambda: roms().isel(xi_rho=slice(1, -1), xi_v=slice(1, -1)), id="cut with its outer faces"),
    ],
)
def test_roms_becomes_east_and_north_on_depths(read, model):
    field = read(dataset := model())
    # Under a low tide, the levels nearest the seabed hold the bottom layer's current.
    assert_is_the_flow(field.cropped(None, 40))
    assert_is_the_flow(field, within=0.035)
    assert_allclose(np.diff(field.grid.lat) * 111.2, 2, rtol=0.01)
    assert dataset.h.min() <= np.nanmin(field.grid.seabed) <= dataset.h.min() + 3
    assert_array_equal(np.isfinite(field.u[0]), field.grid.depth[:, None, None] <= field.grid.seabed)


def test_depth_is_measured_from_the_moving_surface(read):
    high, low = (read(roms(zeta=zeta), max_depth=30) for zeta in (10, -10))
    assert_allclose(high.u[:, 2:], low.u[:, 2:], atol=1e-3)


def test_a_dataset_reads_as_its_file_does(read):
    assert_array_equal(read_currents(roms(), ReadOptions()).u, read(roms()).u)


def test_a_series_shares_its_grid_file_and_its_weights(read, monkeypatch):
    computed, weights = [], Curvilinear.weights
    monkeypatch.setattr(Curvilinear, "weights", lambda *arguments: computed.append(1) or weights(*arguments))
    of_the_grid = ["lat_rho", "lon_rho", "angle", "h", "mask_rho"]
    days = [roms(hours=hours).drop_vars(of_the_grid) for hours in ((4, 5), (0, 1), (2, 3))]
    field = read(*days, roms()[of_the_grid], max_depth=40)
    assert (len(field.time), len(computed)) == (6, 1)
    assert_is_the_flow(field)


def test_only_the_box_is_read(read):
    field = read(roms(), box=(49.95, -8.1, 50.05, -7.9), max_depth=40)
    assert_allclose([*field.grid.lat[[0, -1]], *field.grid.lon[[0, -1]]], [49.95, 50.05, -8.1, -7.9], atol=0.03)
    assert np.isfinite(field.u).all()
    assert_is_the_flow(field)
    with pytest.raises(InvalidInput, match=r"No cell lies in the box.*49\.\d+,-8\.\d+,50\.\d+,-7\.\d+"):
        read(roms(), box=(10, 10, 11, 11))


def test_a_roms_file_of_the_top_layer_gives_the_surface(read):
    field = read(roms().isel(s_rho=[-1]))
    assert field.grid.depth.tolist() == [0]
    assert_is_the_flow(field)


def test_missing_stretching_is_found_from_the_mean_current(read):
    whole = roms(zeta=0)
    edges = np.linspace(-1, 0, 21)[:, None, None]
    curve = np.expm1(2 * (1 - np.cosh(5 * edges)) / (np.cosh(5) - 1)) / -np.expm1(-2)
    h = (whole.h.values[:, 1:] + whole.h.values[:, :-1]) / 2
    thickness = np.diff((30 * edges + h * curve) / (30 + h), axis=0)
    cut = whole.drop_vars(["Cs_r", "hc"])
    mean = (("ocean_time", "eta_u", "xi_u"), (whole.u.values * thickness).sum(axis=1))
    assert_is_the_flow(read(cut.assign(ubar=mean), max_depth=40), within=0.008)
    with pytest.raises(InvalidInput, match="without their stretching, 'Cs_r' and 'hc'"):
        read(cut)


@pytest.mark.parametrize(
    ("model", "dropped", "cause"),
    [
        (roms, ["h"], "without the seabed's depth"),
        (roms, ["lat_rho", "lon_rho"], "Add its grid file"),
        (roms, ["v"], "no v to go with 'u'"),
        (fvcom, ["nv"], "lacks nv"),
    ],
)
def test_what_a_cut_file_lacks_is_named(read, model, dropped, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(model().drop_vars(dropped))


@pytest.mark.parametrize("files", [("u", "v", "coordinates"), ("v", "u")])
def test_nemo_files_are_paired(read, files):
    first, second = nemo(), nemo(hours=(2, 3))
    field = read(*(first[name] for name in files), second["u"], second["v"])
    assert (len(field.time), field.grid.depth.tolist()) == (4, [0.5, 10, 50])
    assert_is_the_flow(field)


def test_fvcom_becomes_a_grid_with_exact_times(read):
    field = read(fvcom(), max_depth=35)
    assert_array_equal(field.time, START + np.array([0, 3600]))
    assert_is_the_flow(field, within=0.007, top=2.05)
    assert_allclose(field.grid.seabed[np.isfinite(field.u[0, 0])], 40)


@pytest.mark.parametrize(
    "stored",
    [
        lambda dataset: dataset,
        lambda dataset: dataset.isel(Y=slice(None, None, -1)),
        lambda dataset: dataset.isel(X=slice(None, None, -1)),
        lambda dataset: dataset.transpose("time", "depth", "X", "Y"),
    ],
)
def test_a_projected_grid_is_turned_however_it_is_stored(read, stored):
    assert_is_the_flow(read(stored(polar_stereographic())), within=0.001)


@pytest.mark.parametrize("marked", ["zeros", "land_mask"])
def test_land_on_a_projected_grid(read, marked):
    dataset = polar_stereographic()
    is_land = np.zeros(dataset.u.shape[-2:], bool)
    is_land[8:11, 8:11] = True
    expected = read(dataset.assign({part: dataset[part].where(~is_land) for part in "uv"}))
    if marked == "zeros":
        dataset = dataset.assign({part: dataset[part].where(~is_land, 0) for part in "uv"})
    else:
        dataset["land_mask"] = (dataset.u.dims[-2:], is_land.astype("i1"))
    assert_array_equal(read(dataset).u, expected.u)
    assert expected.missing.sum() > read(polar_stereographic()).missing.sum()


def test_numbered_levels_are_not_taken_for_depths(read):
    layered = polar_stereographic().rename(depth="k").assign_coords(k=[1, 2])
    with pytest.raises(InvalidInput, match="have no depths"):
        read(layered)


def test_components_that_do_not_say_which_way_they_run_are_refused(read):
    dataset = polar_stereographic()
    for part in "uv":
        del dataset[part].attrs["standard_name"]
    with pytest.raises(InvalidInput, match="does not say whether it runs east or along the grid"):
        read(dataset)


@pytest.mark.parametrize(
    "model", [lambda land: [roms(land=land)], lambda land: nemo(land=land).values(), lambda land: [fvcom(land)]]
)
def test_land_stays_land(read, model):
    land, plane = island_and_headland(), Plane()
    field = read(*model(land))
    is_water = np.isfinite(field.u[0, 0])
    row, column = plane.cell_of(*positions(field))
    assert not land[np.round(row[is_water]).astype(int), np.round(column[is_water]).astype(int)].any()
    for lat, lon in zip(*plane.at(*np.nonzero(land)), strict=True):
        assert not is_water[abs(field.grid.lat - lat).argmin(), abs(field.grid.lon - lon).argmin()]
    # Short of the headland's tip, no step from cell to cell leads across it.
    seas, _ = ndimage.label(is_water & (row < 13))
    assert set(seas[is_water & (row < 13) & (column < 15)]).isdisjoint(seas[is_water & (row < 13) & (column > 15)])
    assert is_water[(row > 16) & (row < 21) & (column > 9) & (column < 19)].all()
    assert np.nanmax(np.hypot(field.u, field.v)) < 0.6


@settings(max_examples=15)
@given(turn=st.integers(0, 359), row=st.integers(2, 9), column=st.integers(2, 9))
def test_a_shoal_of_one_cell_stays_at_any_angle(turn, row, column):
    plane = Plane(12, 12, turn=turn)
    dataset = roms(plane, hours=(0,), layers=5)
    dataset.h[row, column] = 7
    field = read_currents(dataset, ReadOptions())
    lat, lon = plane.at(row, column)
    cell = abs(field.grid.lat - lat).argmin(), abs(field.grid.lon - lon).argmin()
    assert field.grid.seabed[cell] == 7
    assert field.grid.depth[np.isfinite(field.u[0, :, *cell])].max() <= 7


@pytest.mark.parametrize("model", [roms, fvcom])
def test_temperature_and_salinity_give_a_profile(read, model):
    profiles = read(model(), reader=read_profiles, position=(50.05, -8.05))
    assert_allclose((profiles.lat, profiles.lon), (50.05, -8.05), atol=0.02)
    inner = (profiles.depth >= 3) & (profiles.depth <= 35)
    depth, salinity = profiles.depth[inner], gsw.SR_from_SP(35)
    speed = gsw.sound_speed(salinity, gsw.CT_from_pt(salinity, warmth(profiles.lat, depth)), gsw.p_from_z(-depth, 50))
    assert len(depth) > 10
    assert_allclose(profiles.sound_speed[-1, inner], speed, atol=0.03)


def damaged(dataset, name, harm):
    variable = dataset[name].variable
    if harm == "drop":
        return dataset.drop_vars(name)
    if harm == "cut":
        return dataset.isel(dict.fromkeys(variable.dims[-1:], slice(1)))
    if harm == "flatten":
        return dataset.drop_vars(name).assign({name: (f"other_{name}", variable.values.ravel()[:7], variable.attrs)})
    return dataset.assign({name: (variable.dims, np.full(variable.shape, harm), variable.attrs)})


MODELS = [roms(Plane(6, 7), layers=5), fvcom(), polar_stereographic()]


@settings(max_examples=25)
@given(st.data())
def test_a_damaged_model_is_read_or_refused(data):
    dataset = data.draw(st.sampled_from(range(len(MODELS))).map(MODELS.__getitem__))
    for _ in range(data.draw(st.integers(1, 2))):
        name = data.draw(st.sampled_from(sorted(dataset.variables)))
        dataset = damaged(dataset, name, data.draw(st.sampled_from(["drop", "cut", "flatten", np.nan, 0, -1, 1e30])))
    try:
        field = read_currents(dataset, ReadOptions())
    except OceanAheadError as error:
        assert error.status < 500  # noqa: PT017
    else:
        assert not np.isinf(field.u).any()


def test_an_uploaded_model_is_converted_in_the_sandbox(http):
    body = bytes(roms(hours=(0, 24, 48)).to_netcdf(engine="netcdf4"))
    path, headers = "/predict/current?model=persistence&max_depth=0.5", {"content-type": "application/x-netcdf"}
    answer = http.post(path, content=body, headers=headers).json()
    east, _ = flow(np.array(answer["lat"])[:, None], np.array(answer["lon"]), 0, 48)
    assert np.nanmax(abs(np.array(answer["u"], float) - east)) < 0.005
    assert http.post(path, content=body[:9000], headers=headers).json()["code"] == "bad_netcdf"

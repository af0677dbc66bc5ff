"""Every real regional file against its own values, read here cell by cell."""

import gsw
import netCDF4
import numpy as np
import pyproj
import pytest
import xarray as xr
from scipy.interpolate import griddata

from oceanahead import plan_route
from oceanahead.errors import InvalidInput
from oceanahead.read.inputs import read_currents, read_profiles
from oceanahead.read.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore:WARNING. (_FillValue|valid_m)", "ignore:invalid value .* cast")


@pytest.fixture
def folder(real_data):
    return real_data / "files" / "currents"


def arrays(path, names):
    with netCDF4.Dataset(path) as file:
        for name in {"Cs_r"} & {*file.variables}:
            file[name].set_auto_mask(False)  # Its valid range is stated unpacked.
        return [np.ma.filled(file[name][:].astype(float), np.nan) for name in names.split()]


def along_rows(lat, lon):
    """A unit vector, east + 1j * north, along each row."""
    bearing = pyproj.Geod(ellps="sphere").inv(lon[:, :-2], lat[:, :-2], lon[:, 2:], lat[:, 2:])
    heading = np.exp(1j * np.radians(90 - bearing[0])) - np.exp(1j * np.radians(90 - bearing[1]))
    return np.pad(heading / abs(heading), ((0, 0), (1, 1)), "edge")


def centred(u, v, rows, columns):
    u, v = u[..., :rows, : columns - 1], v[..., : rows - 1, :columns]
    both = np.full((*u.shape[:-2], rows, columns), np.nan, complex)
    both[..., 1:-1, 1:-1] = (u[..., 1:-1, 1:] + u[..., 1:-1, :-1] + 1j * (v[..., 1:, 1:-1] + v[..., :-1, 1:-1])) / 2
    return both


def at_depth(depth, depths, currents):
    """`depths` and `currents` are on (layer, ...), from the top down."""
    columns = zip(depths.reshape(len(depths), -1).T, currents.reshape(len(depths), -1).T, strict=True)
    return np.reshape([np.interp(depth, *column) for column in columns], depths.shape[1:])


def assert_agrees(field, depth, lat, lon, own):
    """With the model's own values, interpolated in triangles to each cell."""
    level = () if depth is None else (field.grid.depth.tolist().index(depth),)
    ours, shrink = field.u[-1, *level] + 1j * field.v[-1, *level], np.cos(np.radians(lat.mean()))
    points = lat.ravel(), shrink * ((lon.ravel() + 180) % 360 - 180)
    expected = griddata(points, own.ravel(), (field.grid.lat[:, None], shrink * field.grid.lon))
    known = np.isfinite(ours - expected)
    assert known.sum() > max(100, 0.7 * np.isfinite(expected).sum())
    assert np.linalg.norm((ours - expected)[known]) < 0.1 * np.linalg.norm(expected[known])


@pytest.mark.parametrize("depth", [0, 50])
def test_the_nordic_roms_file(folder, depth):
    path = folder / "roms-staggered.nc"
    lat, lon, u, v, h, zeta, s, curve, hc, angle, water = arrays(
        path, "lat_rho lon_rho u v h zeta s_rho Cs_r hc angle mask_rho"
    )
    # This file's land holds whatever a packed zero unpacks to.
    u, v = (np.where(mask > 0.5, values, 0) for values, mask in zip((u, v), arrays(path, "mask_u mask_v"), strict=True))
    depths = -(h + zeta[-1]) * (hc * s[:, None, None] + h * curve[:, None, None]) / (hc + h)
    own = at_depth(depth, depths[::-1], centred(u[-1], v[-1], *h.shape)[::-1]) * np.exp(1j * angle)
    assert_agrees(
        read_currents(path, ReadOptions()), depth, lat, lon, np.where((water > 0.5) & (h > depth), own, np.nan)
    )


@pytest.mark.parametrize("depth", [0, 75])
def test_the_gulf_of_maine_file_which_lacks_its_stretching(folder, depth):
    path = folder / "roms-gulf-of-maine.nc"
    lat, lon, u, v, h, zeta, s = arrays(path, "lat_rho lon_rho u v h zeta s_rho")
    # The Doppio model's own settings, which the file leaves out: theta_s 7, theta_b 2 and hc 250.
    curve = np.expm1(2 * (1 - np.cosh(7 * s)) / (np.cosh(7) - 1)) / -np.expm1(-2)
    depths = -(h + zeta[-1]) * (250 * s[:, None, None] + h * curve[:, None, None]) / (250 + h)
    own = at_depth(depth, depths[::-1], centred(u[-1], v[-1], *h.shape)[::-1]) * along_rows(lat, lon)
    field = read_currents(path, ReadOptions())
    assert_agrees(field, depth, lat, lon, np.where(h > depth, own, np.nan))
    assert np.nanmax(field.grid.seabed) == pytest.approx(h.max(), rel=0.05)
    with pytest.raises(InvalidInput, match="no salinity"):
        read_profiles(path, ReadOptions(position=(43.2, -69.3)))


def test_the_polar_grid(folder):
    lat, lon, u, v = arrays(path := folder / "polar-grid-3d.nc", "latitude longitude u v")
    own = (u[-1, 0] + 1j * v[-1, 0]) * np.exp(1j * np.radians(58 - lon))
    assert_agrees(read_currents(path, ReadOptions()), 0, lat, lon, own)


def test_the_rotated_radar(folder):
    path = folder / "imos-radar-2d-coordinates.nc"
    lat, lon, u, v, flags = arrays(path, "LATITUDE LONGITUDE UCUR VCUR UCUR_quality_control")
    own = np.where(flags[0] <= 2, u[0] + 1j * v[0], np.nan)
    assert_agrees(read_currents(path, ReadOptions()), None, lat, lon, own)


@pytest.mark.parametrize("files", ["*.nc", "ORCA*.nc"])
def test_nemo_with_and_without_its_coordinates(folder, files):
    lat, lon = (values[0] for values in arrays(folder / "nemo" / "coordinates.nc", "gphit glamt"))
    (u,), (v,) = (arrays(folder / "nemo" / f"ORCA025-N06_20000104d05{part}.nc", f"{part.lower()}o") for part in "UV")
    own = centred(u[0, 0], v[0, 0], *lat.shape) * along_rows(lat, lon)
    field = read_currents(sorted((folder / "nemo").glob(files)), ReadOptions(max_depth=5))
    assert_agrees(field, field.grid.depth[0], lat, lon, np.where(own == 0, np.nan, own))
    assert np.isnan(field.u[0, 0, abs(field.grid.lat - 52.5).argmin(), abs(field.grid.lon + 1.5).argmin()])


@pytest.mark.parametrize(("depth", "least_triangles"), [(0, 700), (10, 30)])
def test_fvcom_gives_each_triangles_own_current_at_its_centre(folder, depth, least_triangles):
    lat, lon, u, v, h, zeta, sigma, corners = arrays(folder / "fvcom-sfbay.nc", "latc lonc u v h zeta siglay nv")
    own = at_depth(depth, (-sigma * (h + zeta[-1]))[:, corners.astype(int) - 1].mean(axis=1), u[-1] + 1j * v[-1])
    field = read_currents(folder / "fvcom-sfbay.nc", ReadOptions())
    row, column = abs(field.grid.lat[:, None] - lat).argmin(0), abs(field.grid.lon[:, None] + 360 - lon).argmin(0)
    cells = -1, field.grid.depth.tolist().index(depth), row, column
    apart = abs(field.u[cells] + 1j * field.v[cells] - own)
    assert np.isfinite(apart).sum() > least_triangles
    assert np.nanpercentile(apart, 90) < 1e-4


def test_an_fvcom_file_of_the_bottom_layers_gives_no_surface_current(folder):
    path, box = folder / "fvcom-unstructured.nc", (41.7, -82.4, 42.2, -81.9)
    lat, lon, u = arrays(path, "latc lonc u")
    field = read_currents(path, ReadOptions(box=box))
    assert "only some of the model's layers" in " ".join(field.notes)
    level, row, column = np.nonzero(np.isfinite(field.u[0]))
    assert (field.grid.depth[level] > 0.85 * field.grid.seabed[row, column]).all()
    inside = (abs(lat - 41.95) < 0.3) & (abs(lon - 360 + 82.15) < 0.3)
    assert len(level) > 20
    assert u[..., inside].min() <= np.nanmin(field.u) < np.nanmax(field.u) <= u[..., inside].max()


def test_a_profile_comes_from_a_models_own_column(folder):
    path, cell = folder / "roms-staggered.nc", (12, 10)
    lat, lon, warmth, salt, h, s, curve = arrays(path, "lat_rho lon_rho temp salt h s_rho Cs_r")
    depth = -h[cell] * (30 * s + h[cell] * curve)[::-1] / (30 + h[cell])
    salinity = gsw.SR_from_SP(salt[-1, ::-1, *cell])
    own = gsw.sound_speed(salinity, gsw.CT_from_pt(salinity, warmth[-1, ::-1, *cell]), gsw.p_from_z(-depth, 67))
    profiles = read_profiles(path, ReadOptions(position=(lat[cell], lon[cell])))
    assert len(profiles.time) == 3
    assert np.nanmean(abs(profiles.sound_speed[-1] - np.interp(profiles.depth, depth, own))) < 0.4


@pytest.mark.parametrize(
    ("name", "start", "goal", "dive_depth"),
    [
        ("roms-gulf-of-maine", (43.1, -69.6), (43.2, -69.45), 100),
        ("fvcom-sfbay", (37.858, -122.464), (37.861, -122.46), 15),
    ],
)
def test_a_route_is_planned_on_the_file_as_it_is(folder, name, start, goal, dive_depth):
    route = plan_route(folder / f"{name}.nc", [start, goal], dive_depth=dive_depth)
    assert (route.waypoints[-1].lat, route.waypoints[-1].lon) == pytest.approx(goal)
    assert all(leg.least_depth >= 10 for leg in route.legs)


def test_a_model_in_daily_files_is_read_as_it_is_in_one(folder, tmp_path):
    """A cell of sea may have a current of exactly 0 on one day."""
    with xr.open_dataset(folder / "polar-grid-3d.nc", decode_cf=False) as model:
        for day in range(5):
            model.isel(time=[day]).to_netcdf(tmp_path / f"{day}.nc")
    daily, whole = (read_currents(path, ReadOptions()) for path in (tmp_path, folder / "polar-grid-3d.nc"))
    np.testing.assert_array_equal(daily.u, whole.u)

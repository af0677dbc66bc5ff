"""Sound speed along a track, through every interface."""

import io
import json
import zipfile

import numpy as np
import pyproj
import pytest
import xarray as xr
from typer.testing import CliRunner

from oceanahead import Client, forecast_section, forecast_ssp
from oceanahead.cli.main import app
from oceanahead.errors import InvalidInput
from oceanahead.physics.seawater import sound_speed_from
from oceanahead.read.lines import read_line
from oceanahead.read.source import Source

TRACK, AT = [(36.0, -41.0), (36.5, -40.0), (36.0, -39.0)], "2024-03-01T12:00"
QUERY = {"waypoints": [f"{lat},{lon}" for lat, lon in TRACK], "at": AT}
FLAGS = ["--from", "36,-41", "--via", "36 30.0 N 40 0.0 W", "--to", "36,-39", "--at", AT]
DEPTH = np.array([0.0, 50, 200, 1000])
CASTS = [
    {"time": AT, "lat": lat, "lon": lon, "depth": DEPTH.tolist(), "sound_speed": (top - DEPTH / 50).tolist()}
    for (lat, lon), top in zip(TRACK[::2], (1515, 1521), strict=True)
]


def command(*arguments):
    result = CliRunner().invoke(app, ["section", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def gridded(lat, lon, **variables):
    axes = {"lat": ("lat", lat, {"units": "degrees_north"}), "lon": ("lon", lon, {"units": "degrees_east"})}
    return xr.Dataset(variables, axes)


def model_field():
    """Simulated: 1 °C warmer for each degree east and for each day, with an island, on falling latitudes."""
    lat, lon = np.arange(38, 33.9, -0.25), np.arange(318, 322.1, 0.25)
    warmth = np.arange(2)[:, None, None, None] + 18 - DEPTH[:, None, None] / 100 + 0 * lat[:, None] + lon - 319
    warmth[..., lat == 35, lon == 320] = np.nan
    dims = ("time", "depth", "lat", "lon")
    field = gridded(lat, lon, temperature=(dims, warmth, {"standard_name": "sea_water_temperature", "units": "degC"}))
    field["so"] = (dims, 36 + 0 * warmth, {"standard_name": "sea_water_salinity", "units": "1e-3"})
    time = np.array(["2024-03-01", "2024-03-02"], "datetime64[ns]")
    return field.assign_coords(time=time, depth=("depth", DEPTH, {"units": "m", "positive": "down"}))


def refusal(*arguments, **options):
    with pytest.raises(InvalidInput) as caught:
        forecast_section(*arguments, **options)
    return caught.value


def test_every_interface_gives_the_same_section(http, tmp_path):
    (casts := tmp_path / "casts.json").write_text(json.dumps({"casts": CASTS}))
    in_python = forecast_section(casts, TRACK, at=AT)
    waypoints = [{"lat": lat, "lon": lon} for lat, lon in TRACK]
    answers = [
        http.post("/predict/section", json={"casts": CASTS, "waypoints": waypoints, "at": AT}).json(),
        http.post("/predict/section", params=QUERY, files={"files": casts.read_bytes()}).json(),
        json.loads(command(casts, *FLAGS, "--format", "json").stdout),
    ]
    for answer in answers:
        for name in ("range", "seabed", "depth", "sound_speed", "sound_speed_std"):
            np.testing.assert_allclose(np.array(answer[name], float), in_python[name], atol=1e-3)


def test_a_section_passes_through_its_casts_and_is_least_sure_between_them(http):
    answer = http.post("/predict/section", params=QUERY, json={"casts": CASTS}).json()
    level = answer["depth"].index(200)
    speed, std = (np.array(answer[name], float)[:, level] for name in ("sound_speed", "sound_speed_std"))
    np.testing.assert_allclose(speed[[0, -1]], [1511, 1517], atol=0.05)
    assert 30 < std.argmax() < 70
    lat, lon = np.array(TRACK).T
    assert answer["range"][-1] == pytest.approx(pyproj.Geod(ellps="WGS84").line_length(lon, lat) / 1000, rel=0.005)
    is_water = np.array(answer["depth"]) <= np.array(answer["seabed"])[:, None]
    assert (np.isfinite(np.array(answer["sound_speed"], float)) == is_water).all()


def test_with_no_casts_it_is_the_atlas_also_across_the_dateline():
    section = forecast_section(None, [(30, 179), (30, -179)], at=AT, ranges=3, depth_step=1)
    assert abs(section.lon[1]) == pytest.approx(180)
    profile = forecast_ssp(position=(30, 179), at=AT)
    np.testing.assert_allclose(section.sound_speed[0, :3000], profile.sound_speed[0, :3000], atol=0.01)


def test_a_models_field_is_interpolated_in_place_and_time_and_extended_to_the_seabed():
    section = forecast_section(model_field(), TRACK, at=AT)
    warmth = {"temperature": 0.5 + 16 + section.lon.values + 41, "salinity": np.array(36.0)}
    expected = sound_speed_from(warmth, 200, section.lat.values, section.lon.values)
    np.testing.assert_allclose(section.sound_speed.sel(depth=200), expected, atol=0.02)
    assert section.depth[-1] == section.seabed.max() > 2000


def test_a_field_answers_only_where_and_when_it_has_water():
    assert refusal(model_field(), [(35, -41), (35, -39)], ranges=2).code == "crosses_land"
    assert refusal(model_field(), [(36, -41), (36, -30)]).code == "off_grid"
    assert refusal(model_field(), TRACK, at="2024-04-01").code == "at_outside_field"


def test_land_between_two_ranges_is_found_and_named():
    error = refusal(None, [(42.2, 8), (42.2, 10.2)], ranges=2)
    assert error.code == "crosses_land"
    assert "42.20" in error.detail
    assert refusal(None, [(47.5, -88), (47.7, -87)]).code == "crosses_land"
    assert refusal(None, [TRACK[0], TRACK[0]]).code == "bad_option"


def sloping_chart():
    lat, lon = np.arange(35, 37.1, 0.1), np.arange(-42, -37.9, 0.1)
    return gridded(lat, lon, elevation=(("lat", "lon"), -500 - 100 * (lon + 41) + 0 * lat[:, None], {"units": "m"}))


def test_a_users_bathymetry_is_the_seabed_of_sections_and_profiles():
    chart = sloping_chart()
    section = forecast_section(None, TRACK, at=AT, bathymetry=chart)
    np.testing.assert_allclose(section.seabed, 500 + 100 * (section.lon + 41), atol=0.1)
    assert forecast_ssp(position=TRACK[1], at=AT, bathymetry=chart).depth[-1] == 600
    assert refusal(None, TRACK, bathymetry=-chart).code == "crosses_land"


def test_bellhops_three_files_agree_with_each_other(http, tmp_path):
    command(*FLAGS, "--ranges", 11, "-o", tmp_path / "run.env")
    zipped = http.post("/predict/section", params=QUERY | {"ranges": 11, "format": "bellhop"}, json={}).content
    with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
        for suffix in (".env", ".ssp", ".bty"):
            assert archive.read(f"section{suffix}") == (tmp_path / f"run{suffix}").read_bytes()
    environment = (tmp_path / "run.env").read_text().splitlines()
    profile = np.array([line.split()[:2] for line in environment[5 : environment.index("'A*' 0.0")]], float)
    water, seabed = np.loadtxt(tmp_path / "run.ssp", skiprows=1), np.loadtxt(tmp_path / "run.bty", skiprows=2)
    assert environment[3].startswith("'Q")
    np.testing.assert_array_equal(water[1:, 1], profile[:, 1])
    assert seabed[:, 1].max() == profile[-1, 0]
    assert water[0, 0] < 0 < float(environment[-1].split()[-1]) < water[0, -1] == seabed[-1, 0]


@pytest.mark.parametrize(("name", "start"), [("csv", b"time,range,"), ("png", b"\x89PNG"), ("netcdf", b"\x89HDF")])
def test_the_other_formats(http, name, start):
    answer = http.post("/predict/section", params=QUERY | {"format": name, "ranges": 5}, json={"casts": []})
    assert answer.content.startswith(start)
    assert name != "csv" or b"nan" not in answer.content


@pytest.mark.parametrize(
    "text",
    [
        '{"waypoints": [{"name": "A", "lat": 36, "lon": -41}, {"lat": 37, "lon": -39}], "track": []}',
        '{"type": "LineString", "coordinates": [[-41, 36], [-39, 37]]}',
        '<gpx><wpt lat="1" lon="1"/><rte><rtept lon="-41" lat="36"/><rtept lat="37" lon="-39"></rtept></rte></gpx>',
        "<kml><LineString><coordinates>-41,36,0 -39,37,0</coordinates></LineString></kml>",
        "Name;Latitude;Longitude\nA;36;-41\nB;37;-39\n",
        "A lat=3600.0 lon=-4100.0 radius=500 goto=B\nB lat=3700.0 lon=-3900.0 radius=500 goto=B\n",
    ],
    ids=["route", "GeoJSON", "GPX", "KML", "CSV", "Seaglider"],
)
def test_a_routes_file_is_a_track(text):
    places = read_line(Source("route", text.encode()))
    assert [(float(place["lat"]), float(place["lon"])) for place in places] == [(36, -41), (37, -39)]


@pytest.mark.parametrize("text", ["", "{}", '{"features": [3]}', "<kml/>", "lat,lon\n1,2", "hello"])
def test_a_file_with_no_track_is_refused(text):
    with pytest.raises(InvalidInput):
        read_line(Source("route", text.encode()))


def test_a_real_models_field(real_data):
    path = real_data / "files" / "fields" / "giops-ts.nc"
    section = forecast_section(path, [(59, -32), (60, -25)], at="2020-02-12")
    cell = xr.load_dataset(path).sel(time="2020-02-12", latitude=59, longitude=328, method="nearest").isel(depth=20)
    measured = {"potential_temperature": cell.votemper.values, "salinity": cell.vosaline.values}
    expected = sound_speed_from(measured, cell.depth.values, 59, -32)
    assert section.sound_speed[0].interp(depth=cell.depth.item()) == pytest.approx(expected, abs=0.1)


def test_the_client_gives_the_same_sections_and_profiles(server, tmp_path):
    (casts := tmp_path / "casts.json").write_text(json.dumps({"casts": CASTS}))
    with Client(server.url) as client:
        for data, options in ((casts, {}), (None, {"bathymetry": sloping_chart()}), (model_field(), {})):
            ours, theirs = (call(data, TRACK, at=AT, **options) for call in (forecast_section, client.forecast_section))
            xr.testing.assert_allclose(ours, theirs)
        for data, options in ((casts, {"members": 3, "beam_angle": 70}), (None, {"bathymetry": sloping_chart()})):
            ours, theirs = (
                call(data, position=TRACK[1], at=AT, **options) for call in (forecast_ssp, client.forecast_ssp)
            )
            xr.testing.assert_identical(ours, theirs)


def test_a_lake_is_as_deep_as_its_casts_all_along_the_track(http):
    lake = {"time": AT, "lat": 47.7, "lon": -87.5, "depth": [0, 20, 45], "sound_speed": [1440, 1432, 1430]}
    made = http.post("/predict/section", params={"waypoints": ["47.7,-87.5", "47.7,-87.2"]}, json={"casts": [lake]})
    assert set(made.json()["seabed"]) == {45}
    assert "how deep the casts went" in made.json()["notes"][-1]

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import shapely
import xarray as xr

import oceanahead
from benchmarks.route_cases import field_of
from oceanahead.ocean.field import Field
from oceanahead.operations.planning import PlanRequest
from oceanahead.operations.planning_json import read_json_request, write_json_request
from oceanahead.operations.route import chart_route, read_route_inputs
from oceanahead.write.currents.dataset import to_dataset
from oceanahead.write.json import write_currents
from oceanahead.write.routes.formats import ROUTE_FORMATS
from tests.routing.support import box, drawn_legs, places, read_route, read_seaglider, read_slocum
from tests.support import run_cli

ROOT = Path(__file__).parents[2]
FIELD = field_of(lambda day, y, x: (0.1 * y, 0.05), (-36, -20), cells=13)
STOPS = [{"lat": -36.0, "lon": -20.5}, {"lat": -35.5, "lon": -20.0}, {"lat": -36.0, "lon": -19.5}]
BODY = {"currents": json.loads(write_currents(FIELD)), "waypoints": STOPS}
DEPART = {"depart": "2024-03-02"}


def test_every_interface_gives_the_same_route(http, server, tmp_path):
    keep_out = box(-35.85, -20.3, -35.7, -20.2)
    options = {"speed": 0.35, "depart": "2024-03-02T03:00:00+03:00", "max_waypoints": 5, "keep_out": keep_out}
    served = read_route(http.post("/plan/route", json=BODY | options).content)
    assert served.waypoints[0].time.isoformat() == "2024-03-02T00:00:00+00:00"
    assert served.direct_hours is None

    local = oceanahead.plan_route(to_dataset(FIELD), STOPS, **options)
    with oceanahead.Client(server.url) as client:
        assert client.plan_route(to_dataset(FIELD), STOPS, **options) == local
    assert (local.waypoints, local.track) == (served.waypoints, served.track)

    (tmp_path / "field.json").write_bytes(write_currents(FIELD))
    (tmp_path / "area.json").write_text(json.dumps(keep_out), "utf-8-sig")
    arguments = "--from -36,-20.5 --via -35.5,-20 --to -36,-19.5 --speed 0.35 --depart 2024-03-02 --max-waypoints 5"
    done = run_cli("route", "field.json", *arguments.split(), "--keep-out", "area.json", "-o", "r.json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert read_route((tmp_path / "r.json").read_bytes()) == served


def test_a_forecast_is_planned_on_as_it_came_or_by_its_site(http):
    forecast = http.post("/predict/current?steps=10", json=BODY["currents"]).json()
    sent = http.post("/plan/route", json={"currents": forecast, "waypoints": STOPS}).json()
    assert sent["waypoints"][0]["time"] == "2024-03-11T00:00:00Z"

    assert http.post("/plan/route", json={"site": "route-test", "waypoints": STOPS}).status_code == 404
    assert http.post("/sites/route-test/currents", json=BODY["currents"]).is_success
    by_site = http.post("/plan/route", json={"site": "route-test", "waypoints": STOPS}).json()
    http.delete("/sites/route-test")
    assert by_site["duration_hours"] == pytest.approx(sent["duration_hours"], rel=0.002)


def test_stale_currents_give_every_format_but_a_glider_file(http):
    answers = {
        name: http.post(f"/plan/route?format={name}", json=BODY) for name in ("json", "kml", "slocum", "seaglider")
    }
    assert answers["json"].json()["file_refusal"]["code"] == "stale_currents"
    assert "NOT FOR UPLOAD" in answers["kml"].text
    assert answers["slocum"].json()["code"] == answers["seaglider"].json()["code"] == "stale_currents"


def test_files_are_uploaded_and_a_written_file_is_flown_again(http, tmp_path):
    currents, area = ("field.json", write_currents(FIELD)), json.dumps(box(-35.85, -20.3, -35.7, -20.2))
    start = "36 00.0 S 20 30.0 W"
    query = DEPART | {"waypoints": [start, "A1=-3530.000 N -2000.000 E", "-36,-19.5"]}
    files = {"files": currents, "keep_out": ("area.geojson", area)}
    planned = read_route(http.post("/plan/route", params=query, files=files).content)
    assert [(point.lat, point.lon) for point in planned.waypoints if point.name == "A1"] == [(-35.5, -20)]
    assert planned.direct_hours is None

    for name in ("slocum", "seaglider"):
        written = http.post("/plan/route", params=query | {"format": name}, files=files).content
        flown = http.post("/plan/route", params=DEPART | {"waypoints": start}, files=files | {"fly": (name, written)})
        assert flown.json()["duration_hours"] == pytest.approx(planned.duration_hours, rel=1e-3)
        (tmp_path / name).write_bytes(written)
        again = oceanahead.plan_route(to_dataset(FIELD), [start], fly=tmp_path / name, **DEPART)
        assert again.duration_hours == flown.json()["duration_hours"]


def test_a_request_carries_all_that_the_client_read():
    seabed = np.full(FIELD.grid.shape, 300, np.float32)
    field = replace(FIELD, frame_span=np.timedelta64(0, "s"), grid=replace(FIELD.grid, seabed=seabed))
    bathymetry = Field.of(seabed=seabed[None] / 2, lat=FIELD.grid.lat, lon=FIELD.grid.lon)
    for more, depth in (({}, 300), ({"bathymetry": bathymetry}, 150)):
        inputs = read_route_inputs(PlanRequest(field, {"waypoints": STOPS} | DEPART | more))
        received = read_route_inputs(read_json_request(write_json_request(inputs)))
        assert received.currents.is_snapshots
        assert chart_route(received).route == chart_route(inputs).route
        assert chart_route(received).route.legs[0].least_depth == depth


def test_a_gebco_file_is_obeyed_on_every_interface(http, server, tmp_path):
    lat, lon = np.arange(-38, -34, 0.02), np.arange(338, 342, 0.02)
    elevation = np.where(np.hypot(lat[:, None] + 36, lon - 340) < 0.05, -20, -3000).astype(np.int16)
    heights = (("lat", "lon"), elevation, {"units": "m", "standard_name": "height_above_mean_sea_level"})
    xr.Dataset({"elevation": heights}, {"lat": lat, "lon": lon}).to_netcdf(path := tmp_path / "gebco.nc")
    ends = ["-36,-20.5", "-36,-19.5"]
    local = oceanahead.plan_route(to_dataset(FIELD), ends, bathymetry=str(path), **DEPART)
    assert local.direct_hours is None
    assert {leg.least_depth for leg in local.legs} == {3000}
    with oceanahead.Client(server.url) as client:
        assert client.plan_route(to_dataset(FIELD), ends, bathymetry=path, **DEPART).waypoints == local.waypoints
    files = {"files": ("field.json", write_currents(FIELD)), "bathymetry": ("gebco.nc", path.read_bytes())}
    answer = http.post("/plan/route", params=DEPART | {"waypoints": ends}, files=files)
    assert read_route(answer.content).waypoints == local.waypoints


def test_with_wind_the_route_is_planned_on_a_forecast(http):
    days = [f"2024-03-{day:02}" for day in range(1, 22)]
    wind = {"time": days, "lat": [-36], "lon": [-20], "u": [[day % 5] for day in range(21)], "v": [[0]] * 21}
    plain, windy = (
        http.post("/plan/route", json=BODY | {"now": "2024-03-10T12:00Z"} | more).json()
        for more in ({}, {"wind": wind})
    )
    assert plain["hours_beyond_forecast"] > 100
    assert windy["hours_beyond_forecast"] == 0


def test_surfacings_correct_the_currents(http):
    times = [f"2024-03-01T{hour:02}:00Z" for hour in range(0, 24, 2)]
    dives = [{"start": a, "time": b, "lat": -36, "lon": -20.5, "u": 0.15, "v": 0.05} for a, b in pairwise(times)]
    body = BODY | {"waypoints": [STOPS[0], {"lat": -36, "lon": -20.3}], "speed": 0.3, "now": "2024-03-01T23:00Z"}
    plain, helped = (http.post("/plan/route", json=body | more).json() for more in ({}, {"surfacings": dives}))
    assert helped["duration_hours"] < 0.9 * plain["duration_hours"]


@pytest.mark.parametrize("name", ROUTE_FORMATS)
def test_each_format_is_served(http, name):
    answer = http.post(f"/plan/route?format={name}", json=BODY | DEPART)
    assert answer.status_code == 200
    assert answer.headers["content-type"].startswith(ROUTE_FORMATS[name].media_type)


def test_the_example_request_plans(http):
    assert http.post("/plan/route", json=json.loads((ROOT / "examples/route.json").read_text())).status_code == 200


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"currents": None}, "missing_field"),
        ({"site": "both"}, "missing_field"),
        ({"currents": None, "site": 7}, "bad_value"),
        ({"currents": [1]}, "bad_value"),
        ({"currents": BODY["currents"] | {"time": None}}, "missing_field"),
        ({"currents": BODY["currents"] | {"lat": None, "lon": None}}, "not_gridded"),
        ({"currents": {"u": [[0, 0]], "v": [[0, 0]], "lat": [0, 1], "lon": [0, 1]}}, "not_gridded"),
        ({"waypoints": STOPS[:1]}, "bad_option"),
        ({"waypoints": [STOPS[0], {"lat": 91, "lon": 0}]}, "bad_option"),
        ({"waypoints": [STOPS[0], {"lat": -36}]}, "bad_option"),
        ({"waypoints": [STOPS[0], {"lat": 0, "lon": 0}]}, "off_grid"),
        ({"speed": 0}, "bad_option"),
        ({"speed": 30}, "bad_option"),
        ({"speed": True}, "bad_option"),
        ({"max_waypoints": 1}, "bad_option"),
        ({"depart": "soon"}, "bad_option"),
        ({"keepout": {}}, "unknown_option"),
        ({"depth": 200}, "unknown_option"),
        ({"keep_out": {"type": "Point"}}, "bad_keep_out"),
        ({"keep_out": "areas.geojson"}, "bad_option"),
        ({"bathymetry": "gebco.nc"}, "bad_option"),
        ({"bathymetry": {"lat": [0, 1], "lon": [0, 1]}}, "missing_field"),
        ({"bathymetry": {"lat": [0, 1], "lon": [0, 1], "seabed": [[9, 9], [9, 9]]}}, "bad_bathymetry"),
        ({"fly": "goto_l10.ma"}, "bad_option"),
        ({"currents": BODY["currents"] | {"seabed": [1, 2]}}, "bad_shape"),
        ({"escape": "nowhere"}, "bad_option"),
        ({"escape": "A", "waypoints": [1, 2]}, "bad_option"),
        ({"radius": 1}, "bad_option"),
        ({"u": [[1]]}, "unknown_option"),
    ],
)
def test_a_bad_request_is_refused(http, change, code):
    answer = http.post("/plan/route", json=BODY | change)
    assert (answer.status_code, answer.json()["code"]) == (422, code)


def test_numba_waits_for_the_first_route_and_needs_no_writable_cache():
    script = """
        import sys
        import oceanahead.api.app, oceanahead.client, oceanahead.operations.route
        assert "numba" not in sys.modules
        from oceanahead.motion.compiled import compiled
        def double(x): return 2 * x
        assert compiled(double)(2) == 4  # Numba finds no cache folder for a function that is in no file.
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=True)


@pytest.mark.parametrize("depart", ["00:00", "04:30", "05:00"])
def test_a_goal_at_the_edge_of_what_the_agulhas_allows_is_reached(real_data, depart):
    ahead, ends = real_data / "files/currents/agulhas-ahead.nc", ["-34.2,27.2", "-35.3,23.8"]
    route = oceanahead.plan_route(ahead, ends, speed=0.35, depart=f"2003-01-02T{depart}Z", sea_error=0)
    assert route.duration_hours < 70


def test_the_walk_through_in_the_docs_runs(real_data, tmp_path):
    """All but the download, for which the provider's files of the same place and days stand in."""
    shutil.copytree(real_data / "files/currents/glorys-daily", tmp_path / "download")
    blocks = re.findall(r"```(sh|python)\n(.*?) *```", (ROOT / "docs/gliders.md").read_text(), re.DOTALL)
    shell = "".join(textwrap.dedent(code) for kind, code in blocks if kind == "sh" and "copernicusmarine" not in code)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", shell], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Depart 2023-01-15 06:00 UTC" in done.stdout

    waypoints = read_slocum((tmp_path / "goto_l10.ma").read_bytes())
    assert waypoints[-1] == pytest.approx((33.25, 134.5))
    np.testing.assert_allclose(read_seaglider((tmp_path / "targets").read_bytes()), waypoints, rtol=0, atol=1e-4)
    area = shapely.from_geojson((tmp_path / "keep-out.geojson").read_text())
    assert not drawn_legs([(33.05, 134.15), *waypoints]).intersects(area)
    assert (tmp_path / "route.png").read_bytes().startswith(b"\x89PNG")

    names = {}
    with contextlib.chdir(tmp_path):
        exec(next(code for kind, code in blocks if kind == "python"), names)
    assert places(names["route"].waypoints)[-1] == (33.25, 134.5)

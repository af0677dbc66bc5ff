"""The command line, Python, HTTP and the client are one product."""

import json
import subprocess
import sys

import httpx
import numpy as np
import pytest
import xarray as xr

import oceanahead
from oceanahead.demo.samples import FILES, example_bodies
from oceanahead.errors import InvalidInput, Unavailable
from tests.support import EXAMPLES, free_port, run_cli


def dataset_of(body, dims):
    coords = {name: body[name] for name in ("depth", "lat", "lon") if name in body}
    coords["time"] = np.array([stamp.rstrip("Z") for stamp in body["time"]], "datetime64[ns]")
    names = {"u", "v", "sound_speed"} & body.keys()
    return xr.Dataset({name: (dims, np.array(body[name], float), {"units": "m/s"}) for name in names}, coords)


@pytest.mark.parametrize(
    ("task", "dims", "names", "options"),
    [
        ("current", ("time", "lat", "lon"), ("u", "v", "u_std"), {"steps": 3}),
        ("ssp", ("time", "depth"), ("sound_speed", "sound_speed_std"), {"steps": 2, "bottom_depth": 3047.97}),
    ],
)
def test_every_interface_gives_the_same_numbers(server, tmp_path, task, dims, names, options):
    body = example_bodies()[f"/predict/{task}"]
    dataset = dataset_of(body, dims)
    dataset.to_netcdf(tmp_path / "in.nc")

    over_http = httpx.post(f"{server.url}/predict/{task}", json=body, params=options).json()
    in_process = getattr(oceanahead, f"forecast_{task}")(dataset, **options)
    with oceanahead.Client(server.url) as client:
        by_client = getattr(client, f"forecast_{task}")(dataset, **options)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert run_cli(task, tmp_path / "in.nc", "-o", tmp_path / "out.nc", *flags).returncode == 0
    by_command = xr.load_dataset(tmp_path / "out.nc").tail(time=options["steps"])

    xr.testing.assert_identical(by_client, in_process)
    np.testing.assert_array_equal(by_command.time, in_process.time)
    for name in names:
        np.testing.assert_array_equal(in_process[name], np.array(over_http[name], np.float32))
        np.testing.assert_array_equal(by_command[name], in_process[name])


def test_means_stay_means_through_the_client_and_through_a_converted_file(server, tmp_path):
    hours = 6 * np.arange(40.0)
    tide = 0.4 * np.sin(2 * np.pi * hours[:, None] / 12.42)
    time = ("time", hours, {"units": "hours since 2024-03-01", "bounds": "bounds"})
    variables = {name: (("time", "point"), tide, {"units": "m/s"}) for name in "uv"}
    place = {"lat": ("point", [50.0]), "lon": ("point", [0.0])}
    means, converted = tmp_path / "means.nc", tmp_path / "converted.nc"
    xr.Dataset(variables | {"bounds": (("time", "end"), hours[:, None] + [0, 6])}, place | {"time": time}).to_netcdf(
        means
    )
    assert run_cli("inspect", means, "-o", converted).returncode == 0

    expected = oceanahead.forecast_current(means)
    assert "means over 6 h" in expected.notes
    with oceanahead.Client(server.url) as client:
        for answer in (client.forecast_current(means), oceanahead.forecast_current(converted)):
            xr.testing.assert_allclose(answer, expected, atol=1e-5)


@pytest.mark.parametrize("seconds", [-1, 1.5, "3600", [1, 2], 10**30])
def test_frame_seconds_must_be_a_whole_number_of_them(server, seconds):
    body = example_bodies()["/predict/current"] | {"frame_seconds": seconds}
    reply = httpx.post(f"{server.url}/predict/current", json=body)
    assert reply.status_code == 422
    assert "frame_seconds" in reply.json()["detail"]


def test_the_client_raises_what_the_library_raises(server):
    with oceanahead.Client(server.url) as client:
        for forecast in (oceanahead.forecast_current, client.forecast_current):
            with pytest.raises(InvalidInput, match="no current model 'nope'") as raised:
                forecast(EXAMPLES / "currents.json", model="nope")
            assert raised.value.code == "unknown_model"


def test_the_client_says_when_nothing_answers():
    with pytest.raises(Unavailable), oceanahead.Client(f"http://127.0.0.1:{free_port()}", retries=1) as client:
        client.models()


def test_the_example_files_are_what_the_simulator_makes():
    bodies = example_bodies()
    for route, name in FILES.items():
        assert json.loads((EXAMPLES / name).read_text()) == bodies[route]


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import oceanahead.cli.main", {"numpy"}),
        ("from oceanahead import forecast_current, Client", {"fastapi", "torch"}),
        (
            "from oceanahead.api.app import create_app; create_app()",
            {"torch", "xarray", "pandas", "scipy", "matplotlib", "numba", "oceanahead_training"},
        ),
    ],
)
def test_nothing_heavy_loads_before_it_is_needed(program, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())

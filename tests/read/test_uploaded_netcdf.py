"""A bad NetCDF upload gets a 4xx, and the next request is answered."""

import io
import os
import signal
import time

import h5py
import numpy as np
import pytest

from oceanahead.errors import InvalidInput
from oceanahead.read import isolation
from oceanahead.read.source import Source
from tests.read.currents.current_builders import grid

NETCDF = {"content-type": "application/x-netcdf"}
DATASET = grid()
GOOD = bytes(DATASET.to_netcdf(engine="netcdf4"))


def assert_answers(http, body=GOOD):
    answer = http.post("/predict/current?model=persistence", content=body, headers=NETCDF)
    assert np.allclose(answer.json()["u"], DATASET.u[-1:])


def hdf5(fill):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        fill(file)
    return buffer.getvalue()


def linked(file, secret):
    file.create_group("inner")["u"] = h5py.ExternalLink(str(secret), "/u")


def virtual(file, secret):
    layout = h5py.VirtualLayout((3, 3, 4), "f4")
    layout[:] = h5py.VirtualSource(str(secret), "u", (3, 3, 4))
    file.create_virtual_dataset("u", layout)


def external(file, secret):
    file.create_dataset("u", (4,), "f4", external=[(str(secret), 0, 16)])


def crash(sources):
    os.kill(os.getpid(), signal.SIGSEGV)


def spin(sources):
    signal.setitimer(signal.ITIMER_PROF, signal.getitimer(signal.ITIMER_PROF)[0] / 100)  # To spare the wait.
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        pass


def test_classic_and_multipart_uploads_are_read(http, tmp_path):
    DATASET.to_netcdf(tmp_path / "classic.nc", format="NETCDF3_CLASSIC")
    assert_answers(http, (tmp_path / "classic.nc").read_bytes())
    days = [("files", (f"{at}.nc", bytes(DATASET.isel(time=[at]).to_netcdf(engine="netcdf4")))) for at in (2, 0, 1)]
    assert np.allclose(http.post("/predict/current?model=persistence", files=days).json()["u"], DATASET.u[-1:])


@pytest.mark.parametrize("task", ["current", "ssp"])
@pytest.mark.parametrize("refer", [linked, virtual, external])
def test_references_to_other_files(http, tmp_path, task, refer):
    (secret := tmp_path / "secret.nc").write_bytes(GOOD)
    answer = http.post(f"/predict/{task}", content=hdf5(lambda file: refer(file, secret)), headers=NETCDF)
    assert (answer.status_code, answer.json()["code"]) == (422, "external_reference")
    assert "secret" not in answer.text


@pytest.mark.parametrize("task", ["current", "ssp"])
@pytest.mark.parametrize(
    "layout",
    [{"shape": (10**5, 10**5), "chunks": (100, 100)}, {"shape": (1,), "maxshape": (None,), "chunks": (2**29,)}],
)
def test_a_small_file_that_expands_past_the_limit(http, task, layout):
    body = hdf5(lambda file: file.create_dataset("u", dtype="f4", compression="gzip", **layout))
    assert http.post(f"/predict/{task}", content=body, headers=NETCDF).status_code == 413


@pytest.mark.parametrize("task", ["current", "ssp"])
@pytest.mark.parametrize(
    "body", [b"<html>Not found</html>", GOOD[:3000], b"CDF\x01" + b"\x7f" * 200, GOOD[:8] + bytes(900)], ids=len
)
def test_damage(http, task, body):
    assert http.post(f"/predict/{task}", content=body, headers=NETCDF).status_code in (413, 422)
    assert_answers(http)


@pytest.mark.parametrize("fault", [crash, spin])
def test_a_crash_or_hang_in_the_library_ends_only_the_worker(http, fault):
    with pytest.raises(InvalidInput, match="crashed or took too long"):
        isolation.isolated(fault, [Source("a.nc", GOOD)])
    assert_answers(http)

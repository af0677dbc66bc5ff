"""The command on real Dask processes, all on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress

import numpy as np
import psutil
import pytest
from distributed import Client
from typer.testing import CliRunner

from oceanahead.cli.main import app
from oceanahead.errors import Unavailable
from oceanahead.inference.local import local_model
from tests.hindcast.archives import assert_equals_untiled, days, noisy, stored
from tests.support import COMMAND, Listener, free_port, wait_until

FIELD = noisy(days(11), (48, 64), lat=np.arange(48.0), lon=np.arange(64.0))
BLOCKS = 48


def start_hindcast(folder, *more):
    arguments = [folder / "in.zarr", "-o", folder / "out.zarr", "--model", "p-att", "--tile", "8", *more]
    return subprocess.Popen(
        [*COMMAND, "hindcast", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def until_some_are_done(command):
    for line in command.stderr:
        assert line.startswith("Blocks:"), line + command.stderr.read()
        if done := int(line.split()[1]):
            return done
    pytest.fail("the command ended with no progress")


def listening(*processes):
    addresses = set()
    for process in processes:
        for member in (psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                addresses |= {link.laddr.ip for link in member.net_connections() if link.status == "LISTEN"}
    return addresses


def dask_process(role, folder, *arguments):
    port = free_port()
    own_port = ["--port" if role == "scheduler" else "--worker-port", str(port)]
    private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    return Listener(
        [sys.executable, "-m", "dask", role, *arguments, *own_port, *private],
        port,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
    )


def test_a_worker_killed_mid_run_costs_nothing_but_time(tmp_path):
    stored(FIELD, tmp_path / "in.zarr")
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask_process("scheduler", tmp_path))
        address = f"tcp://127.0.0.1:{scheduler.port}"
        workers = [
            stack.enter_context(dask_process("worker", tmp_path, address, "--nthreads", "1", "--no-nanny"))
            for _ in range(2)
        ]
        client = stack.enter_context(Client(address))
        client.wait_for_workers(2, 60)
        command = stack.enter_context(start_hindcast(tmp_path, "--scheduler", address))
        stack.callback(command.kill)
        assert listening(*(one.process for one in (scheduler, *workers))) == {"127.0.0.1"}

        assert until_some_are_done(command) < BLOCKS
        victim = f"tcp://127.0.0.1:{workers[0].port}"
        workers[0].process.send_signal(signal.SIGSTOP)
        wait_until(lambda: client.processing()[victim], 10)
        workers[0].kill()

        _, errors = command.communicate(timeout=120)
        assert command.returncode == 0, errors
        assert len(client.nthreads()) == 1
    assert_equals_untiled(tmp_path / "out.zarr", FIELD, local_model("current", "p-att"))


def test_the_local_cluster_stays_on_loopback_and_resumes_after_an_interruption(tmp_path):
    stored(FIELD, tmp_path / "in.zarr")
    with start_hindcast(tmp_path, "--workers", "1") as command:
        until_some_are_done(command)
        addresses, children = listening(command), psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGINT)
        _, errors = command.communicate(timeout=60)
    assert addresses == {"127.0.0.1"}
    assert (command.returncode, "Traceback" in errors, "to resume" in errors) == (130, False, True), errors
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))

    with start_hindcast(tmp_path, "--workers", "1") as command:
        said, errors = command.communicate(timeout=120)
    assert f"of its {BLOCKS} block(s) were there" in said, errors
    assert_equals_untiled(tmp_path / "out.zarr", FIELD, local_model("current", "p-att"))


def test_names_the_extra_when_dask_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(Unavailable, match=r"oceanahead\[scale\]"):
        CliRunner().invoke(app, ["hindcast", "in.zarr", "-o", "out.zarr"], catch_exceptions=False)

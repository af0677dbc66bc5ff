"""The command as a process: full disks, signals, locales and file permissions."""

import os
import resource
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from oceanahead.cli.output import deliver
from tests.support import COMMAND, EXAMPLES


def run_with(setup, *arguments, **popen):
    program = f"import os, signal, sys\nfrom oceanahead.__main__ import main\n{setup}\nmain()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **popen)


@pytest.mark.parametrize("arguments", [("ssp", EXAMPLES / "profiles.json", "--format", "csv"), ("models",)])
def test_unbuffered_output_that_does_not_fit_is_an_error(tmp_path, arguments):
    with (tmp_path / "out").open("wb") as output:
        result = subprocess.run(
            [*COMMAND, *arguments],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert (result.returncode, result.stderr) == (1, "oceanahead: [Errno 27] File too large\n")


def test_ctrl_c_while_the_command_loads_gives_one_line():
    setup = "sys.addaudithook(lambda event, a: event == 'import' and a[0] == 'typer' and signal.raise_signal(2))"
    result = run_with(setup, "models")
    assert (result.returncode, result.stderr) == (130, "oceanahead: Interrupted.\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_writing_leaves_the_old_file_and_no_other(tmp_path, number):
    (output := tmp_path / "out.json").write_text("old")
    setup = f"sys.addaudithook(lambda event, a: event == 'os.chmod' and signal.raise_signal({number}))"
    result = run_with(setup, "ssp", EXAMPLES / "profiles.json", "-o", output)
    assert (result.returncode, result.stderr) == (128 + number, "")
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")


def test_a_locale_with_ascii_alone_gets_its_summary():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = run_with("", "inspect", EXAMPLES / "currents.json", env=os.environ | ascii_only, stdout=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.isascii()
    assert "lat" in result.stdout


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_that_is_replaced_keeps_its_permissions(tmp_path: Path, mode):
    (output := tmp_path / ("long" * 62)).write_text("old")
    output.chmod(mode)
    deliver(b"new", output)
    assert (output.read_text(), output.stat().st_mode & 0o777) == ("new", mode)


def test_the_version_is_shown():
    result = run_with("", "--version", stdout=subprocess.PIPE)
    assert (result.returncode, result.stdout) == (0, f"OceanAhead {version('oceanahead')}\n")


def test_the_command_starts_no_threads_for_matrix_products():
    setup = (
        "os.environ.pop('OMP_NUM_THREADS')\n"
        "import atexit\n"
        "atexit.register(lambda: print(os.environ['OPENBLAS_NUM_THREADS'], file=sys.stderr))\n"
        "assert 'numpy' not in sys.modules"
    )
    result = run_with(setup, "models", stdout=subprocess.DEVNULL)
    assert (result.returncode, result.stderr) == (0, "1\n")

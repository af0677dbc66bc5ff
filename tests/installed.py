"""`make wheel-check`: installs the wheel alone, with the lowest versions that it declares, and uses it."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from oceanahead.demo.samples import FILES
from tests.support import EXAMPLES, Listener, free_port

ROOT = Path(__file__).parents[1]
CASTS = "time,lat,lon,depth,temperature,salinity\n" + "".join(
    f"2024-03-0{day},36,-40,{depth},{20 - depth / 20},35\n" for day in (1, 2, 3) for depth in (0, 50, 100)
)


def install(scratch):
    subprocess.run([sys.executable, "-m", "build", "--outdir", scratch, ROOT], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", scratch / "venv"], check=True)
    python = scratch / "venv/bin/python"
    (wheel,) = scratch.glob("*.whl")
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", python]
    subprocess.run([*uv, "--resolution", "lowest-direct", "--requirement", ROOT / "pyproject.toml"], check=True)
    subprocess.run([*uv, "--no-deps", wheel], check=True)
    assert subprocess.run([python, "-c", "import torch"], capture_output=True).returncode != 0
    return python.with_name("oceanahead")


def check_service(command, scratch):
    port = free_port()
    environment = {"OCEANAHEAD_DATABASE_URL": f"sqlite:///{scratch}/sites.db", "OCEANAHEAD_LOG_LEVEL": "warning"}
    with (
        Listener([command, "serve", "--demo", "--port", str(port)], port, cwd=scratch, env=environment),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as http,
    ):
        for route, name in (FILES | {"/sites/bay/currents": "currents.json"}).items():
            body = (EXAMPLES / name).read_bytes()
            http.post(route, content=body, headers={"Content-Type": "application/json"}).raise_for_status()
        http.post("/predict/ssp", files={"files": ("casts.csv", CASTS)}).raise_for_status()
        for path in ("/", "/docs", "/openapi.json", "/sites/bay/current?format=netcdf", "/sites"):
            http.get(path).raise_for_status()


def check_commands(command, scratch):
    def run(*arguments):
        return subprocess.run([command, *arguments], cwd=scratch, capture_output=True, text=True)

    assert run("ssp", EXAMPLES / "profiles.json", "--bottom-depth", "4000", "-o", "sea.asvp").returncode == 0
    assert run("evaluate", EXAMPLES / "profiles.json", "-o", "report.html").returncode == 0
    assert "[train]" in run("train", "p-att", EXAMPLES / "currents.json", "-o", "mine").stderr


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        installed = install(Path(folder))
        check_service(installed, Path(folder))
        check_commands(installed, Path(folder))
    print("The installed wheel serves, without torch, on the lowest versions that it declares.")

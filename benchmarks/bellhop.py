"""Bellhop on the `.env` files that `oceanahead ssp` writes: `python -m benchmarks.bellhop DATA`.

The direct path's travel time must match the forecast profile, by ray theory worked out here.
Bellhop comes from the `aubellhop` wheel, unpacked in a temporary folder, unless BELLHOP names a build.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

TOLERANCE_MS = 0.1
RUNS = [
    ("argo-2902696", {}),
    ("argo-2902696", {"bottom-depth": 3047.97, "source-depth": 20, "receiver-depth": 2500, "range-km": 3}),
    (
        "wod-hot-aloha",
        {"bottom-depth": 4750, "source-depth": 100, "receiver-depth": 1000, "range-km": 2, "frequency": 250},
    ),
    ("ligurian-monthly", {"steps": 6, "depth-step": 0.1, "source-depth": 10, "receiver-depth": 800, "range-km": 1}),
    ("ooi-osb-2021", {"source-depth": 20, "receiver-depth": 150, "range-km": 0.4, "frequency": 12000}),
    ("marechiara", {}),
]


def fetch_bellhop(folder: Path) -> Path:
    """The wheel is built for Python 3.12, but the program in it needs no Python."""
    wanted = ["--no-deps", "--only-binary", ":all:", "--python-version", "3.12", "aubellhop==0.2.1"]
    subprocess.run([sys.executable, "-m", "pip", "download", "-q", "-d", folder, *wanted], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    program = folder / "aubellhop" / "bin" / "bellhop.exe"
    program.chmod(0o755)
    return program


def find_bellhop(folder: Path) -> Path:
    return Path(os.environ.get("BELLHOP") or fetch_bellhop(folder)).absolute()


def run_bellhop(bellhop: Path, folder: Path) -> None:
    """On `run.env`. Bellhop reports a fault only in its log."""
    subprocess.run([bellhop, "run"], cwd=folder, check=True, capture_output=True)
    log = (folder / "run.prt").read_text()
    if "FATAL" in log:
        raise RuntimeError(log[log.index("FATAL") :])


def transmission_loss(bellhop: Path, folder: Path) -> np.ndarray:
    """Run Bellhop, and read its `.shd`: decibels on (receiver depth, range)."""
    run_bellhop(bellhop, folder)
    words = np.fromfile(folder / "run.shd", np.int32)
    # Records of one length: ten of headers, of which the third has the counts, then one for each depth.
    length = words[0]
    depths, ranges = words[2 * length + 5 : 2 * length + 7]
    pressure = [words[(10 + row) * length :][: 2 * ranges].view(np.complex64) for row in range(depths)]
    return -20 * np.log10(np.maximum(abs(np.array(pressure)), 1e-12))


def direct_time(depth: np.ndarray, speed: np.ndarray, source: float, receiver: float, metres: float) -> float:
    """Seconds along the ray that does not turn, by Snell's law."""
    edges = np.linspace(source, receiver, 20_001)
    layers, thickness = np.interp((edges[1:] + edges[:-1]) / 2, depth, speed), abs(edges[1] - edges[0])

    def overshoot(slowness: float) -> float:
        return float(thickness * np.sum(slowness * layers / np.sqrt(1 - (slowness * layers) ** 2)) - metres)

    slowness = brentq(overshoot, 0, (1 - 1e-9) / layers.max(), xtol=1e-16)
    return float(thickness * np.sum(1 / (layers * np.sqrt(1 - (slowness * layers) ** 2))))


def check(bellhop: Path, series: Path, options: dict[str, float], folder: Path) -> bool:
    command = [Path(sys.executable).with_name("oceanahead"), "ssp", series]
    command += [f"--{name}={value}" for name, value in options.items()]
    for name in ("run.env", "run.json"):
        subprocess.run([*command, "-o", folder / name], check=True, capture_output=True)
    (folder / "run.arr").unlink(missing_ok=True)
    run_bellhop(bellhop, folder)
    lines = (folder / "run.arr").read_text().splitlines()
    source, receiver, metres = (float(line.split()[1]) for line in lines[2:5])
    # Amplitude, phase, delay, its imaginary part, two angles, then surface and bottom bounces.
    arrivals = np.loadtxt(lines[7:], ndmin=2)
    direct = arrivals[(arrivals[:, 6] == 0) & (arrivals[:, 7] == 0), 2].min()
    answer = json.loads((folder / "run.json").read_bytes())
    expected = direct_time(np.array(answer["depth"]), np.array(answer["sound_speed"][-1]), source, receiver, metres)
    error = 1000 * (direct - expected)
    geometry = f"{answer['depth'][-1]:g} | {source:g} | {receiver:g} | {metres:g}"
    print(f"| {series.stem} | {geometry} | {len(arrivals)} | {direct:.6f} | {expected:.6f} | {error:+.3f} |")
    return bool(abs(error) < TOLERANCE_MS)


def main(data: Path) -> int:
    print("| Series | Bottom | Source | Receiver | Range (m) | Arrivals | Direct (s) | Theory (s) | Gap (ms) |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bellhop = find_bellhop(folder)
        passed = [check(bellhop, data / "ssp" / f"{series}.nc", options, folder) for series, options in RUNS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

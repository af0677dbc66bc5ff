"""Bellhop on the files that `oceanahead section` writes: `python -m benchmarks.bellhop_sections DATA`.

Real sections must run, with sound all along them. A made-up one shows that Bellhop reads the water and the seabed where
we mean them: its speed changes only with range and its seabed is a slope, so two paths have closed forms.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.bellhop import find_bellhop, run_bellhop, transmission_loss
from benchmarks.tables import print_table
from oceanahead.ocean.section import Section
from oceanahead.ocean.types import ModelId
from oceanahead.write.profiles.bellhop import section_files
from oceanahead.write.profiles.options import BellhopOptions

TOLERANCE_MS = 0.2
RUNS = {
    "Casts, over the continental slope": "surveys/a03_hy1.csv --from 38.1,-73.5 --to 37.6,-72.8 --at 1993-10-25",
    "Casts, in Raritan Bay": "surveys/raritan.csv --from 40.487,-74.17 --to 40.48,-74.06",
    "A model's field": "files/fields/giops-ts.nc --from 59,-32 --via 59.3,-31 --to 59.2,-30.3",
    "The atlas": "--from 43.2,7.5 --to 42.8,8.3 --at 2024-02-01",
}


def real_section(bellhop: Path, folder: Path, data: Path, arguments: str) -> list[str]:
    command = [Path(sys.executable).with_name("oceanahead"), "section", *arguments.split(), "--frequency", "200"]
    subprocess.run([*command, "-o", folder / "run.env"], cwd=data, check=True, capture_output=True)
    loss = transmission_loss(bellhop, folder).min(axis=0)
    if not loss.max() < 150:
        raise RuntimeError(f"No sound reaches part of the section of {arguments}")
    km, seabed = np.loadtxt(folder / "run.bty", skiprows=2)[1:-1].T
    return [f"{km[-1]:.0f}", f"{seabed.min():.0f} to {seabed.max():.0f}", f"{loss[-1]:.1f}"]


def first_arrivals(bellhop: Path, folder: Path, rise: float, slope: float) -> tuple[float, float]:
    """Seconds of the direct path and of the one off the seabed, 1 km along at 100 m, in water from 300 m deep."""
    km, depth = np.linspace(0, 1, 21), np.array([0.0, 100, 300 + 1000 * slope])
    speed = np.repeat(1500 + rise * km[:, None], len(depth), axis=1)
    place = {"range": km, "lat": 0 * km, "lon": 0 * km, "seabed": 300 + 1000 * slope * km, "depth": depth}
    section = Section(model=ModelId("made-up", "1"), time=np.datetime64(0, "s"), sound_speed=speed, **place)
    options = BellhopOptions(run="arrivals", source_depth=100, receiver_depth=100, frequency=10_000)
    for suffix, content in section_files(section, options).items():
        (folder / f"run{suffix}").write_bytes(content)
    run_bellhop(bellhop, folder)
    arrivals = np.loadtxt((folder / "run.arr").read_text().splitlines()[7:], ndmin=2)
    direct, bounced = (arrivals[(arrivals[:, 6] == 0) & (arrivals[:, 7] == count), 2].min() for count in (0, 1))
    return direct, bounced


def main(data: Path) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bellhop = find_bellhop(folder)
        # The source's image in the sloping seabed gives the length of the bounced path.
        image = np.array([0, 100]) + 2 * 200 / (1 + 0.1**2) * np.array([-0.1, 1])
        closed_forms = {
            "Direct, speed rising with range": (first_arrivals(bellhop, folder, 30, 0)[0], np.log(1530 / 1500) / 0.03),
            "Off a slope": (first_arrivals(bellhop, folder, 0, 0.1)[1], np.hypot(*(image - [1000, 100])) / 1500),
        }
        gaps = {path: 1000 * (found - exact) for path, (found, exact) in closed_forms.items()}
        print_table(
            ["Path", "Bellhop less the closed form (ms)"], [[path, f"{gap:+.3f}"] for path, gap in gaps.items()]
        )
        print_table(
            ["Section", "km", "Seabed (m)", "Least loss at its end (dB)"],
            ([title, *real_section(bellhop, folder, data.resolve(), arguments)] for title, arguments in RUNS.items()),
        )
    return int(max(map(abs, gaps.values())) > TOLERANCE_MS)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

"""Commands on a simulated regional download: `python -m benchmarks.regional_forecast FOLDER [SIZE [RUNS]]`.

It writes the download to FOLDER, unless it is there. Each command takes turns with unpacking the files.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import orjson

from benchmarks.regional_download import unpacking_seconds, write_download
from benchmarks.tables import print_table
from tests.missions.logs import dives, stamp

START, GOAL, NOW_HOURS = (25.0, -62.0), "26,-60.5", 30 * 24
COMMANDS = {
    "current --steps 10 --depth-average 1000": "current {download} --steps 10 --depth-average 1000 -o out.nc",
    "route": "route {download} --from {start} --to {goal} --now 2024-03-20 -o goto_l10.ma",
    "pilot": "pilot mission.toml {download} --logs logs.json --now {now} -o goto_l10.ma",
    "inspect": "inspect {download}",
}


def cost(arguments: list[str], scratch: Path) -> tuple[float, float]:
    """CPU seconds, and peak memory in GB."""
    command = [sys.executable, "-m", "oceanahead", *arguments]
    process = subprocess.Popen(command, cwd=scratch, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def measure(folder: Path, size: int, runs: int, scratch: Path) -> Iterator[tuple[str, ...]]:
    files = write_download(folder, size)
    logs = dives(20, 0.1 + 0j, -0.1 + 0j, START, first=NOW_HOURS - 20 * 4)
    (scratch / "logs.json").write_bytes(orjson.dumps(logs))
    (scratch / "mission.toml").write_text(f'speed = 0.3\n[[stations]]\nname = "A"\nposition = "{GOAL}"\n')
    values = {"download": folder, "start": "{},{}".format(*START), "goal": GOAL, "now": stamp(NOW_HOURS)}
    for name, line in COMMANDS.items():
        arguments = [word.format(**values) for word in line.split()]
        rounds = [(unpacking_seconds(files), *cost(arguments, scratch)) for _ in range(runs)]
        unpacking, seconds, peak = map(median, zip(*rounds, strict=True))
        yield f"`{name}`", f"{unpacking:.2f}", f"{seconds:.2f}", f"{seconds / unpacking:.2f}×", f"{peak:.2f}"


if __name__ == "__main__":
    size, runs = (int(sys.argv[at]) if sys.argv[at:] else default for at, default in ((2, 240), (3, 3)))
    with TemporaryDirectory() as scratch:
        print_table(
            [f"{size} × {size} × 35 levels, 30 days", "Unpacking, CPU s", "The command", "Ratio", "Peak GB"],
            measure(Path(sys.argv[1]).absolute(), size, runs, Path(scratch)),
        )

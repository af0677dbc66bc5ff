"""`current --depth-average` on a simulated regional download: `python -m benchmarks.regional_forecast FOLDER [SIZE]`.

It writes the download to FOLDER, unless it is there, and gives CPU time over that of unpacking it, in the same run.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.regional_download import unpacking_seconds, write_download
from benchmarks.tables import print_table

COMMANDS = (["--steps", "10", "--depth-average", "1000"], ["--steps", "10", "--depth-average", "200"])


def cost(folder: Path, options: list[str]) -> tuple[float, float]:
    """CPU seconds, and peak memory in GB."""
    with TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "oceanahead", "current", str(folder), *options, "-o", f"{scratch}/out.nc"]
        _, status, usage = os.wait4(
            subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL).pid, 0
        )
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def main(folder: Path, size: int) -> None:
    unpacking = unpacking_seconds(write_download(folder, size))
    rows = [["Unpacking with netCDF4", f"{unpacking:.2f}", "1.0", ""]]
    for options in COMMANDS:
        seconds, peak = cost(folder, options)
        rows.append([f"`current {' '.join(options)}`", f"{seconds:.2f}", f"{seconds / unpacking:.1f}", f"{peak:.2f}"])
    print_table([f"{size} × {size} × 35 levels, 30 days", "CPU seconds", "Over unpacking", "Peak GB"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 240)

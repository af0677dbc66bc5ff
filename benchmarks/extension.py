"""Error of the extension below the deepest data: `python -m benchmarks.extension DATA`.

The network is fitted again without each region in turn, and judged on that region. It takes several minutes.
"""

import sys
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import torch

from benchmarks.tables import print_table
from oceanahead.physics.extension import Floats, Weights, extend
from oceanahead.verify.periods import length, training_period
from oceanahead_training.data_folder import read_casts, training_files
from oceanahead_training.strata.extension import Sounding, casts_of, chart_open_ocean, fit_extension, read_climatology

CUTS = (85, 170, 455, 935, 1615, 3010)
ENCLOSED_SEA, ENCLOSED_CUTS = "ligurian-monthly", (100, 200, 1000)


def ocean(sounding: Sounding) -> str:
    lat, east = sounding.lat, sounding.lon % 360
    if 20 <= east < (100 if lat > 0 else 147 if lat < -20 else 120) and lat < 30:
        return "Indian"
    americas = 260 if lat > 17 else 276 if lat > 9 else 290
    name = "Pacific" if 100 <= east < americas else "Atlantic"
    return f"{'North' if lat > 0 else 'South'} {name}"


def basin(sounding: Sounding) -> str:
    """One of five groups of boxes, 45° of longitude by 30° of latitude, the size of abyssal basins."""
    return str((sounding.lon % 360 // 45 + 2 * (sounding.lat // 30)) % 5)


def errors(soundings: Sequence[Sounding], cut: float, weights: Weights | None, placed: bool = True) -> list[Floats]:
    """For each sounding that goes deeper than `cut`, the error and the spread at its deeper levels."""
    results = []
    for depth, speed, lat, lon in soundings:
        kept = int(np.count_nonzero(depth <= cut))
        if kept < len(depth):
            place = (lat, lon) if placed else (None, None)
            deep = extend(depth[:kept], speed[None, :kept], depth[-1], *place, weights=weights)
            guess, spread = (np.interp(depth[kept:], deep.depth, values[0]) for values in deep[1:])
            results.append(np.array([guess - speed[kept:], spread]))
    return results


def summary(results: list[Floats]) -> list[str]:
    error, spread = np.hstack(results)
    return [f"{np.sqrt(np.mean(error**2)):.2f}", f"{np.mean(abs(error) <= 1.645 * spread):.2f}"]


def left_out(
    climatology: list[Sounding], casts: list[Sounding], region: Callable[[Sounding], str]
) -> dict[str, tuple[list[Sounding], Weights]]:
    """For each region, its columns and weights fitted without it. Only the chart of open ocean knows it."""
    chart, fits = chart_open_ocean(climatology), {}
    for name in sorted(set(map(region, climatology))):
        others = ([one for one in group if region(one) != name] for group in (climatology, casts))
        fits[name] = [one for one in climatology if region(one) == name], fit_extension(*others, chart)
    return fits


def main(data: Path) -> None:
    torch.set_num_threads(1)
    climatology = read_climatology(data)
    series = [training_period(read_casts(path)) for path in training_files(data / "ssp")]
    casts = [cast for profiles in series for cast in casts_of(profiles)]
    oceans, basins = (left_out(climatology, casts, region) for region in (ocean, basin))

    def pooled(fits: dict[str, tuple[list[Sounding], Weights]], cut: float) -> list[Floats]:
        return [one for columns, weights in fits.values() for one in errors(columns, cut, weights)]

    rows = []
    for cut in CUTS:
        bundled = [errors(climatology, cut, None, placed) for placed in (True, False)]
        cases = [*bundled, pooled(basins, cut), pooled(oceans, cut)]
        rows.append([f"{cut:,}", *("{} ({})".format(*summary(case)) for case in cases)])
    print("RMSE in m/s, with coverage in brackets.\n")
    print_table(["Cut (m)", "Bundled", "Bundled, no position", "Basin left out", "Ocean left out"], rows)
    print_table(
        ["Ocean left out", "Cut at 935 m", "Cut at 1,615 m"],
        [[name, *(summary(pooled({name: oceans[name]}, cut))[0] for cut in (935, 1615))] for name in oceans],
    )

    sea = read_casts(data / "ssp" / f"{ENCLOSED_SEA}.nc")
    held_out = casts_of(sea.rows(slice(length(training_period(sea)), None)), most=100)
    rows = []
    for cut, placed in product(ENCLOSED_CUTS, (True, False)):
        results = errors(held_out, cut, None, placed)
        worst = max(abs(one[0, -1]) for one in results)
        rows.append([f"{cut:,}", "yes" if placed else "no", *summary(results), f"{worst:.2f}"])
    print_table([f"{ENCLOSED_SEA} cut at (m)", "Position", "RMSE", "Coverage", "Worst at the bottom"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

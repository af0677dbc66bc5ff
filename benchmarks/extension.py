"""Error of the extension below the deepest data: `python -m benchmarks.extension DATA`.

The network is fitted again without each ocean basin in turn, and judged on that basin.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from oceanahead.ocean.extension import Floats, Weights, extend
from oceanahead_training.data_folder import read_casts, training_files
from oceanahead_training.periods import length, training_period
from oceanahead_training.strata.extension import Sounding, casts_of, chart_open_ocean, fit_extension, read_climatology

CUTS = (85, 170, 455, 935, 1615, 3010)
ENCLOSED_SEA, ENCLOSED_CUTS = "ligurian-monthly", (200, 500, 1000, 1500)


def basin(sounding: Sounding) -> str:
    lat, east = sounding.lat, sounding.lon % 360
    if 20 <= east < (100 if lat > 0 else 147 if lat < -20 else 120) and lat < 30:
        return "Indian"
    americas = 260 if lat > 17 else 276 if lat > 9 else 290
    ocean = "Pacific" if 100 <= east < americas else "Atlantic"
    return f"{'North' if lat > 0 else 'South'} {ocean}"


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


def summary(results: list[Floats]) -> str:
    error, spread = np.hstack(results)
    return f"{np.sqrt(np.mean(error**2)):.2f} | {np.mean(abs(error) <= 1.645 * spread):.2f}"


def main(data: Path) -> None:
    torch.set_num_threads(1)
    climatology = read_climatology(data)
    casts = [cast for path in training_files(data / "ssp") for cast in casts_of(training_period(read_casts(path)))]
    chart = chart_open_ocean(climatology)
    left_out: dict[tuple[int, bool], list[Floats]] = {}
    for name in sorted(set(map(basin, climatology))):
        weights = fit_extension(
            *([one for one in group if basin(one) != name] for group in (climatology, casts)), chart
        )
        columns = [one for one in climatology if basin(one) == name]
        for cut in CUTS:
            for placed in (True, False):
                left_out.setdefault((cut, placed), []).extend(errors(columns, cut, weights, placed))
    print(
        "| Cut (m) | Basin left out: RMSE (m/s) | Coverage | With no position | Coverage | Bundled, in sample | Coverage |"
    )
    print("|---|---|---|---|---|---|---|")
    for cut in CUTS:
        columns_of = (left_out[cut, True], left_out[cut, False], errors(climatology, cut, None))
        print(f"| {cut:,} | {' | '.join(map(summary, columns_of))} |")

    print(f"\n| `{ENCLOSED_SEA}` cut at (m) | RMSE (m/s) | Coverage | Worst error at the bottom (m/s) |")
    print("|---|---|---|---|")
    series = read_casts(data / "ssp" / f"{ENCLOSED_SEA}.nc")
    held_out = casts_of(series.rows(slice(length(training_period(series)), None)), most=100)
    for cut in ENCLOSED_CUTS:
        results = errors(held_out, cut, None)
        print(f"| {cut:,} | {summary(results)} | {max(abs(one[0, -1]) for one in results):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

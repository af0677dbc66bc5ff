"""Profiles for a place, from surveys, from a few casts and from none: `python -m benchmarks.places DATA`."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from oceanahead.forecast.sound.scattered import estimate
from oceanahead.forecast.sound.whole_profiles import down_to
from oceanahead.ocean.casts import every_cast, unstack
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead.physics.layers import layer_thickness
from oceanahead.verify.survey import score_survey
from oceanahead_training.data_folder import read_casts

CASTS_PER_SERIES = 20
# Which casts are sent, counted from the one that is left out.
SENT = {"None": [], "The last": [-1], "The last two": [-2, -1], "Three before and three after": [-3, -2, -1, 1, 2, 3]}


def surveys(data: Path) -> None:
    rows = []
    for path in sorted((data / "surveys").glob("*.csv")):
        score = score_survey(every_cast(read_casts(path)))
        figures = score.rmse, score.nearest_in_time_rmse, score.nearest_in_distance_rmse, score.coverage
        rows.append([path.stem, score.casts, *(f"{figure:.2f}" for figure in figures)])
    print_table(["Survey", "Casts", "RMSE (m/s)", "Nearest in time", "Nearest in distance", "Coverage"], rows)


def few_casts(casts, offsets):
    """For the last 30% of a series: RMSE, that of the last cast, and coverage."""
    scored = []
    for row in np.unique(np.linspace(0.7 * len(casts), len(casts) - 4, CASTS_PER_SERIES).astype(int)):
        truth, last = casts[row], casts[row - 1]
        shared = np.isfinite(truth.sound_speed + last.sound_speed)
        if shared.sum() < 2:
            continue
        here, depth = Points.of([truth]), truth.depth[shared]
        made = down_to(depth[-1], estimate([casts[row + offset] for offset in offsets], here).with_ducts(here), here)
        guess, std = (np.interp(depth, made.depth, values[0]) for values in (made.sound_speed, made.sound_speed_std))
        real = truth.sound_speed[shared]
        scored.append([guess - real, last.sound_speed[shared] - real, std, layer_thickness(depth)])
    error, last_error, std, weight = np.hstack(scored)
    rmse = np.sqrt(np.average([error**2, last_error**2], axis=1, weights=weight))
    return *rmse, np.average(abs(error) <= SIGMAS_FOR_90 * std, weights=weight)


def main(data: Path) -> None:
    surveys(data)
    series = [unstack(read_casts(path)) for path in sorted((data / "ssp").glob("*.nc"))]
    rows = []
    for name, offsets in SENT.items():
        rmse, last, coverage = np.array([few_casts(casts, offsets) for casts in series]).T
        figures = np.median(rmse), np.exp(np.log(rmse / last).mean()), coverage.mean(), coverage.min()
        rows.append([name, *(f"{figure:.2f}" for figure in figures)])
    print_table(["Casts sent", "Median RMSE (m/s)", "Over the last cast's", "Coverage", "Worst coverage"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

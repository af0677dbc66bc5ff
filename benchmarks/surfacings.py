"""The next day's dives of real gliders, forecast from the dives before: `python -m benchmarks.surfacings DATA`.

DATA holds `surfacings/*.csv`, which are only ever scored.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.tables import print_table
from oceanahead.forecast.dives.surfacings import forecast_at_glider
from oceanahead.ocean.times import DAY
from oceanahead.ocean.track import Track
from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead.read.gliders import read_surfacings

FIRST_FORECAST = 4


class Score(NamedTuple):
    rmse: float
    last_dive_rmse: float
    inside: float
    """The share of values inside the 90% interval."""

    @property
    def ratio(self) -> float:
        return self.rmse / self.last_dive_rmse


def score(track: Track, origins: Iterable[int]) -> Score:
    """Each origin is the number of dives that a forecast is made from."""
    errors, repeats, spreads = [], [], []
    for origin in origins:
        ahead = track.rows(slice(origin, np.searchsorted(track.time, track.time[origin - 1] + DAY, "right")))
        if not len(ahead):
            continue
        forecast = forecast_at_glider(track.rows(slice(origin)), 25)
        during = np.linspace(ahead.start.astype(float), ahead.time.astype(float), 25, axis=1)
        u, v, spread = (
            np.interp(during, forecast.time.astype(float), forecast[name][:, 0]).mean(axis=1)
            for name in ("u", "v", "u_std")
        )
        errors += [*(u - ahead.u), *(v - ahead.v)]
        repeats += [*(track.u[origin - 1] - ahead.u), *(track.v[origin - 1] - ahead.v)]
        spreads += [*spread, *spread]
    inside = np.abs(errors) < SIGMAS_FOR_90 * np.array(spreads)
    return Score(np.sqrt(np.mean(np.square(errors))), np.sqrt(np.mean(np.square(repeats))), inside.mean())


def main(data: Path) -> None:
    tracks = {path.stem: read_surfacings(path) for path in sorted(data.glob("surfacings/*.csv"))}
    scores = {name: score(track, range(FIRST_FORECAST, len(track))) for name, track in tracks.items()}
    rows = [
        [name, f"{each.rmse:.3f}", f"{each.last_dive_rmse:.3f}", f"{each.ratio:.3f}", f"{each.inside:.0%}"]
        for name, each in scores.items()
    ]
    print_table(["Mission", "RMSE (m/s)", "Last dive (m/s)", "Ratio", "Inside the 90% interval"], rows)
    print(f"Geometric mean of the ratios: {np.exp(np.mean([np.log(each.ratio) for each in scores.values()])):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

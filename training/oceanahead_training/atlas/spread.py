"""Fits how far real casts lie from the atlas: `python -m oceanahead_training.atlas.spread DATA`.

It prints the constants that `physics.atlas` and `physics.extension` hold, from the first 70% of the training series.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from oceanahead.ocean.casts import unstack
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import Float64Array
from oceanahead.physics import atlas
from oceanahead.verify.periods import training_period
from oceanahead_training.data_folder import read_casts, training_files

CASTS_PER_SERIES = 60
CUTS = (30, 100, 200, 450, 900)


class Departures(NamedTuple):
    """One series, on (cast, depth)."""

    depth: Float64Array
    from_atlas: Float64Array
    usual: atlas.Columns

    @classmethod
    def of(cls, path: Path) -> "Departures":
        profiles = training_period(read_casts(path))
        profiles = profiles.rows(np.unique(np.linspace(0, len(profiles.time) - 1, CASTS_PER_SERIES).astype(int)))
        usual = atlas.columns(*Points.of(unstack(profiles)))
        return cls(profiles.depth, profiles.sound_speed - usual.sound_speed(profiles.depth), usual)

    def spread(self, sizes: Float64Array) -> Float64Array:
        return self.usual.spread(self.depth, atlas.Variability(*sizes))


def misfit(error: Float64Array, std: Float64Array) -> float:
    """Less the log likelihood under Student's t with 8 degrees of freedom, as eddies make the tails long."""
    terms = np.log(std) + 4.5 * np.log1p((atlas.LONG_TAILS * error / std) ** 2 / 8)
    return float(np.nanmean(terms)) if np.isfinite(terms).any() else 0.0


def extension_misfit(series: Departures, cut: float, offset: float, widening: float) -> float:
    last = np.searchsorted(series.depth, cut, "right") - 1
    if last < 0 or series.depth[-1] < 2 * cut:
        return 0.0
    source = series.usual.source_depth(series.depth)[:, last:]
    spread, departure = series.usual.spread(series.depth)[:, last:], series.from_atlas[:, last:]
    alike = atlas.depth_correlation(source, source[:, :1], offset)
    error = departure - alike * spread / spread[:, :1] * departure[:, :1]
    return misfit(error[:, 1:], (widening * spread * np.sqrt(1.02 - alike**2))[:, 1:])


def main(data: Path) -> None:
    series = [Departures.of(path) for path in training_files(data / "ssp")]

    def spread_cost(log_sizes: Float64Array) -> float:
        return sum(misfit(one.from_atlas, one.spread(np.exp(log_sizes))) for one in series)

    def extension_cost(logs: Float64Array) -> float:
        return sum(extension_misfit(one, cut, *np.exp(logs)) for one in series for cut in CUTS)

    fit = minimize(spread_cost, np.log([2, 200, 50, 1000, 1]))
    print(atlas.Variability(*np.exp(fit.x).round(2).tolist()))
    fit = minimize(extension_cost, np.log([50, 1]))
    offset, widening = np.exp(fit.x)
    print(f"Offset of depth_correlation: {offset:.0f} m. Widening of the extension: {widening:.2f}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Error of the extension below the deepest data, on real casts: `python -m benchmarks.extension DATA`.

The casts are those of `deep/`, and the last 30% of each series in `ssp/` that goes twice as deep as the cut.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from oceanahead.ocean.casts import unstack
from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead.physics.extension import extend
from oceanahead.physics.layers import layer_thickness
from oceanahead_training.data_folder import read_casts

CUTS = (100, 200, 450, 1000)
CASTS_PER_SERIES = 30


def held_out(path):
    casts = unstack(read_casts(path))
    rows = np.unique(np.linspace(0.7 * len(casts), len(casts) - 1, CASTS_PER_SERIES).astype(int))
    return [casts[row].without_gaps() for row in rows]


def score(casts, cut, placed):
    """RMSE and coverage below the cut, weighted by thickness; None if no cast goes deep enough."""
    scored = []
    for cast in casts:
        kept = int(np.count_nonzero(cast.depth <= cut))
        if not kept or cast.depth[kept - 1] < 0.7 * cut or cast.depth[-1] < 2 * cut or len(cast.depth) - kept < 2:
            continue
        place = (cast.lat, cast.lon) if placed else ()
        deep = extend(cast.depth[:kept], cast.sound_speed[None, :kept], cast.depth[-1], *place, time=cast.time)
        depth = cast.depth[kept:]
        guess, spread = (np.interp(depth, deep.depth, values[0]) for values in (deep.sound_speed, deep.sound_speed_std))
        scored.append([guess - cast.sound_speed[kept:], spread, layer_thickness(depth)])
    if not scored:
        return None
    error, spread, weight = np.hstack(scored)
    return np.sqrt(np.average(error**2, weights=weight)), np.average(
        abs(error) <= SIGMAS_FOR_90 * spread, weights=weight
    )


def main(data: Path) -> None:
    paths = [*sorted((data / "deep").glob("*.csv")), *sorted((data / "ssp").glob("*.nc"))]
    sources = {path.stem: held_out(path) for path in paths}
    rows = []
    for cut in CUTS:
        for placed in (True, False):
            scores = {name: found for name, casts in sources.items() if (found := score(casts, cut, placed))}
            errors, coverage = np.array(list(scores.values())).T
            worst = f"{errors.max():.1f} ({list(scores)[errors.argmax()]})"
            basins = [f"{scores[name][0]:.1f}" if name in scores else "-" for name in ("cariaco", "ligurian-monthly")]
            figures = [len(scores), f"{np.median(errors):.2f}", worst, *basins, f"{coverage.mean():.2f}"]
            rows.append([cut, "yes" if placed else "no", *figures])
    print_table(["Cut (m)", "Position", "Sources", "Median RMSE", "Worst", "Cariaco", "Ligurian", "Coverage"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

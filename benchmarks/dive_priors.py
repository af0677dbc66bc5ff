"""Choose the dive model's priors on simulated missions: `python -m benchmarks.dive_priors DATA`.

It prints the `PRIORS` of `oceanahead.forecast.dives.priors`. No real glider's dives are used.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.made_up_dives import missions
from benchmarks.surfacings import FIRST_FORECAST, score
from oceanahead.forecast.dives.priors import PRIORS, Prior
from oceanahead.ocean.track import Track

FIRST_GUESS = {
    "semidiurnal": Prior(0.1, 0.6, 2000),
    "diurnal": Prior(0.02, 0.5, 300),
    "quarter-diurnal": Prior(0.003, 1, 1000),
    "inertial": Prior(0.015, 0.5, 24),
    "quick, rough": Prior(0.015, 1, 12),
    "quick, smooth": Prior(0.06, 0.5, 12),
    "slow, smooth": Prior(0.2, 1, 40),
    "slow, rough": Prior(0.4, 2, 150),
    "noise": Prior(0.03, 1, 0),
}
ROUNDS, FORECASTS = 14, 9
WORTH_A_CHANGE = 0.001


def ratio(track: Track) -> float:
    """The first forecasts have the largest errors, so more of them are made, and each stands for fewer."""
    origins = np.unique(np.geomspace(FIRST_FORECAST, len(track) - 2, FORECASTS).round().astype(int))
    errors = np.array([score(track, [origin])[:2] for origin in origins])
    ours, last_dive = np.gradient(origins) @ errors**2
    return float(np.sqrt(ours / last_dive))


def loss(tracks: list[Track]) -> float:
    """The mean log of the ratio to the last dive. Doing worse than that counts three times."""
    logs = np.log([ratio(track) for track in tracks])
    return float(np.mean(logs + 2 * np.maximum(logs, 0)))


def main(data: Path) -> None:
    """Each number in turn is doubled, or else halved, for as long as that helps."""
    tracks = list(missions(data, ROUNDS))
    PRIORS.update(FIRST_GUESS)
    best = loss(tracks)
    print(f"First guess: {best:.4f}", flush=True)
    for key, name in product(Prior._fields, PRIORS):
        first = PRIORS[name]
        for factor in (2, 0.5):
            while value := getattr(kept := PRIORS[name], key):
                PRIORS[name] = kept._replace(**{key: factor * value})
                if (tried := loss(tracks)) > best - WORTH_A_CHANGE:
                    PRIORS[name] = kept
                    break
                best = tried
                print(f"{name}: {key} {factor * value:g} gives {best:.4f}", flush=True)
            if PRIORS[name] != first:
                break
    for name, prior in PRIORS.items():
        print(f'    "{name}": Prior({prior.share:g}, {prior.weight:g}, {prior.hours:g}),')


if __name__ == "__main__":
    main(Path(sys.argv[1]))

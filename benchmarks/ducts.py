"""The sonic layer, members and transmission loss of the next profile: `python -m benchmarks.ducts DATA [--loss]`.

Each is scored on the last 30% of every series that has a mixed layer. `--loss` also runs Bellhop, for some minutes.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.bellhop import find_bellhop, transmission_loss
from benchmarks.tables import print_table
from oceanahead.forecast.sound.place import forecast_profiles
from oceanahead.forecast.sound.series import run_model
from oceanahead.inference.registry import Registry
from oceanahead.physics.layers import layer_thickness
from oceanahead.verify.sonic_layers import layers_of, score_layers
from oceanahead.write.profiles import bellhop
from oceanahead.write.profiles.options import BellhopOptions
from oceanahead_training.data_folder import read_casts

FORECASTS_PER_SERIES, MEMBERS, LOSSES_PER_SERIES = 100, 40, 4
# A hull sonar in the duct, heard in the duct. The loss is averaged from half this range to all of it.
SONAR = BellhopOptions(run="loss", frequency=3500, source_depth=8, receiver_depth=20, range_km=10)


def next_profiles(profiles, model):
    """For each forecast: the answer; then the truth, the answer, the network's mean and the last cast on the levels."""
    time, depth = profiles.time, profiles.depth
    first = 10 + int(0.7 * (len(time) - 10))
    for row in np.unique(np.linspace(first, len(time) - 1, FORECASTS_PER_SERIES).round().astype(int)):
        if time[row] - time[row - 1] > 3 * np.median(np.diff(time[row - 10 : row])):
            continue
        window, at = profiles.rows(slice(max(row - 120, 0), row)), time[row : row + 1]
        answer = forecast_profiles(window, model, at=at.tolist(), bottom_depth=depth[-1], members=MEMBERS)
        ours, mean = (
            np.interp(depth, answer.depth, answer.sound_speed[0]),
            run_model(window, model, at=at).sound_speed[0],
        )
        on_levels = np.array([profiles.sound_speed[row], ours, mean, profiles.sound_speed[row - 1]])
        if layers_of(depth, *on_levels[[0, 1, 3]]):
            yield answer, on_levels


def layer_figures(depth, cases):
    kept, blurred = ([layers_of(depth, *levels[[0, guess, 3]]) for _, levels in cases] for guess in (1, 2))
    ours, mean = score_layers(kept), score_layers(blurred)
    true, (low, high) = np.array(kept)[:, 0], np.array([answer.sonic_layer_range[0] for answer, _ in cases]).T
    weight = [layer_thickness(answer.depth + 1) / (answer.depth + 10) for answer, _ in cases]
    spread = [
        np.average(answer.sound_speed_members[:, 0].std(axis=0) / answer.sound_speed_std[0], weights=by_depth)
        for (answer, _), by_depth in zip(cases, weight, strict=True)
    ]
    errors, halved = (ours.error, mean.error, ours.last_cast_error), (ours.halved, mean.halved, ours.last_cast_halved)
    return [*errors, *halved, np.mean((low <= true) & (true <= high)), np.mean(spread)]


def loss_errors(program, folder, depth, cases):
    """For a few of the forecasts, the error in dB of the answer, of the network's mean and of the last cast."""
    for index in np.unique(np.linspace(0, len(cases) - 1, LOSSES_PER_SERIES).astype(int)):
        answer, levels = cases[index]
        shared = np.isfinite(levels).all(axis=0)
        losses = []
        for speed in levels[:, shared]:
            whole = answer.depth[answer.depth <= depth[shared][-1]]
            profile = replace(answer, depth=whole, sound_speed=np.interp(whole, depth[shared], speed)[None])
            (folder / "run.env").write_bytes(bellhop.write(profile, SONAR))
            loss = transmission_loss(program, folder)[0]
            losses.append(-10 * np.log10(np.mean(10 ** (-loss[len(loss) // 2 :] / 10))))
        yield np.array(losses[1:]) - losses[0]


def main(data: Path, with_loss: bool) -> None:
    model = Registry().get("ssp", "strata")
    paths = [path for path in sorted((data / "ssp").glob("*.nc")) if not path.stem.startswith("wod-")]
    rows, losses = {}, []
    with tempfile.TemporaryDirectory() as name:
        program = find_bellhop(Path(name)) if with_loss else None
        for path in paths:
            profiles = read_casts(path)
            cases = list(next_profiles(profiles, model))
            rows[path.stem] = layer_figures(profiles.depth, cases)
            losses += loss_errors(program, Path(name), profiles.depth, cases) if program else []
    figures = np.array(list(rows.values()))
    rows["All"] = [*figures[:, :3].mean(axis=0), *figures[:, 3:6].sum(axis=0), *figures[:, 6:].mean(axis=0)]
    headings = ["Series", "Error (m)", "Mean's", "Last cast's", "Halved", "Mean's", "Last cast's", "In range", "Spread"]
    print_table(headings, [[name, *(f"{figure:.3g}" for figure in row)] for name, row in rows.items()])
    if losses:
        errors = abs(np.array(losses))
        print_table(
            [f"Loss in {len(errors)} runs", "Answer", "Network's mean", "Last cast"],
            [["Mean error (dB)", *errors.mean(axis=0).round(2)], ["Over 6 dB", *(errors > 6).sum(axis=0)]],
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--loss" in sys.argv)

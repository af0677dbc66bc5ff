"""The recipe for the bundled `strata`, its sonic layer and the extension of profiles with no position."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors.numpy import save

from oceanahead.forecast.sound import sonic_layer
from oceanahead.inference.manifest import Manifest
from oceanahead.inference.model import Model
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY
from oceanahead.physics.blind_extension import WEIGHTS_FILE
from oceanahead.verify.periods import training_period
from oceanahead_training.data_folder import read_casts, training_files
from oceanahead_training.export import Example
from oceanahead_training.networks.strata import WINDOW, ServedStrata, Strata
from oceanahead_training.provenance import write_bundled
from oceanahead_training.strata.archive import Archive, Series
from oceanahead_training.strata.batch import Dice
from oceanahead_training.strata.ducts import build_layers, series_with_ducts
from oceanahead_training.strata.extension import casts_of, chart_open_ocean, fit_extension, read_climatology
from oceanahead_training.strata.fit import Stage, fit
from oceanahead_training.strata.simulate import simulate

# The real series are few: more of them than this is learnt by heart, and sites left out get worse.
STAGES = (Stage(steps=12_100, learning_rate=2.5e-3, real_share=0), Stage(600, 3e-4, 0.3))
MANIFEST = Manifest(
    name="strata",
    task="ssp",
    description="Sound speed at any time ahead, with its spread, for any site, cadence and gaps.",
    window=WINDOW,
    shortest_window=3,
    steps=None,
    takes_gaps=True,
    rank=2,
    training_data=["Simulated series of profiles"],
)


def build(data: Path, folder: Path, seed: int, stages: Iterable[Stage] = STAGES) -> None:
    """Train `strata` into `folder`, on a GPU if there is one, and fit the two small networks beside it."""
    series = {path: read_casts(path) for path in training_files(data / "ssp")}
    known = [training_period(profiles) for profiles in series.values()]
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    archive = Archive([_series(profiles) for profiles in known], device)
    torch.manual_seed(seed)
    network = Strata().to(device)
    stages = list(stages)
    for number, stage in enumerate(stages):
        for step, loss in enumerate(fit(network, archive, stage, seed + number), 1):
            if step % 200 == 0:
                print(f"Stage {number + 1}, step {step} of {stage.steps}: loss {loss:.3f}", flush=True)
    settings = {"seed": seed, "stages": [stage._asdict() for stage in stages]}
    manifest = msgspec.structs.replace(MANIFEST, settings=settings)
    write_bundled((ServedStrata(network.cpu()), examples(), manifest), series, folder)
    build_extension(data, known, folder.parent / WEIGHTS_FILE, seed)
    build_layers(series_with_ducts(data), Model(folder), folder.parent / sonic_layer.WEIGHTS_FILE, seed)


def build_extension(data: Path, series: Iterable[Profiles], path: Path, seed: int) -> None:
    """Fit the extension on the climatology in `data` and on casts from `series`."""
    climatology = read_climatology(data)
    casts = [cast for profiles in series for cast in casts_of(profiles)]
    path.write_bytes(save(dict(fit_extension(climatology, casts, chart_open_ocean(climatology), seed))))


def examples() -> list[Example]:
    """Windows of several shapes, so that the graph takes any number of profiles, levels and leads."""
    made: list[Example] = []
    for times, levels, leads in ((40, 20, 4), (WINDOW, 7, 1), (3, 1, 2)):
        batch = simulate(Dice(torch.Generator().manual_seed(0), 1), times, levels)
        inputs = batch._replace(lead=batch.lead[:, :leads])._asdict()
        made.append({name: value[0].clone() for name, value in inputs.items() if name != "truth"})
    return made


def _series(profiles: Profiles) -> Series:
    days = (profiles.time - np.datetime64("1970-01-01")) / DAY
    return Series(profiles.sound_speed, days, profiles.depth, np.nan if profiles.lat is None else profiles.lat)

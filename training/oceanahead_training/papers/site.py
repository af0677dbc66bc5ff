"""The papers' models as the papers train them: for one grid or one site."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch
from torch import nn

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.currents.layout import Layout
from oceanahead.forecast.sound.cadence import Cadence
from oceanahead.inference.manifest import Manifest, Place
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead_training.export import Example
from oceanahead_training.networks.p_att import PureAttention
from oceanahead_training.networks.signature import SiteCells, SiteLayers
from oceanahead_training.papers.catalogue import DESIGNS, Design, Settings
from oceanahead_training.papers.fit import Progress, fit
from oceanahead_training.papers.samples import Samples, current_samples, profile_samples

# One ONNX file holds 2 GiB.
MOST_WEIGHTS = 450_000_000
# A level in fewer profiles than this would be absent from many windows, which the model must then refuse.
_LEAST_SHARE_OF_PROFILES = 0.7
_PROFILES_PER_WINDOW_STEP = 3


class Trained(NamedTuple):
    """What `export` takes."""

    module: nn.Module
    examples: Sequence[Example]
    manifest: Manifest


def fit_site(
    kind: str, series: Field | Profiles, given: Mapping[str, Any], progress: Progress | None = None
) -> Trained:
    """Train on all of `series`: daily means, or profiles with data. `given` overrides default settings."""
    design = DESIGNS[kind]
    settings = replace(design.defaults, **given)
    if isinstance(series, Profiles) and "window" not in given:
        longest = max(len(series.time) // _PROFILES_PER_WINDOW_STEP, 2)
        settings = replace(settings, window=min(settings.window, longest))
    manifest = site_manifest(kind, settings)
    torch.manual_seed(settings.seed)
    if isinstance(series, Profiles):
        return _fit_layers(design, series, settings, manifest, progress)
    return _fit_groups(design, series, settings, manifest, progress)


def site_manifest(kind: str, settings: Settings) -> Manifest:
    design = DESIGNS[kind]
    return Manifest(
        name=kind,
        task=design.task,
        description=design.description,
        window=settings.window,
        shortest_window=settings.window,
        steps=1,
        takes_gaps=False,
        settings={name: getattr(settings, name) for name in design.uses},
    )


def current_example(window: int, *shape: int) -> Example:
    """Each cell flows on one day only. P-ATT's scores are then exact, and no near tie can fall two ways."""
    day = torch.randint(window, (2, 1, *shape))
    u, v = torch.zeros(2, window, *shape).scatter(1, day, 0.5)
    return {"u": u, "v": -v}


def _fit_groups(
    design: Design, days: Field, settings: Settings, manifest: Manifest, progress: Progress | None
) -> Trained:
    layout = Layout(days.grid)
    samples, groups = current_samples(days, manifest)
    network, manifest = _fit(design, samples, settings, manifest, progress)
    if isinstance(network, PureAttention):
        network.omega = settings.omega
    return Trained(
        SiteCells(network, groups, days.u[0].size),
        [current_example(settings.window, *layout.shape)],
        msgspec.structs.replace(manifest, place=layout.place),
    )


def _fit_layers(
    design: Design, profiles: Profiles, settings: Settings, manifest: Manifest, progress: Progress | None
) -> Trained:
    depth = profiles.depth[np.isfinite(profiles.sound_speed).mean(axis=0) >= _LEAST_SHARE_OF_PROFILES]
    if not len(depth):
        raise InvalidInput(
            "no_data", f"No depth has a value in {_LEAST_SHARE_OF_PROFILES:.0%} of the training profiles."
        )
    position = {name: [value] for name in ("lat", "lon") if (value := getattr(profiles, name)) is not None}
    manifest = msgspec.structs.replace(
        manifest,
        place=Place(shape=[len(depth)], depth=depth.tolist(), **position),
        cadence_days=Cadence.of(profiles.time).days,
    )
    samples = profile_samples(profiles, manifest)
    network, manifest = _fit(design, samples, settings, manifest, progress)
    return Trained(SiteLayers(network), [{"sound_speed": samples.windows[:, :, -1, 0].T.clone()}], manifest)


def _fit(
    design: Design, samples: Samples, settings: Settings, manifest: Manifest, progress: Progress | None
) -> tuple[nn.Module, Manifest]:
    training, validation = samples.split()
    if "epochs" not in design.uses:
        return design.network(samples, settings), manifest
    with torch.device("meta"):
        weights = sum(parameter.numel() for parameter in design.build(training, settings).parameters())
    if weights > MOST_WEIGHTS:
        raise TooLarge(
            "too_large",
            f"{manifest.name} would have {weights:,} weights, and the limit is {MOST_WEIGHTS:,}. "
            "Choose a smaller --hidden, --box or --max-depth.",
        )
    network = design.network(training, settings)
    epochs = fit(network, training, validation, settings, progress)
    return network, msgspec.structs.replace(manifest, settings=manifest.settings | {"epochs_run": epochs})

"""The bundled `p-att` and `w-p-att`: one attention layer for every cell of any grid."""

from collections.abc import Sequence

import msgspec
import torch

from oceanahead.ocean.field import Field
from oceanahead_training.networks.p_att import PureAttention
from oceanahead_training.networks.signature import AnyCells
from oceanahead_training.papers.catalogue import DESIGNS
from oceanahead_training.papers.fit import fit
from oceanahead_training.papers.samples import Samples, current_samples
from oceanahead_training.papers.site import Trained, current_example, site_manifest

_ROWS_PER_SERIES = 2048
_DESCRIPTIONS = {
    "p-att": "P-ATT: a weighted average of the last 10 days, with one attention layer for all points.",
    "w-p-att": "W-P-ATT: P-ATT with 70% of the other days' weight moved to the day that it favours.",
}


def fit_any_grid(kind: str, series: Sequence[Field], seed: int) -> Trained:
    """Both kinds get the same layer from the same seed."""
    torch.manual_seed(seed)
    settings = DESIGNS[kind].defaults
    manifest = site_manifest(kind, settings)
    training, validation = zip(*(current_samples(days, manifest)[0].split() for days in series), strict=True)
    network = PureAttention(1, settings.window)
    fit(network, _pooled(training), _pooled(validation), settings)
    network.omega = settings.omega
    return Trained(
        AnyCells(network),
        [current_example(settings.window, *shape) for shape in ((2, 3, 4), (1, 1, 101))],
        msgspec.structs.replace(
            manifest, description=_DESCRIPTIONS[kind], rank=1, settings=manifest.settings | {"seed": seed}
        ),
    )


def _pooled(series: Sequence[Samples]) -> Samples:
    """One member's samples, in which every series counts alike, however large or lively it is."""
    windows, targets, weights = [], [], []
    for samples in series:
        member, row = (
            torch.randint(samples.members, (_ROWS_PER_SERIES,)),
            torch.randint(len(samples), (_ROWS_PER_SERIES,)),
        )
        windows.append(samples.windows[member, :, row])
        targets.append(samples.targets[member, row])
        scored = samples.weights[member, row]
        weights.append(scored / (scored * (targets[-1] - windows[-1][:, -1]) ** 2).mean())
    return Samples(
        torch.cat(windows).transpose(0, 1).contiguous()[None],
        torch.cat(targets)[None],
        torch.cat(weights)[None],
    )

"""The loss and the optimisation loop."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import torch
from torch import Tensor, nn

from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead_training.gyre.samples import Batch
from oceanahead_training.networks.gyre import Gyre

LEAD_WEIGHTS = (4, 1.6, 1.4, 1, 1, 0.5, 0.5, 0.4, 0.3, 0.3)
COVERAGE = 0.9


def loss(network: Gyre, batch: Batch, lead_weights: Tensor) -> Tensor:
    """Squared error for the mean, and a quantile loss that makes the 90% interval hold 90%."""
    reading = network.reader(*batch[:-1])
    with torch.autocast("cuda", torch.bfloat16, enabled=batch.u.is_cuda):
        mean, std = network.forecast(reading)
    scored = batch.truth.isfinite() & batch.u[:, -1:, None].isfinite()
    cells = scored.sum((2, 3, 4))

    def average(values: Tensor) -> Tensor:
        return (values * scored).sum((2, 3, 4)) / cells.clamp(min=1)

    error = mean - batch.truth.nan_to_num()
    # Errors count against what the network expects, so that calm and stormy seas weigh alike.
    expected = average(std.detach() ** 2 + 0.12 * reading.scale[:, None] ** 2) + 1e-20
    squared = 8 * (average(error**2) / expected / 8).log1p()
    excess = (error.detach().abs() / (SIGMAS_FOR_90 * std) + 1e-6).log()
    quantile = average(torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess))
    weight = (cells / 200).clamp(max=1).sqrt() * lead_weights
    return ((squared + quantile) * weight).sum() / weight.sum().clamp(min=1e-6)


def schedule(steps: int) -> Iterator[float]:
    """Shares of the peak learning rate: a short rise, then a straight fall to zero."""
    rise = min(100, steps // 10 + 1)
    return (min((step + 1) / rise, 1 - step / steps) for step in range(steps))


def fit(network: Gyre, batches: Iterator[Batch], peak_rate: float, shares: Iterable[float]) -> None:
    """One step for each share of `peak_rate`: Muon for the layers' matrices, and Adam for the rest."""
    device = network.head.device
    on_gpu = device.type == "cuda"
    parameters = list(network.parameters())
    matrices = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)]
    others = [p for p in parameters if not any(p is matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, peak_rate, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(others, 0.3 * peak_rate, betas=(0.9, 0.98), fused=True, capturable=on_gpu),
    ]
    measure = _compiled_loss() if on_gpu else loss
    # Every step reads these same tensors, so that a GPU can record it once and replay it.
    batch = Batch(*(values.clone() for values in next(batches)))
    lead_weights, undone = torch.tensor(LEAD_WEIGHTS, device=device), torch.ones((), device=device)

    def step() -> None:
        network.zero_grad()
        measure(network, batch, lead_weights).backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        with torch.no_grad():
            before = [parameter.clone() for parameter in parameters]
            for optimiser in optimisers:
                optimiser.step()
            # A recorded step cannot change its rate; taking part of it back comes to the same.
            for parameter, old in zip(parameters, before, strict=True):
                parameter.lerp_(old, undone)

    run = _recorded(step) if on_gpu else step
    for share in shares:
        undone.fill_(1 - share)
        run()
        for held, new in zip(batch, next(batches), strict=True):
            held.copy_(new)


def _recorded(step: Callable[[], None]) -> Callable[[], None]:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return graph.replay


@cache
def _compiled_loss() -> Callable[[Gyre, Batch, Tensor], Tensor]:
    # Daily changes are small differences of large values, which TensorFloat-32 would round away.
    torch.backends.cudnn.allow_tf32 = False
    return torch.compile(loss, dynamic=False, options={"conv_1x1_as_mm": True})

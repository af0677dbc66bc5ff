"""`gyre` between torch and the service: its graph, its weights and its input."""

import copy
import math
from typing import TypeVar

import msgspec
import onnx_ir as ir
import torch
from torch import Tensor, nn

from oceanahead.forecast.currents.daily import make_window
from oceanahead.inference.manifest import GRAPH_FILE, Manifest
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.times import DAY
from oceanahead_training.export import Example
from oceanahead_training.gyre.samples import SHORTEST_WINDOW, Series
from oceanahead_training.networks.gyre import REACH, STEPS, Gyre
from oceanahead_training.networks.gyre_blend import Blend
from oceanahead_training.networks.gyre_features import WINDOW

Part = TypeVar("Part", bound=nn.Module)

MANIFEST = Manifest(
    name="gyre",
    task="current",
    description="One network for any region's currents: days 1 to 10, each with a standard deviation.",
    window=WINDOW,
    shortest_window=SHORTEST_WINDOW,
    steps=STEPS,
    takes_gaps=True,
    reach=REACH,
    rank=2,
)


class Served(nn.Module):
    """The network and its blend behind the model signature. Depth levels are forecast side by side."""

    def __init__(self, network: Gyre, blend: Blend) -> None:
        super().__init__()
        self.network, self.blend = copy.deepcopy(network).cpu(), blend
        # Matrices that are already kernels reach the graph under their own names, for `load_network`.
        for matrix in self.network.parameters():
            if matrix.ndim == 2 and matrix is not self.network.head_bias:
                matrix.data = matrix.data[..., None, None]

    def forward(
        self, u: Tensor, v: Tensor, lat: Tensor, cell_km: Tensor, gridded: Tensor, steps: Tensor
    ) -> tuple[Tensor, ...]:
        layers, count = u.shape[1], steps.item()
        torch._check(count >= 1)
        torch._check(count <= STEPS)
        place = (values.expand(layers, -1, -1, -1) for values in (lat[None], cell_km))
        reading = self.network.reader(u.transpose(0, 1), v.transpose(0, 1), *place, gridded)
        mean, std = self.network.forecast(reading, count)  # type: ignore[arg-type]
        mean = self.blend(reading, mean, std)
        return tuple(values[:, :, part].transpose(0, 1) for values in (mean, std) for part in (0, 1))


def exportable(network: Gyre, blend: Blend, manifest: Manifest) -> tuple[nn.Module, list[Example], Manifest]:
    examples = [_example(2, 9, 11, steps=3), _example(1, 1, 5, steps=1), _example(3, 40, 1, steps=STEPS)]
    return Served(network, blend), examples, manifest


def load_network(model: Model) -> Gyre:
    return _loaded(Gyre(), model, "network")


def load_blend(model: Model) -> Blend:
    return _loaded(Blend(), model, "blend")


def _loaded(part: Part, model: Model, prefix: str) -> Part:
    stored = ir.load(model.folder / GRAPH_FILE).graph.initializers
    for name, parameter in part.named_parameters(prefix=prefix):
        values = stored[name].const_value
        assert values is not None
        parameter.data = torch.tensor(values.numpy()).reshape(parameter.shape)
    return part


def graph_with_weights(model: Model, network: Gyre) -> bytes:
    """The graph of `model` with the weights of `network`, which is far quicker than tracing it again."""
    onnx_model = ir.load(model.folder / GRAPH_FILE)
    for name, values in Served(network, Blend()).network.named_parameters(prefix="network"):
        onnx_model.graph.initializers[name].const_value = ir.tensor(values.detach().numpy(), name=name)
    return bytes(ir.to_proto(onnx_model).SerializeToString())


def series_of(days: Field, device: torch.device) -> Series:
    """Daily means as the service would lay them out for the network, with absent days as gaps."""
    span = len(days.u) if days.time is None else int((days.time[-1] - days.time[0]) // DAY) + 1
    check_decoded_size(4 * span * days.u[0].size, "This series", "Train on a shorter period or a smaller area.")
    window = make_window(days, msgspec.structs.replace(MANIFEST, window=span))
    layout = window.layout
    u, v, lat, cell_km = (
        torch.tensor(values.copy(), device=device)
        for values in (window.u, window.v, layout.grid.latitudes, layout.grid.cell_km)
    )
    return Series(torch.complex(u, v), lat, cell_km, layout.grid.is_rectilinear)


def _example(layers: int, rows: int, columns: int, steps: int) -> Example:
    noise = torch.randn(2, WINDOW, layers, rows, columns, generator=torch.Generator().manual_seed(0))
    missing = (noise[0] > 1.5) | (noise[1, :1] > 1)
    u, v = (0.02 * noise.cumsum(1)).masked_fill(missing, math.nan)
    return {
        "u": u,
        "v": v,
        "lat": torch.full((rows, columns), 35.0),
        "cell_km": torch.full((2, rows, columns), 9.0),
        "gridded": torch.tensor(float(rows > 1)),
        "steps": torch.tensor(steps),
    }

"""The papers' networks, and persistence, with the inputs and outputs that serving expects."""

import torch
from torch import Tensor, nn

GROUP = 15


class CurrentPersistence(nn.Module):
    def forward(self, u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
        """The window is one day."""
        return u.clone(), v.clone()


class ProfilePersistence(nn.Module):
    def forward(self, sound_speed: Tensor, lead: Tensor) -> tuple[Tensor]:
        return (sound_speed[-1:].expand(lead.shape[0], -1),)


class AnyCells(nn.Module):
    """A pointwise network of one member, for both components of every cell."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, u: Tensor, v: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(x.reshape(1, len(x), 1, -1)).reshape(1, *x.shape[1:]) for x in (u, v))


class Groups(nn.Module):
    """Some cells of a field in groups of 15. The groups of `u`, then those of `v`, are the members."""

    cells: Tensor
    real: Tensor

    def __init__(self, chosen: Tensor) -> None:
        """`chosen` is a mask on (layer, y, x). The last group is made up with repeats of the last cell."""
        super().__init__()
        cells = chosen.flatten().nonzero()[:, 0]
        slots = torch.arange(-(-len(cells) // GROUP) * GROUP)
        cells = cells[slots.clamp(max=len(cells) - 1)]
        self.register_buffer("cells", torch.cat([cells, cells + chosen.numel()]))
        self.register_buffer("real", (slots < chosen.sum()).repeat(2).reshape(-1, GROUP))

    def forward(self, u: Tensor, v: Tensor) -> Tensor:
        """(day, layer, y, x) as (member, day, point)."""
        values = torch.cat([u.flatten(1), v.flatten(1)], 1).index_select(1, self.cells)
        return values.reshape(len(values), -1, GROUP).transpose(0, 1)


class SiteCells(nn.Module):
    """A network with a member for each group of one grid. A cell in no group keeps its last value."""

    sources: Tensor

    def __init__(self, network: nn.Module, groups: Groups, field_cells: int) -> None:
        super().__init__()
        self.network, self.groups = network, groups
        sources = len(groups.cells) + torch.arange(2 * field_cells)
        slots = groups.real.flatten().nonzero()[:, 0]
        sources[groups.cells[slots]] = slots
        self.register_buffer("sources", sources)

    def forward(self, u: Tensor, v: Tensor) -> tuple[Tensor, ...]:
        forecast = self.network(self.groups(u, v).nan_to_num()[:, :, None])
        values = torch.cat([forecast.flatten(), u[-1].flatten(), v[-1].flatten()])
        return values.index_select(0, self.sources).reshape(2, 1, *u.shape[1:]).unbind()


class SiteLayers(nn.Module):
    """A network with a member for each depth layer of one site."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, sound_speed: Tensor) -> tuple[Tensor]:
        return (self.network(sound_speed.T[:, :, None, None]).reshape(1, -1),)

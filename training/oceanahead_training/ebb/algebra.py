"""Linear algebra for many cells at once, in operations that ONNX has. Currents are (cell, component, hour)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

TINY = 1e-12
"""A floor to clamp to. Added instead, the ONNX exporter would take it for zero and drop it."""

Operator = Callable[[Tensor], Tensor]


def conjugate_gradients(apply: Operator, precondition: Operator, target: Tensor, steps: int) -> Tensor:
    """Nearly the x for which apply(x) is `target`. Each system is a row, (..., 1, unknown).

    Every direction is made conjugate to all those before it. In float32 the usual short recurrence loses that,
    and a change in the input's last digit could then move a forecast by centimetres a second.
    """
    residual = target
    directions = images = lengths = target[..., :0, :]
    for step in range(steps):
        direction = precondition(residual)
        if step:
            direction = direction - (direction @ images.mT) @ directions
        image = apply(direction)
        norm = (direction * image).sum(-1, keepdim=True).abs().clamp(min=TINY).sqrt()
        direction, image = direction / norm, image / norm
        length = (residual * direction).sum(-1, keepdim=True)
        residual = residual - length * image
        directions = torch.cat([directions, direction], -2) if step else direction
        images = torch.cat([images, image], -2) if step else image
        lengths = torch.cat([lengths, length], -1) if step else length
    return lengths @ directions


def principal_axes(anomaly: Tensor) -> Tensor:
    """(cell, 2, 2): the rotation from east and north to the major and minor axes of the flow."""
    anomaly = anomaly.detach()
    power = (anomaly * anomaly).sum(-1)
    difference, twice_product = power[:, 0] - power[:, 1], 2 * (anomaly[:, 0] * anomaly[:, 1]).sum(-1)
    cos_twice = (difference / (difference**2 + twice_product**2).sqrt().clamp(min=TINY)).clamp(-1, 1)
    cos, sin = ((1 + cos_twice) / 2).sqrt(), ((1 - cos_twice) / 2).sqrt()
    sin = torch.where(twice_product < 0, -sin, sin)
    return torch.stack([cos, sin, -sin, cos], -1).reshape(-1, 2, 2)


def fourier_basis(hours: Tensor, frequencies: Tensor) -> Tensor:
    """(hour, column): the cosine of each frequency, then the sine of each."""
    angle = 2 * torch.pi * hours[:, None].double() * frequencies.double()
    return torch.cat([angle.cos(), angle.sin()], -1).float()


def power(coefficients: Tensor) -> Tensor:
    """The squared size of each wave, from its cosine's and its sine's coefficients."""
    cosines, sines = (coefficients * coefficients).chunk(2, -1)
    return cosines + sines


def zero_linear(inputs: int, outputs: int) -> nn.Linear:
    """A learned correction, which starts as none."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer

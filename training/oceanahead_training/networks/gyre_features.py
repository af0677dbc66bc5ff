"""What `gyre` reads from a window. Every statistic is local, and none depends on the unit of speed.

Arrays are (batch, channel, y, x). A series of vectors holds all its `u` days, then all its `v`.
onnxruntime is faster on a multiple of 8 channels, so the widest arrays are made up to one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, conv2d, pad

WINDOW = 30
CHANGES = WINDOW - 1
SMOOTH_DAYS, SLOPE_DAYS, SEEN_DAYS = 10, 6, 13  # how far back these features go day by day
FREQUENCIES = 24
EXTRAS = 6  # statistics that are pooled along with the changes
POOL = 9  # cells across the square that statistics are averaged over
# Tomorrow's weather is often today's weather some way off. These are (north, east) in cells.
LOOKOUTS = ((0, -28), (0, -16), (0, -8), (0, 8), (0, 16), (0, 28), (-14, 0), (-7, 0), (7, 0), (14, 0))
NEAR_FEATURES, NEAR_REACH = 208, 2 * (POOL // 2)
FAR_FEATURES, FAR_REACH = 72, 28 + POOL // 2
STILL = 1e-6  # m/s a day: the scale of a current that does not change


class Reading(NamedTuple):
    near: Tensor
    far: Tensor
    last: Tensor
    scale: Tensor
    """The typical daily change about each cell, which is the features' unit."""
    linked: Tensor
    """1 where a cell is sea and has neighbours."""
    days_seen: Tensor
    mean: Tensor
    variance: Tensor
    """Of the vector about `mean`, averaged around each cell."""
    correlation: Tensor
    """From one day to the next, around each cell."""
    one_sidedness: Tensor
    """1 where the changes lie along one line, and 0 where they go every way alike."""


def mix(values: Tensor, matrix: Tensor, bias: Tensor | None = None) -> Tensor:
    """Multiply each cell's channels by `matrix`, which may already be shaped as a kernel."""
    return conv2d(values, matrix if matrix.ndim == 4 else matrix[..., None, None], bias)


def shifted(values: Tensor, offsets: Sequence[tuple[int, int]]) -> list[Tensor]:
    """For each (north, east), the values that lie so many cells away; zero beyond the edge."""
    return [_shifted_along(_shifted_along(values, north, 2), east, 3) for north, east in offsets]


def _shifted_along(values: Tensor, offset: int, axis: int) -> Tensor:
    if not offset:
        return values
    padded = pad(values, (0, 0) * (3 - axis) + (max(-offset, 0), max(offset, 0)))
    kept = slice(offset, None) if offset > 0 else slice(offset)
    return padded[:, :, kept] if axis == 2 else padded[..., kept]


class Reader(nn.Module):
    fill: Tensor
    difference: Tensor
    recency: Tensor
    fourier_real: Tensor
    fourier_imaginary: Tensor
    long_digest: Tensor
    short_digest: Tensor
    long_turn: Tensor
    short_turn: Tensor

    def __init__(self) -> None:
        super().__init__()
        day = torch.arange(WINDOW)
        age = torch.arange(CHANGES).flip(0)
        recency = torch.stack([(-age / days).exp() for days in (30, 5, 1)])
        phase = math.tau * (torch.arange(FREQUENCIES)[:, None] + 0.5) / FREQUENCIES * age
        taper = (math.pi * (age + 3) / (CHANGES + 4)).sin().sqrt()
        cos, sin = taper * phase.cos(), taper * phase.sin()
        constants = {
            "fill": (day[:, None] - day).abs().clamp(min=1) ** -3.0,
            "difference": torch.eye(WINDOW).diff(dim=0),
            "recency": recency / recency.sum(1, keepdim=True),
            "fourier_real": _past_extras(torch.cat([cos, sin], 1) / 5),
            "fourier_imaginary": _past_extras(torch.cat([-sin, cos], 1) / 5),
            "long_digest": _past_extras(_digest(SMOOTH_DAYS)),
            "short_digest": _past_extras(_digest(SLOPE_DAYS)),
            "long_turn": _turn(SMOOTH_DAYS),
            "short_turn": _turn(SLOPE_DAYS),
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, u: Tensor, v: Tensor, lat: Tensor, cell_km: Tensor, gridded: Tensor) -> Reading:
        absent = u.isnan()
        missing = absent.float()
        seen = 1 - missing
        days_seen = _total(seen)
        sea = days_seen.clamp(max=1)
        linked, neighbours = sea * gridded, _box_mean(sea)
        own, shared = 1 - gridded, linked / (neighbours + 1e-6)

        # Land is zero, and a gap takes a mean of the nearest days.
        u, v = u.masked_fill(absent, 0), v.masked_fill(absent, 0)
        mean = torch.cat([_total(u), _total(v)], 1) / days_seen.clamp(min=1)
        scatter = _total(u * u) + _total(v * v) - days_seen * _total(mean * mean)
        share = missing / mix(seen, self.fill).clamp(min=1e-6)
        u, v = (part + share * mix(part, self.fill) for part in (u, v))
        du, dv = mix(u, self.difference), mix(v, self.difference)
        last = torch.cat([u[:, -1:], v[:, -1:]], 1)

        observed = (days_seen - sea) / CHANGES
        speed = _total(last * last + mean * mean)
        products = (du * du, dv * dv, du * dv)
        moments = [mix(product, self.recency) for product in products]
        energy = moments[0][:, :1] + moments[1][:, :1]
        change = torch.cat([du, dv, observed, speed, energy, moments[2]], 1)
        around = shared * _box_mean(change)
        smooth, rough = own * change + around, change - around
        observed_around, speed, energy_around, skew = smooth[:, -EXTRAS:].split([1, 1, 1, 3], 1)

        # Where no change has been seen, the speed is the only guide to how large one may be.
        guess = speed * (0.05 * (-100 * observed_around).exp() + 1e-6)
        typical = (0.25 * energy + 0.75 * energy_around) / (observed_around + 0.02) + guess
        typical = typical.clamp(min=STILL**2)  # The exporter would drop so small an added term.
        scale, size = typical.sqrt(), (speed + typical).sqrt()
        unit = 1 / scale

        recent = mix(change, self.short_digest)
        slopes = _slopes(recent, 1, 1)
        # A pattern moves the way that its slope goes with its change from day before to day after.
        turning = mix(recent, self.short_turn) * gridded
        drift = [_total(turning * slope) for slope in slopes]
        anomaly = last - mean
        spectra = torch.cat([self._power(smooth), self._power(rough)], 1)
        sums = [scatter, _total(products[0]) + _total(products[1]), days_seen]
        local = torch.cat([*moments[:2], *drift, anomaly * anomaly, *sums, *sums], 1)  # 16, with the repeats
        power, local = (own * values + shared * _box_mean(values) for values in (spectra, local))
        around, scatter, jumps, days, _ = local.split([10, 1, 1, 1, 3], 1)
        power = power / (0.5 * typical + _total(power) / (2 * FREQUENCIES))
        smooth = mix(smooth, self.long_digest) * unit
        near = [
            du * unit,
            dv * unit,
            smooth,
            *(slope * (unit * linked * 0.5) for slope in slopes),
            (power + 1e-6).sqrt() - 0.5,
            missing[:, -SEEN_DAYS:],
            (torch.cat([around, skew, energy], 1) / (4 * typical)).tanh() * 4,
            torch.cat([last, mean], 1) * (2 / size),
            (scale / size).log() + 1.5,
            observed,
            observed_around,
            neighbours * linked,
            linked,
            sea,
            _place(lat, cell_km),
        ]
        broad = smooth * linked
        broad_u, broad_v = broad.split([SMOOTH_DAYS + 2] * 2, 1)
        lookout = torch.cat([broad_u[:, -3:], broad_v[:, -3:], neighbours * linked], 1)
        turning = 4 * mix(broad, self.long_turn)
        travel = [_total(turning * slope) for slope in _slopes(broad, 10, 12)]
        far = torch.cat([*shifted(lookout, LOOKOUTS), *travel], 1)
        memory = _variance_and_correlation(scatter, jumps, days)
        one_sidedness = _one_sidedness(*(moment[:, :1] for moment in moments))
        return Reading(torch.cat(near, 1), far, last, scale, linked, days_seen, mean, *memory, one_sidedness)

    def _power(self, change: Tensor) -> Tensor:
        """The rotary spectrum, which tells clockwise from anticlockwise swings."""
        real, imaginary = mix(change, self.fourier_real), mix(change, self.fourier_imaginary)
        return real * real + imaginary * imaginary


def _total(values: Tensor) -> Tensor:
    """The sum over channels; as a product, it is several times faster in onnxruntime."""
    return mix(values, values.new_ones(1, values.shape[1]))


def _variance_and_correlation(scatter: Tensor, jumps: Tensor, days: Tensor) -> tuple[Tensor, Tensor]:
    """From the sums of squared departures and of squared changes. A short window understates the correlation."""
    scatter, days = scatter.clamp(min=STILL**2), days.clamp(min=1)
    correlation = 1 - jumps / (2 * scatter)
    return scatter / days, (correlation + 3 * correlation / days).clamp(0, 1)


def _one_sidedness(uu: Tensor, vv: Tensor, uv: Tensor) -> Tensor:
    energy = (uu + vv).clamp(min=STILL**2)
    along, askew = (uu - vv) / energy, 2 * uv / energy
    return along * along + askew * askew


def _digest(days: int) -> Tensor:
    """From all changes: the departure from a 15-day mean, the last `days`, and that from a 5-day mean."""
    slow, fast = ((-torch.arange(CHANGES).flip(0) / memory).exp() / memory**0.5 for memory in (15, 5))
    one = torch.cat([slow[None], torch.eye(CHANGES)[-days:], fast[None]])
    return torch.kron(torch.eye(2), one)


def _past_extras(matrix: Tensor) -> Tensor:
    """A matrix on the changes, as one on the changes and their `EXTRAS`."""
    return pad(matrix, (0, EXTRAS))


def _turn(days: int) -> Tensor:
    """From a digest: for each of its days, the next day's change less the one before."""
    ahead = torch.ones(days - 1).diag(1) / (2 * days)
    one = pad(ahead - ahead.T, (1, 1, 1, 1))
    return torch.kron(torch.eye(2), one)


def _box_mean(values: Tensor) -> Tensor:
    if not torch.compiler.is_compiling():
        values = values.contiguous(memory_format=torch.channels_last)  # Five times faster on a CPU.
    rows = avg_pool2d(values, (1, POOL), 1, (0, POOL // 2))
    return avg_pool2d(rows, (POOL, 1), 1, (POOL // 2, 0)).contiguous()


def _slopes(values: Tensor, north: int, east: int) -> list[Tensor]:
    ahead, behind, above, below = shifted(values, ((0, east), (0, -east), (north, 0), (-north, 0)))
    return [ahead - behind, above - below]


def _place(lat: Tensor, cell_km: Tensor) -> Tensor:
    """Nine features, zero where unknown. The inertial frequency says how it aliases into days."""
    height, width = cell_km[:, :1], cell_km[:, 1:]
    has_lat, has_size = ~lat.isnan(), ~(height + width).isnan()
    north = (lat.where(has_lat, 0) * (math.pi / 180)).sin()
    inertial = 2 * math.tau * 1.00274 * north
    of_lat = [(8 * north).tanh(), 2 * north.abs() - 1, inertial.cos(), inertial.sin(), (inertial / 2).sin()]
    size = (height.where(has_size, 8).clamp(1, 40) / 8).log()
    aspect = (width / (height + 1e-6)).where(has_size, 1).clamp(0.3, 1.5).log()
    return torch.cat([torch.cat(of_lat, 1) * has_lat, has_lat.float(), has_size.float(), size, 2 * aspect], 1)

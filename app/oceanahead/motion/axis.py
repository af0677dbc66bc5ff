"""A rising axis, evenly spaced or not, on which a place is found in constant time."""

from typing import NamedTuple

import numpy as np

from oceanahead.motion.compiled import inner
from oceanahead.ocean.types import Float64Array, Indices


class Axis(NamedTuple):
    nodes: Float64Array
    hints: Indices
    """The node at or before each of some evenly spaced places."""
    hints_per_unit: float


def make_axis(nodes: Float64Array) -> Axis:
    places = np.linspace(nodes[0], nodes[-1], 4 * len(nodes) + 1)
    hints = np.minimum(np.searchsorted(nodes, places, "right") - 1, len(nodes) - 2)
    return Axis(np.array(nodes, np.float64), hints, float(4 * len(nodes) / (nodes[-1] - nodes[0])))


def cell_edges(nodes: Float64Array) -> Float64Array:
    """Each node's cell reaches halfway to its neighbours, and as far beyond the ends."""
    extended = np.concatenate([[2 * nodes[0] - nodes[1]], nodes, [2 * nodes[-1] - nodes[-2]]])
    return np.asarray((extended[1:] + extended[:-1]) / 2)


@inner
def between(axis: Axis, place: float) -> tuple[int, float]:
    """The node before `place`, and the share of the way to the next. The ends hold beyond the axis."""
    nodes = axis.nodes
    last = len(nodes) - 1
    if not place > nodes[0]:
        return 0, 0.0
    if place >= nodes[last]:
        return last - 1, 1.0
    node = axis.hints[int((place - nodes[0]) * axis.hints_per_unit)]
    while nodes[node + 1] <= place:
        node += 1
    return node, (place - nodes[node]) / (nodes[node + 1] - nodes[node])


@inner
def nearest(axis: Axis, place: float) -> int:
    node, share = between(axis, place)
    return node + (share >= 0.5)

"""The search for a quick way through currents that change in time.

It spreads the set of places that the glider can reach. Each node is a real place and time, and its
children are where the glider gets to on each of a ring of headings, so nothing moves against a current
that it cannot beat. Nodes that share a bin compete, and the one furthest ahead lives. A bin is used once,
except near currents that can beat the glider while the field still changes: there it is open again at
each step in time, which lets the glider wait, or be swept back and return.
"""

from math import cos, floor, inf, pi, radians, sin, sqrt
from typing import NamedTuple

import numpy as np

from oceanahead.motion.axis import nearest
from oceanahead.motion.compiled import compiled, inner, toward
from oceanahead.motion.draws import NO_ERROR, Draw
from oceanahead.motion.glider import ARRIVED, NO_TRACK, Glider, Velocity, advance_from, fly_leg, longest_step
from oceanahead.motion.sea import Sea, blocked, current, leg_is_clear
from oceanahead.ocean import geodesy
from oceanahead.ocean.geodesy import METRES_PER_DEGREE
from oceanahead.ocean.types import Float64Array, Indices
from oceanahead.routing.containers import pop, push, seat
from oceanahead.routing.resolution import SearchResolution

MOST_NODES = 2**19
_HEADINGS = 12
_RING = np.array([(sin(turn), cos(turn)) for turn in np.arange(4 * _HEADINGS) * pi / (2 * _HEADINGS)])
_BINS_IN_MOVE = 2.0
_CROWD = 12
_LAT, _LON, _TIME, _EAST, _NORTH, _OPEN = range(6)


class _Tree(NamedTuple):
    nodes: Float64Array
    parents: Indices
    bins: Indices
    queue: Float64Array


def search(
    sea: Sea,
    resolution: SearchResolution,
    glider: Glider,
    start: tuple[float, float, float],
    goal: tuple[float, float, float],
    bin_size: float,
    deadline: float,
) -> Float64Array:
    """Rows of (lat, lon, time) from `start` to where the glider turns for `goal`, which is as `fly_leg` takes it.

    The last time is infinite if no way is found that ends by `deadline`.
    """
    # Most searches are small, and a small table stays in the processor's cache.
    for most in (MOST_NODES // 8, MOST_NODES):
        tree = _Tree(
            np.empty((most, 6)), np.empty(most, np.intp), np.zeros((2 * most, 2), np.intp), np.empty((most, 2))
        )
        node, end, full = _spread(sea, resolution, glider, NO_ERROR, NO_TRACK, tree, start, goal, bin_size, deadline)
        if node >= 0 or not full:
            break
    else:
        sea.work[0] = 0
    if node < 0:
        return np.array([start, (*goal[:2], inf)])
    path = [end]
    while (parent := tree.parents[node]) >= 0:
        path += [tuple(tree.nodes[node, :3]), *reversed(_on_the_way(sea, glider, tree.nodes[parent], tree.nodes[node]))]
        node = parent
    return np.array([start, *reversed(path)])


def _on_the_way(sea: Sea, glider: Glider, node: Float64Array, child: Float64Array) -> list[tuple[float, float, float]]:
    """The (lat, lon, time) between the two, about as far apart as nodes are in still water.

    A strong current makes one move a long curve, and the glider cannot hold the straight leg that spans it.
    """
    lat, lon, time = node[:3].tolist()
    span, own = child[_TIME] - time, (glider.speed * child[_EAST], glider.speed * child[_NORTH])
    parts = int(geodesy.toward(lat, lon, child[_LAT], child[_LON])[0] / (glider.speed * span))
    rows = []
    for part in range(1, parts):
        flown = span * part / parts
        to_lat, to_lon, _, _ = _hold_heading(sea, NO_ERROR, node, current(sea, lat, lon, time), own, flown, part)
        rows.append((to_lat, to_lon, time + flown))
    return [row for row in rows if row[0] < inf]


@inner
def _local_size(sea: Sea, resolution: SearchResolution, base: float, usual: float, row: int, column: int) -> float:
    """Bins stay small near walls, and smaller near narrows, so that any channel is found."""
    room, size = sea.walls.room[row, column] * METRES_PER_DEGREE / 2, usual
    while size > max(base, resolution.cell / 2, room):
        size /= 2
    while size > resolution.wide[row, column] and (size > resolution.cell / 2 or size == usual):
        size /= 2
    return size


@compiled
def _hold_heading(
    sea: Sea, no_error: Draw, node: Float64Array, flow: Velocity, own: Velocity, span: float, steps: int
) -> tuple[float, float, float, float]:
    """The place and the current after `span` seconds at velocity `own`; NaN if something is in the way."""
    lat, lon, step = node[_LAT], node[_LON], span / steps
    u, v = flow
    for done in range(steps):
        next_lat, next_lon, u, v = advance_from(sea, no_error, (lat, lon, node[_TIME] + done * step), (u, v), own, step)
        if blocked(sea, lat, lon, next_lat, next_lon, 1.0):
            return np.nan, np.nan, u, v
        lat, lon = next_lat, next_lon
    return lat, lon, u, v


@compiled
def _spread(
    sea: Sea,
    resolution: SearchResolution,
    glider: Glider,
    no_error: Draw,
    no_track: Float64Array,
    tree: _Tree,
    start: tuple[float, float, float],
    goal: tuple[float, float, float],
    bin_size: float,
    deadline: float,
) -> tuple[int, tuple[float, float, float], bool]:
    """The node from which the goal is flown to soonest (-1 for none), where that ends, and if the tree filled."""
    nodes, parents, bins, queue = tree
    speed = glider.speed
    nodes[0, _LAT], nodes[0, _LON], nodes[0, _TIME] = start
    nodes[0, _EAST], nodes[0, _NORTH], nodes[0, _OPEN], parents[0] = 0.0, 0.0, 1.0, -1
    queue[0, 0], queue[0, 1] = start[2], 0
    count = waiting = int(np.intp(1))  # A literal would make Numba compile the heap twice.
    best, arrival = -1, deadline
    end_lat, end_lon = goal[0], goal[1]
    trip, _, _ = toward(start[0], start[1], goal[0], goal[1])
    crowd = _CROWD * (trip / bin_size) ** 2
    usual, crowded = bin_size, crowd
    bin_squeeze = cos(radians((start[0] + goal[0]) / 2))
    while waiting and sea.work[0] > 0:
        if count + _HEADINGS > len(nodes):
            return best, (end_lat, end_lon, arrival), True
        index = pop(queue, waiting)
        waiting -= 1
        node = nodes[index]
        lat, lon, time = node[_LAT], node[_LON], node[_TIME]
        node[_OPEN] = 0.0
        left = toward(lat, lon, goal[0], goal[1])[0] - goal[2]
        if time + left / (speed + resolution.fastest) >= arrival:
            continue

        # Bins grow as the trip drags on, and towards the grid's own size as the tree does.
        slow = speed * (time - start[2]) * bin_size > 2 * trip * usual
        if slow or (count > crowded and usual < resolution.cell / 2):
            usual, crowded = 2 * usual, count + crowd
        squeeze = cos(radians(lat))
        own_size = _local_size(sea, resolution, bin_size, usual, nearest(sea.lat, lat), nearest(sea.lon, lon))
        span = _BINS_IN_MOVE * own_size / speed
        flow = current(sea, lat, lon, time)
        move = (speed + sqrt(flow[0] ** 2 + flow[1] ** 2)) * span
        if left < 1.5 * move and leg_is_clear(sea, lat, lon, goal[0], goal[1], 1.0):
            limit = min(arrival, time + 4 * span)
            to_lat, to_lon, end, _, _, outcome = fly_leg(sea, glider, no_error, (lat, lon, time), goal, limit, no_track)
            if outcome == ARRIVED and end < arrival:
                best, end_lat, end_lon, arrival = index, to_lat, to_lon, end

        steps = 1 + int(min(15.0, max(move / (2 * resolution.cell), span / (4 * longest_step(sea, time) + 3600))))
        later = time + span
        for heading in range(index % 4, len(_RING), 4):
            east, north = _RING[heading, 0], _RING[heading, 1]
            # In open water the quickest way never turns back on itself.
            if east * node[_EAST] + north * node[_NORTH] < 0.1 and index and own_size == usual:
                continue
            to_lat, to_lon, u, v = _hold_heading(sea, no_error, node, flow, (speed * east, speed * north), span, steps)
            if not to_lat < inf:
                continue
            y, x = nearest(sea.lat, to_lat), nearest(sea.lon, to_lon)
            size, slot = _local_size(sea, resolution, bin_size, usual, y, x), 0
            if later < resolution.steady_after and resolution.calm[y, x] < 2 * _BINS_IN_MOVE * usual:
                slot = 1 + int((later - start[2]) * speed / (_BINS_IN_MOVE * size) + 0.01)
            row = floor((to_lat - start[0]) * METRES_PER_DEGREE / size)
            column = floor((to_lon - start[1]) * METRES_PER_DEGREE * bin_squeeze / size)
            place = seat(bins, int(1024 * size / bin_size), slot, row, column)
            rival = bins[place, 1]
            if rival == 0:
                rival = bins[place, 1] = count
                count, waiting = count + 1, push(queue, waiting, later, rival)
            elif not nodes[rival, _OPEN]:
                continue
            else:
                out_east, out_north = east + nodes[rival, _EAST], north + nodes[rival, _NORTH]
                ahead = (to_lon - nodes[rival, _LON]) * squeeze * out_east
                ahead += (to_lat - nodes[rival, _LAT]) * out_north
                pace = speed * sqrt(out_east**2 + out_north**2) + u * out_east + v * out_north
                if ahead * METRES_PER_DEGREE <= pace * (later - nodes[rival, _TIME]):
                    continue
            nodes[rival, _LAT], nodes[rival, _LON], nodes[rival, _TIME] = to_lat, to_lon, later
            nodes[rival, _EAST], nodes[rival, _NORTH], nodes[rival, _OPEN] = east, north, 1.0
            parents[rival] = index
    return best, (end_lat, end_lon, arrival), False

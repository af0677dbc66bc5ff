"""A heap and a hash table in arrays that the caller owns, as the compiled search allocates nothing."""

from oceanahead.motion.compiled import inner
from oceanahead.ocean.types import Float64Array, Indices

_MIX = 0x5851F42D4C957F2D


@inner
def push(heap: Float64Array, size: int, priority: float, item: int) -> int:
    """Add to the first `size` rows of (priority, item), and return the new size."""
    place = size
    while place:
        above = (place - 1) // 2
        if heap[above, 0] <= priority:
            break
        heap[place, 0], heap[place, 1] = heap[above, 0], heap[above, 1]
        place = above
    heap[place, 0], heap[place, 1] = priority, item
    return size + 1


@inner
def pop(heap: Float64Array, size: int) -> int:
    """Take out the item of least priority, which leaves `size - 1` rows."""
    least, last, place = int(heap[0, 1]), size - 1, 0
    while 2 * place + 1 < last:
        below = 2 * place + 1
        below += below + 1 < last and heap[below + 1, 0] < heap[below, 0]
        if heap[below, 0] >= heap[last, 0]:
            break
        heap[place, 0], heap[place, 1] = heap[below, 0], heap[below, 1]
        place = below
    heap[place, 0], heap[place, 1] = heap[last, 0], heap[last, 1]
    return least


@inner
def seat(table: Indices, a: int, b: int, c: int, d: int) -> int:
    """The row of (key, value) for the key (a, b, c, d). A new row's value is 0 until the caller sets it.

    The table's length is a power of two, and it must never fill.
    """
    key = (((a * _MIX + b) * _MIX + c) * _MIX + d) * _MIX
    last = len(table) - 1
    place = (key >> 32) & last
    while table[place, 1] and table[place, 0] != key:
        place = (place + 1) & last
    table[place, 0] = key
    return place

"""What a field is of: how to find its variables in a file, and turn them into ours."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from oceanahead.ocean.findings import Findings
from oceanahead.ocean.types import Values
from oceanahead.read.fields.summary import Summary
from oceanahead.read.options import ReadOptions
from oceanahead.read.variables import Contents

Arrays = dict[str, Values]
SizeCheck = Callable[[int, np.timedelta64], None]
"""Given a frame's cells and the time between frames, it refuses what is too large before any value is loaded.

It may be sent to another process, so it is a module's function or a `partial` of one.
"""


class Reading(NamedTuple):
    """How one file gives the subject."""

    sources: Mapping[str, str]
    """The variable to load for each role."""
    names: tuple[str, ...]
    """The field's variables, which `convert` makes of what was loaded."""
    convert: Callable[[Arrays], Arrays]


class Subject(NamedTuple):
    what: str
    """As a message calls it, such as `currents`."""
    noun: str
    """One value of it, such as `current`."""
    roles: tuple[str, ...]
    """What the `variables` option may name, beside the axes."""
    find: Callable[[Contents, ReadOptions, Findings], Reading]
    """Raises the code `absent` if the file holds nothing of it."""
    absent: str
    components: tuple[str, ...] = ()
    """Of a vector: its eastward and northward variable."""
    has_times: bool = True
    has_depths: bool = True


class Wanted(NamedTuple):
    """How little of the currents a forecast needs."""

    last_days: int | None = None
    now: np.datetime64 | None = None
    """The last days are those up to this time, and all frames after it are read too."""
    dive_depth: float | None = None
    """Levels are averaged down to this depth as they are loaded."""
    summary: Summary | None = None
    """With it, every frame is loaded and summed up. A large daily series then keeps only its first and last days."""
    check_size: SizeCheck | None = None

"""How the planner's inner loops are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba

from oceanahead.ocean import geodesy

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counts, passing the sea's arrays from call to call costs nothing. Callers allocate.
_FLAGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_SOURCES = (Path(geodesy.__file__), *sorted(Path(__file__).parent.glob("*.py")))
_EDITION = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))


def compiled(function: Function) -> Function:
    """For a function that Python calls. Its machine code is kept on disk, if any cache folder is writable."""
    # Numba renews kept code only when the function's own file changes, though it holds others' code too.
    function.__qualname__ += f"_{_EDITION:08x}"
    try:
        fast: Function = numba.njit(function, cache=True, **_FLAGS)
    except RuntimeError:
        fast = numba.njit(function, **_FLAGS)
    return fast


def inner(function: Function) -> Function:
    """For a function that only compiled code calls, which is quicker to compile."""
    fast: Function = numba.njit(function, no_cpython_wrapper=True, **_FLAGS)
    return fast


toward = inner(geodesy.toward)
travel = inner(geodesy.travel)

"""How the planner's inner loops are compiled.

Numba renews a function's cached code only when its own file changes. After editing a compiled function
that another file calls, delete `__pycache__` here.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from oceanahead.ocean import geodesy

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counts, passing the sea's arrays from call to call costs nothing. Callers allocate.
_FLAGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def compiled(function: Function) -> Function:
    """For a function that Python calls. Its machine code is kept on disk, if any cache folder is writable."""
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

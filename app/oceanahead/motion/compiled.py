"""How the inner loops of flying, drifting and searching are compiled."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

from oceanahead.ocean import geodesy

Function = TypeVar("Function", bound=Callable[..., Any])

# Without reference counts, passing the sea's arrays from call to call costs nothing. Callers allocate.
# `_nrt` and the cache's insides are private to Numba, so pyproject.toml bounds its version.
_FLAGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own imports all that a compiler needs before it loads kept code, which takes half a second."""

    def load_overload(self, sig: object, target_context: object) -> object:
        return self._load_overload(sig, target_context)


def compiled(function: Function) -> Function:
    """For a function that Python calls. Its machine code is kept on disk, if any cache folder is writable."""
    # Numba renews kept code only when the function's own file changes, though it holds others' code too.
    function.__qualname__ += f"_{_edition(Path(function.__code__.co_filename).parent):08x}"
    dispatcher = numba.njit(function, **_FLAGS)
    with suppress(RuntimeError):
        dispatcher._cache = _QuickCache(function)
    fast: Function = dispatcher
    return fast


def inner(function: Function) -> Function:
    """For a function that only compiled code calls, which is quicker to compile."""
    fast: Function = numba.njit(function, no_cpython_wrapper=True, **_FLAGS)
    return fast


@cache
def _edition(folder: Path) -> int:
    """A checksum of all the code that a function in `folder` may have compiled into it."""
    here = Path(__file__)
    sources = (path.read_bytes() for path in sorted({*here.parent.glob("*.py"), *folder.glob("*.py")}))
    return zlib.crc32(b"".join([Path(geodesy.__file__).read_bytes(), *(text for text in sources if b"@inner" in text)]))


toward = inner(geodesy.toward)
travel = inner(geodesy.travel)

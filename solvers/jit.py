"""The decorators that compile kernels, and a cache that cannot go stale.

Kernels allocate nothing: their Python front hands them every array. That frees them from reference
counting, and makes them several times quicker to compile.
"""

import hashlib
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

_PREPARING = "slipgrid:preparing"
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _fingerprint(module: str) -> str:
    """A hash of the module and all that it imports from here: numba's own check sees only one file."""
    source = (Path(__file__).parent.parent / f"{module.replace('.', '/')}.py").read_bytes()
    imported = re.findall(rb"^from (solvers\.[\w.]+) import", source, flags=re.MULTILINE)
    parts = [source, *(_fingerprint(name.decode()).encode() for name in imported)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's, less the import of its whole compiler before a load, which is a third of a short command's time."""

    def load_overload(self, signature: object, context: object) -> object:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the result in the user's cache folder."""
    compiled, module = numba.njit(**_OPTIONS)(function), function.__module__
    folder = user_cache_path("slipgrid") / "kernels" / f"{module}-{_fingerprint(module)}"
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled._cache = _Cache(function)
    finally:
        numba.config.CACHE_DIR = theirs
    # A first call works out the arguments' types, then loads or compiles. None of that is the solver's work.
    preparing = event.trigger_event(_PREPARING)
    compiled.typeof_pyval = preparing(compiled.typeof_pyval)
    compiled._compile_for_args = preparing(compiled._compile_for_args)
    return cast(Function, compiled)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A piece of a kernel, merged into each kernel that calls it."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


# Inside a kernel, makes any whole number a plain 64-bit one. A literal or a narrower type would have the kernel
# that it is passed to compiled once more.
widened = cast(Callable[[Any], int], np.int64)


class _Compiling(event.Listener):  # type: ignore[misc]
    """Adds up the time that this thread and its short-lived helpers spend at numba's compiler."""

    def __init__(self) -> None:
        self.seconds, self._depth, self._since = 0.0, 0, 0.0
        self._strangers = set(threading.enumerate()) - {threading.current_thread()}

    def on_start(self, _: object) -> None:
        if threading.current_thread() not in self._strangers:
            self._since = self._since if self._depth else time.perf_counter()
            self._depth = self._depth + 1

    def on_end(self, _: object) -> None:
        if threading.current_thread() not in self._strangers and self._depth:
            self._depth -= 1
            self.seconds += 0.0 if self._depth else time.perf_counter() - self._since


@contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Gives a clock of the seconds since entry, less those spent on compiling kernels or loading them."""
    compiling, began = _Compiling(), time.perf_counter()

    def seconds() -> float:
        return max(time.perf_counter() - began - compiling.seconds, 0.0)

    with event.install_listener(_PREPARING, compiling):
        yield seconds


def is_compiling() -> bool:
    """Whether any other thread is compiling a kernel, or loading one, at this moment."""
    lock = global_compiler_lock._lock
    if free := lock.acquire(blocking=False):
        lock.release()
    return not free

"""The decorators for compiled code, with a cache that never runs the wrong code.

numba's own cache misses a change to a callee in another file, lets two processes claim one cache file, and raises on
a truncated one. So the folder is keyed on every source that an engine can reach, and used under a file lock.
"""

import atexit
import hashlib
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from filelock import BaseFileLock, FileLock
from llvmlite import binding
from numba.core.caching import FunctionCache

from gridhunt_kernels.compiling import compile_clock

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """An entry point that Python calls: compiled on first use, cached, and run without the GIL."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    if numba.config.DISABLE_JIT:
        return function
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    dispatcher._cache = _ForgivingCache(function, folder)
    compile_unlocked = dispatcher.compile

    def compile_locked(signature: object) -> object:
        with compile_clock.timing(), _lock(folder):
            return compile_unlocked(signature)

    dispatcher.compile = compile_locked
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """A function that only compiled code calls. It does no reference counting, so it cannot allocate arrays."""
    return cast(F, numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: F) -> F:
    """A helper that LLVM must inline."""
    return cast(F, numba.njit(_nrt=False, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Treats a damaged file as a miss, and a full disk as no cache."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = usual

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, data: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, data)


@cache
def _lock(folder: Path) -> BaseFileLock:
    return FileLock(folder / "lock")


@cache
def _cache_folder(engine: Path) -> Path:
    machine = (sys.version, numba.__version__, binding.get_host_cpu_features().flatten(), numba.config.CPU_NAME)
    digest = hashlib.sha256(repr((machine, numba.config.CPU_FEATURES, numba.config.BOUNDSCHECK)).encode())
    for source in sorted({*Path(__file__).parent.glob("*.py"), *engine.rglob("*.py")}):
        digest.update(source.read_bytes())
    folder = platformdirs.user_cache_path("gridhunt") / f"{engine.name}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # no writable home: compile for this process alone
        folder = Path(tempfile.mkdtemp(prefix="gridhunt-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder

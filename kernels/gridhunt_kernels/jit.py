"""The decorators for compiled code, with a cache that never runs the wrong code.

numba's own cache misses a change to a callee in another file, lets two processes claim one cache file, and raises on
a truncated one. So an engine's folder is keyed on its sources and used under a file lock, and each entry is keyed on
the constants and callees that are compiled into it, wherever they are defined.
"""

import hashlib
import sys
import tempfile
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from filelock import BaseFileLock, FileLock
from llvmlite import binding
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.sigutils import normalize_signature

from gridhunt_kernels.compiling import compile_clock
from gridhunt_kernels.fingerprint import fingerprint, source

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """An entry point that Python calls: compiled on first use, cached, and run without the GIL."""
    dispatcher = _njit(function)
    if numba.config.DISABLE_JIT:
        return function
    file = Path(function.__code__.co_filename)
    if folder := file.is_file() and _cache_folder(file.parent if function.__globals__.get("__package__") else file):
        dispatcher._cache = _ForgivingCache(function, folder)
    compile_unlocked = dispatcher.compile

    def compile_locked(signature: object) -> object:
        with compile_clock.timing(), _lock(folder) if folder else nullcontext():
            return compile_unlocked(signature)

    dispatcher.compile = compile_locked
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """A function that only compiled code calls. It does no reference counting, so it cannot allocate arrays."""
    return cast(F, _njit(function, _nrt=False, no_cpython_wrapper=True))


def inline(function: F) -> F:
    """A helper that LLVM must inline."""
    return cast(F, _njit(function, _nrt=False, no_cpython_wrapper=True, forceinline=True))


def _njit(function: Callable[..., Any], **options: bool) -> Any:
    source(function.__globals__)  # read now, while it is the text that was imported
    return numba.njit(**_OPTIONS, **options)(function)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Treats a damaged file as a miss, and a full disk as no cache."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = usual
        # The keys cover the sources, so their path and age do not matter: every install of them shares the entries.
        self._cache_file = IndexDataCacheFile(str(folder), self._impl.filename_base, source_stamp=None)

    def _index_key(self, signature: object, codegen: object) -> object:
        arguments, _ = normalize_signature(signature)
        return super()._index_key(signature, codegen), fingerprint(self._py_func, arguments)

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
def _cache_folder(engine: Path) -> Path | None:
    """The folder for an engine, which is a package or a lone file. None if it cannot be written."""
    versions = (sys.version, numba.__version__, np.__version__)
    machine = (binding.get_host_cpu_features().flatten(), numba.config.CPU_NAME, numba.config.CPU_FEATURES)
    digest = hashlib.sha256(repr((versions, machine, numba.config.BOUNDSCHECK)).encode())
    for file in sorted({Path(__file__), *(engine.rglob("*.py") if engine.is_dir() else [engine])}):
        digest.update(file.read_bytes())
    folder = platformdirs.user_cache_path("gridhunt") / f"{engine.stem}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder

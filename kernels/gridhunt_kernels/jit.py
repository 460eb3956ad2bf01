"""What compiled code is written with, and a cache that never runs the wrong code.

numba's own cache misses a change to a callee in another file, lets two processes claim one cache file, and raises on
a truncated one. So an engine's folder is keyed on its sources, and each entry has files of its own, keyed on the
constants and callees that are compiled into it, wherever they are defined. The folder's lock only saves work.
"""

import hashlib
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, singledispatch, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from filelock import FileLock
from llvmlite import binding
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.ccallback import CFunc
from numba.core.sigutils import normalize_signature
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from gridhunt_kernels.compiling import compile_clock
from gridhunt_kernels.fingerprint import fingerprint, source
from gridhunt_puzzles.errors import Unavailable

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_PATIENCE = 30.0  # seconds to wait for a folder's lock, whose holder may be frozen
_unlocked: set[Path] = set()  # folders whose lock this process has given up on


def kernel(function: F) -> F:
    """An entry point that Python calls: compiled on first use, cached, and run without the GIL."""
    return cast(F, _cached(_njit(function), function))


def bare_kernel(function: F) -> F:
    """A kernel that allocates no arrays, and so counts no references, which can cost more than its work."""
    return cast(F, _cached(_njit(function, _nrt=False), function))


def c_function(function: Callable[..., Any], signature: object) -> Any:
    """Compiled now, and cached. Kernels call it by its `address`, so they need no compiling for it."""
    compiled = _cached(CFunc(function, normalize_signature(signature), {}, {}), function)
    compiled.compile()
    return compiled


def _cached(compiled: Any, function: Callable[..., Any]) -> Any:
    file = Path(function.__code__.co_filename)
    if folder := file.is_file() and _cache_folder(file.parent if function.__globals__.get("__package__") else file):
        compiled._cache = _ForgivingCache(function, folder)
    compile_unlocked = compiled.compile

    def compile_locked(*signature: object) -> object:
        with compile_clock.timing(), ExitStack() as held:
            if folder and folder not in _unlocked:
                try:  # as a singleton it can be taken again, when one kernel calls another
                    held.enter_context(FileLock(folder / "lock", _PATIENCE, is_singleton=True))
                except OSError:  # the time is up, or the folder has been deleted
                    _unlocked.add(folder)
            return compile_unlocked(*signature)

    compiled.compile = compile_locked
    return compiled


def helper(function: F) -> F:
    """A function that only compiled code calls. It does no reference counting, so it cannot allocate arrays."""
    return cast(F, _njit(function, _nrt=False, no_cpython_wrapper=True))


def inline(function: F) -> F:
    """A helper that LLVM must inline."""
    return cast(F, _njit(function, _nrt=False, no_cpython_wrapper=True, forceinline=True))


def operation(default: Callable[..., Any]) -> Any:
    """Like `singledispatch` on a named tuple: the version is chosen, and inlined, when its caller is compiled."""
    versions = singledispatch(default)
    options = {**_OPTIONS, "_nrt": False, "forceinline": True}
    overload(versions, jit_options=options, strict=False)(lambda state, *_: versions.dispatch(state.instance_class))
    return versions


def instructions(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """A helper that is written in LLVM's instructions. It is given their builder, and then its arguments."""

    def define(emit: Callable[..., Any]) -> Any:
        return intrinsic(wraps(emit)(lambda *_: (signature, lambda context, builder, _, args: emit(builder, *args))))

    return define


def _njit(function: Callable[..., Any], **options: bool) -> Any:
    if numba.config.DISABLE_JIT:
        raise Unavailable("NUMBA_DISABLE_JIT is set, and gridhunt's engines run only when compiled: unset it")
    source(function.__globals__.get("__file__"))  # read now, while it is the text that was imported
    return numba.njit(**_OPTIONS, **options)(function)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Treats a damaged file as a miss, and a full disk as no cache."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = usual
        self._folder = folder

    def _choose_files(self, signature: object, codegen: object) -> None:
        """The keys cover the sources, so their path and age do not matter: every install shares the entries."""
        arguments, _ = normalize_signature(signature)
        key = self._index_key(signature, codegen), fingerprint(self._py_func, arguments)
        name = f"{self._impl.filename_base}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
        self._cache_file = IndexDataCacheFile(str(self._folder), name, source_stamp=None)

    def load_overload(self, signature: object, context: Any) -> object:
        self._choose_files(signature, context.codegen())
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, data: Any) -> None:
        self._choose_files(signature, data.codegen)
        with suppress(OSError):
            super().save_overload(signature, data)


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


@inline
def copy(target: Array, source: Array) -> None:
    """Into the start of the target. An assignment to a slice takes seconds to compile."""
    for i in range(len(source)):
        target[i] = source[i]

"""Where a plug-in's state and its fixed tables lie in memory."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from gridhunt_kernels.general.compiler.lists import FlatList, flattened, list_at, narrowest

CONTEXT, STATE, MOVES = range(3)  # the addresses in `self`


class Uncompilable(Exception):
    """Names the file and line that are the cause."""


class Layout:
    """A field is as narrow as sample games allow. One that cannot be laid out is refused where it is used."""

    def __init__(self, start: dict[str, Any], later: Sequence[dict[str, Any]], margin: int) -> None:
        self.memory = {CONTEXT: bytearray(8), STATE: bytearray()}  # the context begins with the line of an overflow
        self.finders: dict[str, object] = {}  # by a name that says all about each
        self.fields: dict[str, tuple[str, bool]] = {}  # each one's finder, and whether it is a list
        self._tables: dict[int, str] = {}  # by id; the puzzle and its module keep the lists alive
        lists = [id(each) for each in _lists_in(list(start.values()))]
        shared = {each for each in lists if lists.count(each) > 1}
        for field, value in start.items():
            seen: list[Any] = []
            for state in (start, *later):
                with suppress(TypeError):
                    seen += flattened(now if isinstance(now := state.get(field, value), list) else [now])[0]
            if shared.isdisjoint(map(id, _lists_in(value))) and not isinstance(value, tuple | range):
                is_list = isinstance(value, list)
                with suppress(TypeError, OverflowError):
                    dtype = narrowest(seen, margin if is_list else margin * 2**16)
                    self.fields[field] = self._add(STATE, value if is_list else [value], dtype), is_list

    def table(self, value: object) -> str | None:
        """The finder of a list that never changes."""
        if isinstance(value, list | tuple | range) and id(value) not in self._tables:
            with suppress(TypeError, OverflowError):
                self._tables[id(value)] = self._add(CONTEXT, value, narrowest(flattened(value)[0]))
        return self._tables.get(id(value))

    def _add(self, base: int, items: Sequence[Any], dtype: np.dtype[Any]) -> str:
        (numbers, strides), memory = flattened(items), self.memory[base]
        data = np.array(numbers, dtype).tobytes()
        memory += bytes(-len(memory) % dtype.itemsize)
        name = "_".join(map(str, ("_list", base, len(memory), len(items), dtype, *strides)))
        kind = FlatList(numba.from_dtype(dtype), strides, writable=base == STATE)
        self.finders[name] = list_at(kind, base, len(memory), len(items))
        memory += data
        return name

    def words(self, base: int) -> np.ndarray[Any, Any]:
        return np.frombuffer(self.memory[base] + bytes(-len(self.memory[base]) % 8), np.int64).copy()


def _lists_in(value: object) -> Iterator[object]:
    if isinstance(value, list):
        yield value
        for item in value:
            yield from _lists_in(item)

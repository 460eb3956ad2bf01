"""The one compiled function through which the engines ask a plug-in's rules their questions."""

import ast
import hashlib
import inspect
import re
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gridhunt_families.plugins.api import Placement
from gridhunt_families.plugins.plays import Play, defines
from gridhunt_kernels.general import questions
from gridhunt_kernels.general.compiler import arithmetic
from gridhunt_kernels.general.compiler.layout import MOVES, STATE, Layout, Uncompilable
from gridhunt_kernels.general.compiler.lists import FlatList, is_whole, list_at
from gridhunt_kernels.general.compiler.translation import BUILTINS, Translation
from gridhunt_kernels.jit import c_function, instructions
from gridhunt_puzzles.moves import VALUES

_inlined = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)

_ANSWERS = """
def _list_move(self, move):
    cell, value = move{pair}
    if not (0 <= _whole(cell) < {cells} and 0 <= _whole(value) < VALUES):
        raise ValueError
    move, listed = {code}, _listed(self)
    place = listed[0] + 1
    while place > 1 and listed[place - 1] > move:
        place -= 1
    if place == 1 or listed[place - 1] != move:
        for later in range(listed[0], place - 1, -1):
            listed[later + 1] = listed[later]
        listed[0], listed[place] = listed[0] + 1, move

def _answer(question, self, move):
    if question == q.PLAY:
        if self[2] != self[1]:
            _copy(self[2], self[1], {size})
        {play}((self[0], self[2], 0), {arguments})
    elif question == q.MOVES:
        _listed(self)[0] = 0
        {moves}(self)
        return _listed(self)[0]
    elif question == q.BOUND:
        bound = {bound}
        return q.UNBOUNDED if bound is None else {sign} * _ops.small(self, -1, _whole(bound))
    elif question == q.SCORE:
        return {sign} * _ops.small(self, -1, _whole({score}(self))) if {finished} else q.UNFINISHED
    elif question == q.GUESS:
        guess = {guess}(self)
        return 0 if guess is None else np.float64({sign} * float(guess) + 0.0).view(np.int64)
{placing}
    return 0

def answer(question, context, state, other, move):
    try:
        return _answer(question, (context, state, other), move)
    except Exception:
        return q.FAULT
"""
_PLACING = """
    elif question == q.FITS:
        return 1 if {_fits}(self, {arguments}) else 0
    elif question == q.ADD:
        {_put}(self, {arguments})
    elif question == q.REMOVE:
        {_lift}(self, {arguments})
"""


def compile_rules(start: Play, layout: Layout, most_moves: int) -> Any:
    """A C function, whose cache entry is named by a digest of all the translated code. Raises Uncompilable."""
    translation = Translation(start.puzzle, layout)
    answers = _answers(start, translation)
    described = [most_moves, answers, *(ast.dump(node) for _, node in translation.functions)]
    name = f"rules_{hashlib.sha256(repr(described).encode()).hexdigest()[:24]}"
    module = sys.modules[name] = ModuleType(name)  # numba links functions by their module's name and their own
    space = vars(module)
    space.update(BUILTINS | layout.finders, _ops=arithmetic, _copy=_copy, _whole=_whole, q=questions, np=np)
    space.update(VALUES=VALUES, __file__=__file__, __package__=__package__)
    space["_listed"] = list_at(FlatList(types.int32, (), writable=True), MOVES, 0, 1 + most_moves)
    for file, node in (*translation.functions, *((__file__, node) for node in ast.parse(answers).body)):
        exec(compile(ast.Module([node], []), file, "exec"), space)
        if (function := space[node.name]).__name__ != "answer":  # type: ignore[attr-defined]
            space[function.__name__] = _inlined(function)
    function.__qualname__ = name
    try:
        with warnings.catch_warnings(action="ignore"):
            return c_function(function, types.int64(*[types.int64] * 5))
    except Exception as error:  # numba raises many kinds
        raise Uncompilable(_cause(str(error), translation)) from error


def _answers(start: Play, translation: Translation) -> str:
    puzzle, is_placement = start.puzzle, isinstance(start.puzzle, Placement)

    def name(method: str) -> str:
        return translation.name_of(getattr(puzzle, method), lists_moves=method == "moves")

    arguments = "move // VALUES - 1, move % VALUES" if puzzle._chooses else "move" + ", 1" * is_placement
    placing = {method: name(method) for method in ("_fits", "_put", "_lift") if is_placement}
    return _ANSWERS.format(
        guess=name(start.guide),
        bound=f"{name(start.bounder)}(self)" if start.bounder else "0; return q.UNBOUNDED",
        finished=f"{name('finished')}(self)" if is_placement or defines(puzzle, "finished") else "move == 0",
        placing=_PLACING.format(**placing, arguments=arguments) if placing else "",
        **{method: name(method) for method in ("moves", "play", "score")},
        pair="" if puzzle._chooses else ", 0",
        code="(cell + 1) * VALUES + value" if puzzle._chooses else "cell",
        arguments=arguments,
        sign=1 if puzzle.maximise else -1,
        cells=start.board.size,
        size=translation.layout.words(STATE).nbytes,
    )


def _cause(message: str, translation: Translation) -> str:
    """numba names the innermost place first, and its path may be relative."""
    files = {Path(file).name for file, _ in translation.functions}
    for file, line in re.findall(r'(?:File "| at )([^"\n]+?)(?:", line | \()(\d+)', message):
        if Path(file).name in files:
            return f"{Path(file).name}, line {line}: these operations on these types cannot be compiled"
    file, node = [each for each in translation.functions if each[0] != inspect.getfile(Placement)][-1]
    return f"{Path(file).name}, from line {node.lineno}: a move, score or bound has a type that cannot be compiled"


@instructions(types.none(types.int64, types.int64, types.int64))
def _copy(builder: Any, target: Any, source: Any, size: Any) -> None:
    cgutils.raw_memcpy(builder, *(builder.inttoptr(each, cgutils.voidptr_t) for each in (target, source)), size, 1)


@intrinsic
def _whole(_: Any, number: Any) -> Any:
    """The number, unless it may be a float."""
    if is_whole(number.type if isinstance(number, types.Optional) else number):
        return types.int64(types.int64), lambda context, builder, signature, args: args[0]
    return None

"""A plug-in's rules on one board, as the engines use them: compiled where that gives Python's answers, or else not."""

import ctypes
import itertools
import struct
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gridhunt_families.plugins.api import Solitaire
from gridhunt_families.plugins.modules import digest_of
from gridhunt_families.plugins.plays import MAX_MOVES, Play
from gridhunt_families.plugins.rules import PluginSolitaire, samples
from gridhunt_kernels.compiling import compile_clock
from gridhunt_kernels.general import questions as q
from gridhunt_kernels.general.compiler.entry import compile_rules
from gridhunt_kernels.general.compiler.layout import CONTEXT, STATE, Layout, Uncompilable
from gridhunt_kernels.jit import Array
from gridhunt_plans.symmetry import symmetries_fixing
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.moves import cell_of
from gridhunt_puzzles.referee import Problem

_MARGINS = (15, 2**16, 2**63)  # room in the state's fields, as a multiple of what sample games need, for each attempt
_SAMPLED_STATES = 200
_PYTHON_MEMORY = 16 * 2**20  # for the positions that an uncompiled model keeps


class Model:
    function: Any
    calls: q.Calls
    start: Array
    warning = ""
    beam_cost = 0.0  # the seconds that one state of each layer takes, once a pass has measured it

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, problem.rules_as(PluginSolitaire)
        self.most_moves = MAX_MOVES if self.rules.chooses_values else problem.board.size + 1

    def rows(self, count: int) -> Array:
        return np.zeros((count, len(self.start)), np.int64)

    def move_lists(self, count: int) -> Array:
        return np.empty((count, 1 + self.most_moves), np.int32)

    def after(self, order: Order, question: int = q.PLAY) -> Array:
        """The state after these moves. A placement may be asked to ADD them."""
        state = self.start.copy()
        for move in order:
            self.ask(question, state, state, move)
        return state

    def ask(self, question: int, state: Array, other: Array, move: int = 0) -> int:
        answer: int = self.function(question, self.calls.context, state.ctypes.data, other.ctypes.data, move)
        if answer == q.FAULT:
            raise q.Fault
        return answer

    def answer_for(self, score: int) -> int:
        """The score as the engines see it. Above EXACT it is squeezed, in a way that keeps the order but makes ties."""
        size, bits = abs(score), abs(score).bit_length()
        size = size if size <= q.EXACT else q.EXACT + (min(bits, 2**20) << 40) + (size >> bits - 40) * (bits < 2**20)
        return size if (score > 0) == self.rules.maximise else -size

    def limit_for(self, score: int) -> int:
        """Every score that beats this one has a larger answer."""
        return self.answer_for(score) - (abs(score) > q.EXACT)

    def images(self, root: Order = ()) -> Array:
        """The cells of each symmetry that keeps these moves, without the identity."""
        kept = symmetries_fixing(self.problem, root)[1:]
        return np.array(kept, np.int32).reshape(len(kept), self.problem.board.size)

    def successor(self, order: Order, engine: str) -> "Model":
        """After a Fault at the end of these moves. Raises PluginError if the rules have a mistake there."""
        raise NotImplementedError


class _Uncompiled(Model):
    """A row holds a serial number that only equal states share, and then the moves, from which it can be rebuilt."""

    _error: BaseException  # the last that the rules raised

    def __init__(self, problem: Problem, warning: str = "") -> None:
        super().__init__(problem)
        self.warning, size = warning and f"{warning}, so the rules run uncompiled, and slowly", problem.board.size
        self._serials: dict[Hashable, int] = {}
        self._plays: dict[int, Play] = {}
        self._count, self._room = itertools.count(), _PYTHON_MEMORY // (500 + 40 * size)
        self.function = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)(self._answer)
        self.calls = q.Calls(ctypes.cast(self.function, ctypes.c_void_p).value or 0, 0, 1)
        self.start = np.zeros(3 + size, np.int64)
        self._row = ctypes.c_int64 * len(self.start)
        self._write(self.start.ctypes.data, self.rules.begin(problem.board))

    def successor(self, order: Order, engine: str) -> Model:
        raise self._error

    def _write(self, address: int, play: Play) -> int:
        if len(self._plays) > self._room:
            self._serials.clear()
            self._plays.clear()
        key = play.key() if play.grid_decides else (play.key(), frozenset(map(cell_of, play.order)))
        serial = self._serials.setdefault(key, next(self._count))
        self._plays[serial] = play
        words = [serial, len(play.order), play.puzzle.undecided if self.rules.is_placement else 0, *play.order]
        self._row.from_address(address)[: len(words)] = words
        return 0

    def _read(self, address: int) -> Play:
        row = self._row.from_address(address)
        if (play := self._plays.get(serial := row[0])) is None:
            play = self._plays[serial] = self.rules.begin(self.problem.board)
            for move in row[3 : 3 + row[1]]:
                play.play(move)
            if self.rules.is_placement:
                play.puzzle.undecided = row[2]
        return play

    def _answer(self, question: int, _: int, state: int, other: int, move: int) -> int:
        try:
            play = self._read(state)
            match question:
                case q.PLAY:
                    return self._write(other, play.copy().play(move))
                case q.MOVES:
                    moves = play.moves()
                    (ctypes.c_int32 * (1 + len(moves))).from_address(other)[:] = [len(moves), *moves]
                    return len(moves)
                case q.BOUND:
                    return q.UNBOUNDED if (bound := play.bound()) is None else self.answer_for(bound)
                case q.SCORE:
                    return q.UNFINISHED if (score := play.score()) is None else self.answer_for(score)
                case q.GUESS:
                    guess = play.guess() * (1 if self.rules.maximise else -1) + 0.0
                    return int(struct.unpack("q", struct.pack("d", guess))[0])
                case q.FITS:
                    return play.allows(move)
            return self._write(state, play.copy().put(move) if question == q.ADD else play.copy().lift(move))
        except BaseException as error:  # nothing can be raised through the engine
            self._error = error
            return q.FAULT


class _Compiled(Model):
    def __init__(self, problem: Problem, attempt: int) -> None:
        """Raises Uncompilable."""
        super().__init__(problem)
        games, first = samples(self.rules, problem.board), self.rules.begin(problem.board)
        self._attempt, every, states = attempt, 1 + sum(map(len, games)) // _SAMPLED_STATES, []
        for order in games:
            play = first.copy()
            states += [play.copy().state for n, move in enumerate(order, 1) if play.play(move) and n % every == 0]
            states.append(play.state)
        fields = sorted(set(first.state).union(*states))
        layout = Layout({field: getattr(first.puzzle, field, 0) for field in fields}, states, _MARGINS[attempt])
        self._compiled = compile_rules(first, layout, self.most_moves)
        self.function = self._compiled.ctypes
        self.start, self._context = layout.words(STATE), layout.words(CONTEXT)
        self.calls = q.Calls(self._compiled.address, self._context.ctypes.data, len(self.start))
        with suppress(q.Fault):  # a search will meet it again if it matters
            for order in games[:4]:
                self._compare(tuple(sorted(order)) if self.rules.is_placement else order)

    def _compare(self, order: Order) -> None:
        play, listed = self.rules.begin(self.problem.board), self.move_lists(1)[0]
        state = self.start.copy()
        for move in order:
            self.ask(q.PLAY, state, state, move)
            count, score, bound = self.ask(q.MOVES, state, listed), play.play(move).score(), play.bound()
            if (
                listed[1 : 1 + count].tolist() != play.moves()
                or self.ask(q.SCORE, state, state, count) != (q.UNFINISHED if score is None else self.answer_for(score))
                or self.ask(q.BOUND, state, state) != (q.UNBOUNDED if bound is None else self.answer_for(bound))
            ):
                raise Uncompilable(f'compiled, the rules answer otherwise after "{play.board.moves_text(play.order)}"')

    def successor(self, order: Order, engine: str) -> Model:
        self.rules.examine(self.problem.board, order)
        line, self._context[0] = int(self._context[0]), 0
        if line or self._attempt + 1 == len(_MARGINS):  # for this job alone
            place = Path(self.rules.puzzle.score.__code__.co_filename).name + f", line {line}" * (line > 0)
            return _uncompiled(self.problem, f"{place}: a number does not fit in 64 bits")
        _attempts[self.problem, engine] = self._attempt + 1
        return model_for(self.problem, engine)


_uncompiled = lru_cache(maxsize=4)(_Uncompiled)
_attempts: dict[tuple[Problem, str], int] = {}  # by engine, since annealing may meet larger numbers than a beam does


@lru_cache(maxsize=8)
def _best_model(problem: Problem, attempt: int) -> Model:
    rules = problem.rules_as(PluginSolitaire)
    with compile_clock.timing():
        samples(rules, problem.board)
        if isinstance(rules.puzzle, Solitaire):
            return _Uncompiled(problem)
        if digest_of(rules.puzzle) != rules.digest:
            return _Uncompiled(problem, "the plug-in's source has changed since it was loaded")
        try:
            return _Compiled(problem, attempt)
        except Uncompilable as cause:
            return _Uncompiled(problem, str(cause))


def model_for(problem: Problem, engine: str) -> Model:
    return _best_model(problem, _attempts.get((problem, engine), 0))


class Pace:
    """The cost of a plug-in's rules cannot be counted, so it is timed."""

    def __init__(self) -> None:
        self.nodes, self.seconds = 0, 0.0  # of this thread, compiling left out
        self.rate = 1000.0  # nodes a second

    def run(self, kernel: Callable[..., int], *args: object, seconds: float = 0.02) -> None:
        """The kernel's last argument is the number of nodes to stop after, and it returns how many it took."""
        began, compiled = time.thread_time(), compile_clock.seconds
        nodes = kernel(*args, round(self.rate * seconds))
        self.nodes += nodes
        if compile_clock.seconds == compiled:
            self.seconds += (spent := max(time.thread_time() - began, 1e-6))
            if seconds and (spent > seconds or nodes >= self.rate * seconds - 1):
                self.rate = max(min(nodes / spent, 8 * self.rate), 100.0)

"""A question about a minimising form as clauses, which CaDiCaL solves within a cube."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from itertools import count, islice, permutations, product
from typing import cast

from pysat.solvers import Cadical195

from gridhunt_families.sums.min_proof.questions import Cube, Question
from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_puzzles.boards import Order

Clause = list[int]
Number = list[int]  # in unary: its k-th literal says that it is at least k, from 0 to the limit + 1

_TRUE = 1


class Formula:
    """docs/proofs/minimising.md argues that every game within the limit satisfies its clauses."""

    def __init__(self, cells: Sequence[int], edges: Sequence[tuple[int, int]], limit: int, one_source: bool) -> None:
        self._limit, self._one_source, self._fresh = limit, one_source, count(_TRUE + 1)
        self.directions = list(islice(self._fresh, len(edges)))  # of each edge: its first cell is filled first
        self.into: dict[int, dict[int, int]] = {cell: {} for cell in sorted(cells)}  # [b][a]: a is filled before b
        for (a, b), variable in zip(edges, self.directions, strict=True):
            self.into[b][a], self.into[a][b] = variable, -variable

    def clauses(self) -> Iterator[Clause]:
        yield [_TRUE]
        numbers = {cell: self._number(least=1) for cell in self.into}
        for cell, into in self.into.items():
            for clause in self._sum(numbers[cell], [(into[other], numbers[other]) for other in sorted(into)]):
                if _TRUE not in clause:
                    yield [literal for literal in clause if literal != -_TRUE]
            for a, b in permutations(into, 2):
                if cell < min(a, b) and a in self.into[b]:
                    yield self.no_loop([cell, a, b])
        if self._one_source:
            yield from self._at_most_one_source()

    def no_loop(self, loop: Sequence[int]) -> Clause:
        return [-self.into[cell][loop[i - 1]] for i, cell in enumerate(loop)]

    def _number(self, least: int = 0) -> Number:
        return [_TRUE] * (least + 1) + [*islice(self._fresh, self._limit - least), -_TRUE]

    def _sum(self, number: Number, inputs: Sequence[tuple[int, Number]]) -> Iterator[Clause]:
        """The number is at least the total of those inputs whose literals are true."""
        limit, terms = self._limit, deque[Number]()
        yield from ([-number[k + 1], number[k]] for k in range(2, limit))
        for earlier, other in inputs:
            terms.append(term := self._number())
            yield from ([-earlier, -other[k], term[k]] for k in range(1, limit + 1))
        while len(terms) > 1:
            a, b = terms.popleft(), terms.popleft()
            terms.append(total := self._number() if terms else number)
            yield from ([-a[i], -b[j], total[i + j]] for i in range(limit + 1) for j in range(limit + 2 - i))
        if len(inputs) == 1:
            yield from ([-terms[0][k], number[k]] for k in range(2, limit + 1))

    def _at_most_one_source(self) -> Iterator[Clause]:
        before = next(self._fresh)  # one of the cells so far is a source
        for into in self.into.values():
            after = next(self._fresh)
            yield from ([-before, after], [*into.values(), after], [*into.values(), -before])
            before = after


# CaDiCaL holds the GIL, so a worker can beat only between calls.
_STEP_CLAUSES = 100_000
_STEP_CONFLICTS = 4_000
_SPLIT_CONFLICTS = 40_000  # before a split, since the other parts must learn their clauses afresh
_MOST_SPLIT_EDGES = 4


class SatSearch:
    args_type, scope_type = Question, Cube

    def __init__(self, task: Task[Question, Cube]) -> None:
        question, board = task.args, task.problem.board
        self._limit, self._is_whole = question.limit, len(question.cells) == board.size
        one_source = self._is_whole and task.problem.rules_as(SumsRules).isolated is None
        self._formula = Formula(question.cells, question.edges(board), question.limit, one_source)
        self._clauses, self._solver = self._formula.clauses(), Cadical195()
        self._solver.configure({"stabilizeonly": 1})  # few restarts, which saves a third on 8x8
        self._games: list[Order] = []
        self._bound: int | None = None
        self._conflicts = self._split_at = 0
        self._narrow(task.scope)

    def step(self, to_beat: int | None) -> bool:
        self._solver.append_formula(clauses := list(islice(self._clauses, _STEP_CLAUSES)))
        if len(clauses) == _STEP_CLAUSES:
            return True
        self._solver.conf_budget(_STEP_CONFLICTS)
        with ThreadPoolExecutor(1) as thread:  # in the main thread, PySAT would take over SIGINT
            answer = thread.submit(self._solver.solve_limited).result()
        self._conflicts = self._solver.accum_stats()["conflicts"]
        if answer:
            self._read_model()
        elif answer is not None:
            self._bound = self._limit + 1
        return self._bound is None

    def outcome(self) -> Outcome:
        if self._bound is not None:
            return Outcome(self._games, self._conflicts, self._bound, self._cube)
        return Outcome(nodes=self._conflicts, rest=self._parts(1 if self._conflicts > self._split_at else 0))

    def split(self, parts: int) -> Outcome | None:
        rest = self._parts(min((parts - 1).bit_length(), _MOST_SPLIT_EDGES))
        if self._bound is not None or self._conflicts < self._split_at + _SPLIT_CONFLICTS or len(rest) < 2:
            return None
        self._narrow(cast(Cube, rest[0].scope))
        return Outcome(nodes=self._conflicts, rest=rest)

    def _narrow(self, cube: Cube) -> None:
        self._cube, self._split_at = cube, self._conflicts
        for forward, variable in zip(cube, self._formula.directions[: len(cube)], strict=True):
            self._solver.add_clause([variable if forward else -variable])

    def _parts(self, edges: int) -> list[Part]:
        edges = min(edges, len(self._formula.directions) - len(self._cube))
        return [Part((*self._cube, *more), 0.5**edges) for more in product((0, 1), repeat=edges)]

    def _read_model(self) -> None:
        """It is a game, or has a loop that is then forbidden."""
        model = set(self._solver.get_model())
        earlier = {cell: [a for a in into if into[a] in model] for cell, into in self._formula.into.items()}
        try:
            order = tuple(TopologicalSorter(earlier).static_order())
        except CycleError as error:
            loop = error.args[1][1:]
            self._solver.append_formula([self._formula.no_loop(loop), self._formula.no_loop(loop[::-1])])
        else:
            self._bound, self._games = 1, [order] * self._is_whole

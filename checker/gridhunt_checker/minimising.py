"""The minimising forms of Sums: their rules, and the formula for drup.cpp to refute. See proofs/minimising.md."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, permutations
from typing import Any

from gridhunt_checker.claims import Claim, Family, Played, Task, bounded
from gridhunt_checker.errors import Unusable, require

CONNECTED = "sums-min-connected"
MAX_LIMIT = 64
TRUE = 1


def replay(claim: Claim) -> Played:
    values: dict[int, int] = {}
    for cell in claim.order:
        total = sum(values.get(other, 0) for other in claim.board.near[cell])
        require(total or not values or claim.puzzle != CONNECTED, "a move touches no filled cell")
        values[cell] = total or 1
    require(len(values) == claim.board.size, "the game is unfinished")
    return Played(str(max(values.values())), values)


class Formula:
    """Clauses that hold in every game that beats the claim's bound, when only these cells are counted.

    A number is a list of literals, of which the k-th means that it is at least k.
    """

    def __init__(self, claim: Claim, cells: Sequence[int]) -> None:
        board = claim.board
        self.limit, self._variables = int(claim.bound) - 1, count(TRUE + 1)
        if self.limit > MAX_LIMIT:
            raise Unusable(f"the checker takes bounds of at most {MAX_LIMIT + 1} for {claim.puzzle}")
        require(set(cells) <= set(range(board.size)), "the certificate names a cell that is not on the board")
        self._near = {cell: [other for other in board.near[cell] if other in cells] for cell in sorted(cells)}
        self._one_source = claim.puzzle == CONNECTED and len(self._near) == board.size
        self.before: dict[tuple[int, int], int] = {}  # for neighbours: the first is filled before the second
        for a, b in [(cell, other) for cell, near in self._near.items() for other in near if cell < other]:
            self.before[a, b] = next(self._variables)
            self.before[b, a] = -self.before[a, b]
        every = [*self._sums(), *self._triangles(), *(self._sources() if self._one_source else ())]
        self.clauses = [[TRUE], *([each for each in clause if each != -TRUE] for clause in every if TRUE not in clause)]

    def no_loop(self, loop: Sequence[int]) -> list[int]:
        steps = [(loop[i - 1], cell) for i, cell in enumerate(loop)]
        require(steps and all(step in self.before for step in steps), "a loop of the certificate is not on the board")
        return [-self.before[step] for step in steps]

    def _number(self, least: int) -> list[int]:
        return [TRUE if k <= least else next(self._variables) for k in range(self.limit + 1)] + [-TRUE]

    def _sums(self) -> Iterator[list[int]]:
        value, top = {cell: self._number(1) for cell in self._near}, self.limit + 1
        for cell, near in self._near.items():
            yield from ([-value[cell][k + 1], value[cell][k]] for k in range(top))
            terms = [self._number(0) for _ in near]
            for other, term in zip(near, terms, strict=True):
                yield from ([-self.before[other, cell], -value[other][k], term[k]] for k in range(top))
            while len(terms) > 1:
                a, b, total = terms.pop(0), terms.pop(0), self._number(0)
                yield from ([-a[i], -b[j], total[i + j]] for i in range(top) for j in range(top + 1 - i))
                terms.append(total)
            yield from ([-total[k], value[cell][k]] for total in terms for k in range(top))

    def _triangles(self) -> Iterator[list[int]]:
        for a, near in self._near.items():
            yield from (self.no_loop([a, *two]) for two in permutations(near, 2) if a < min(two) and two in self.before)

    def _sources(self) -> Iterator[list[int]]:
        earlier = next(self._variables)  # a cell earlier in reading order is a source
        for cell, near in self._near.items():
            no_source, so_far = [self.before[other, cell] for other in near], next(self._variables)
            yield from ([*no_source, -earlier], [*no_source, so_far], [-earlier, so_far])
            earlier = so_far


def tasks(claim: Claim, certificate: Any) -> list[Task]:
    require(int(claim.score) >= int(claim.bound), "the game beats the bound")
    if int(claim.bound) <= 1:  # no number is less
        return []
    refutation = certificate["refutation"]
    formula = Formula(claim, refutation["cells"])
    clauses = [*formula.clauses, *map(formula.no_loop, refutation["loops"])]
    lines = [str(len(clauses)), *(" ".join(map(str, [*clause, 0])) for clause in clauses), *refutation["drup"], "end"]
    return [Task("refutation", f"the certificate refutes every game within {formula.limit}", "drup", "\n".join(lines))]


FAMILY = Family(["sums-min", CONNECTED], replay, tasks, partial(bounded, better="less"), minimises=True)

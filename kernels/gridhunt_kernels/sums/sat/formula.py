"""A question as clauses. docs/proofs/minimising.md argues that every game within the limit satisfies them."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count, islice, permutations

Clause = list[int]
Number = list[int]  # in unary: its k-th literal says that it is at least k, from 0 to the limit + 1

_TRUE = 1


class Formula:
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

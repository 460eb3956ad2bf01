"""The maximising forms of the Grid of Sums: their rules, and the goals that sums.cpp must check. See proofs/sums.md."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from math import ceil, prod
from typing import Any

from gridhunt_checker.boards import Board
from gridhunt_checker.claims import KEY_END, Claim, Cut, Family, Played, Task, parts
from gridhunt_checker.errors import Unusable, require

SINKS = {"sums": 0, "sums-two-seeds": 2, "sums-one-seed": 1}  # how many count in the search; 0 stands for all
MAX_CELLS = 100
LANES = 8  # the most tables in one goal
MAX_DEGREE = 8  # a cell with more neighbours has no factor
SUPPORTS = 29  # from none to a triangle for each pair of so many neighbours
MANY_STATES = 2 * 10**8  # a board goal that took gridhunt more is cut into ranges from the start


def replay(claim: Claim) -> Played:
    board, order, seeds = claim.board, claim.order, SINKS[claim.puzzle]
    require(len(order) == board.size, "the game does not fill the board")
    require(seeds != 1 or order[0] == 0, "the game does not start in the first cell")
    values: dict[int, int] = {}
    for cell in order:
        filled = [values[other] for other in board.near[cell] if other in values]
        values[cell] = 1 if len(values) < seeds else sum(filled) if filled else int(seeds == 0)
    return Played(str(max(values.values()) if seeds else values[order[-1]]), values)


def supports(board: Board) -> list[list[int]]:
    """By cell, and by a bit for each of its neighbours that is present. No support falls when a bit is added."""
    pairs = [
        [1 << i | 1 << j for (i, a), (j, b) in combinations(enumerate(around), 2) if b in board.near[a]]
        for around in board.near
    ]
    needs = pairs if any(pairs) else [[1 << i for i in range(len(around))] for around in board.near]
    return [
        [sum(present & need == need for need in own) if len(around) <= MAX_DEGREE else 0 for present in range(256)]
        for own, around in zip(needs, board.near, strict=True)
    ]


@dataclass(frozen=True)
class Table:
    """Its factors depend on degrees, supports and distances alone, so they are symmetric."""

    factors: list[list[Fraction]]  # by cell and support
    starts: list[int]  # by cell, in 32nds
    one_sink: bool
    entries: list[Fraction]  # G[1], G[2], ...

    @classmethod
    def read(cls, fields: Any, board: Board) -> "Table":
        bonus, degrees = fields["bonus"], [len(around) for around in board.near]
        corner, rim = (
            board.distances([cell for cell, degree in enumerate(degrees) if degree <= most])
            for most in (min(degrees), max(degrees) - 1)
        )

        def nearest(items: Sequence[Any], index: int) -> Any:
            return items[min(index, len(items) - 1)]

        def by_cell(rows: Any) -> list[Any]:
            return [
                nearest(nearest(rows, corner.get(c, board.size)), rim.get(c, board.size)) for c in range(board.size)
            ]

        places, thin, factors = [*bonus["places"], 100], [*bonus["thin"], 100], []
        for degree, fitted in zip(degrees, by_cell(bonus.get("fitted") or [[[1000]]]), strict=True):
            own = [nearest(places, degree) * nearest(thin, k) * nearest(fitted, k) for k in range(SUPPORTS)]
            factors.append([Fraction(factor if degree <= MAX_DEGREE else 10**7, 10**7) for factor in own])
        require(all(1 <= factor <= 2.25 for own in factors for factor in own), "a factor is not from 1 to 2.25")
        require(all(own == sorted(own, reverse=True) for own in factors), "a factor rises as its set grows")
        starts = by_cell(bonus.get("starts") or [[32]])
        require(all(type(start) is int and 32 <= start <= 64 for start in starts), "a start factor is not from 1 to 2")
        entries = [Fraction(int(entry), 1000) for _, entry in fields["entries"]]
        require(all(1 <= entry < 10**90 for entry in entries), "a table entry is out of range")
        return cls(factors, starts, fields["one_sink"] is True, entries)

    @property
    def largest_factor(self) -> Fraction:
        return max(own[0] for own in self.factors)

    def board_bound(self, support: list[list[int]]) -> int:
        """G[n] / B(board)."""
        factors = (own[row[255]] for own, row in zip(self.factors, support, strict=True))
        return self.entries[-1] // prod(factors, start=Fraction(1))


def read_cuts(job: Any) -> list[Cut]:
    found = re.findall(r"([0-9]+):([0-9a-f]+)-([0-9a-f]*)", job["scope"])
    return [(int(depth), int(low, 16), int(high, 16) if high else KEY_END) for depth, low, high in found]


def concluded(goal: Any) -> int:
    return max(int(job["bound"]) for job in goal["jobs"])


def board_goal(manifest: Any) -> Any:
    """The one that gave the manifest its bound, or None."""
    goals = (goal for goal in manifest["goals"] if goal["args"]["form"])
    return next((goal for goal in goals if concluded(goal) <= int(manifest["bound"])), None)


def last_tables(manifest: Any, board: Board) -> list[Table]:
    """The tables behind the manifest's bound. Nothing is taken on trust: they are all proved again."""
    if goal := board_goal(manifest):
        return [Table.read(fields, board) for fields in goal["args"]["tables"]]
    tables = []  # the bound is then G[n] / B(board), of a table whose last block was scaled by its goal's result
    for goal in manifest["goals"]:
        table, first = Table.read(goal["args"]["tables"][0], board), goal["args"]["first"]
        if not goal["args"]["form"] and len(table.entries) == board.size:
            for k in range(first - 1, board.size):
                floor = table.largest_factor * (table.entries[k - 1] if k else 1)
                scaled = table.entries[k] * Fraction(concluded(goal), 10**6)
                table.entries[k] = Fraction(ceil(max(floor, scaled) * 1000), 1000)
            tables.append(table)
    support = supports(board)
    return sorted(tables, key=lambda table: table.board_bound(support))[:1]


def blocks(table: Table, manifest: Any, board: Board) -> Iterator[tuple[int, int]]:
    """The first and last entries to check in each search. The manifest's own blocks are quick, and any are sound."""
    inside: set[int] = set()
    for goal in manifest["goals"]:
        own, first = Table.read(goal["args"]["tables"][0], board), goal["args"]["first"]
        same = own.factors == table.factors and own.entries[: first - 1] == table.entries[: first - 1]
        if same and not goal["args"]["form"]:
            cuts = {low for job in goal["jobs"] for depth, low, _ in read_cuts(job) if depth == 0}
            inside |= set(range(first + 1, len(own.entries) + 1)) - cuts
    firsts = [1, *(k for k in range(2, board.size + 1) if k not in inside)]
    return ((first, following - 1) for first, following in pairwise([*firsts, board.size + 1]))


def first_scopes(manifest: Any) -> Iterator[tuple[tuple[Cut, ...], int]]:
    """Scopes that cover the board goal, each with the states that gridhunt needed there. Its cuts are only hints."""

    def divide(scope: tuple[Cut, ...], jobs: list[tuple[list[Cut], int]]) -> Iterator[tuple[tuple[Cut, ...], int]]:
        if len(jobs) < 2 or not all(cuts and 0 < cuts[0][0] <= MAX_CELLS for cuts, _ in jobs):
            yield scope, 1 + sum(states for _, states in jobs)
            return
        for part in parts(jobs[0][0][0][0], (cuts[0][1] for cuts, _ in jobs)):
            yield from divide((*scope, part), [(cuts[1:], states) for cuts, states in jobs if cuts[0][1] == part[1]])

    goal = board_goal(manifest)
    jobs = [(read_cuts(job), max(0, int(job.get("nodes", 0)))) for job in (goal["jobs"] if goal else [])]
    return divide((), jobs if sum(states for _, states in jobs) > MANY_STATES else [])


def formula_bound(board: Board) -> int:
    """The i-th value is at most the sum of the d largest before it, where d is the largest degree."""
    degree, values = max(map(len, board.near)), [1]
    while len(values) < board.size:
        values.append(sum(values[-degree:]))
    return values[-1]


class Goals:
    """Writes the input of `Goal` in sums_bounds.hpp."""

    def __init__(self, board: Board) -> None:
        self.board, self.support = board, supports(board)
        near = [set(around) for around in board.near]
        self.earlier_twins = [
            max((other for other in range(cell) if near[cell] - {other} == near[other] - {cell}), default=-1)
            for cell in range(board.size)
        ]
        self.symmetries = board.symmetries() if max(self.earlier_twins) < 0 else [tuple(range(board.size))]

    def of_table(self, table: Table, first: int, last: int) -> str:
        return self.board.text(self.symmetries) + f"0 {int(table.one_sink)} {first} {last} 0\n" + self._text([table])

    def of_board(self, tables: list[Table], sinks: int, bound: int) -> str:
        group = [symmetry for symmetry in self.symmetries if sinks != 1 or symmetry[0] == 0]
        return self.board.text(group) + f"1 {sinks} {self.board.size} {self.board.size} {bound}\n" + self._text(tables)

    def _text(self, tables: list[Table]) -> str:
        lanes = (tables * LANES)[:LANES]
        rows: list[Sequence[int | float]] = []
        for cell, twin in enumerate(self.earlier_twins):
            rows += [[twin], [t.starts[cell] for t in lanes], self.support[cell]]
            rows += [[float(t.factors[cell][support]) for t in lanes] for support in range(SUPPORTS)]
        rows += [[float(t.largest_factor) for t in lanes]]
        rows += [[float(t.entries[k]) for t in lanes] for k in range(self.board.size)]
        return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def tasks(claim: Claim, manifest: Any) -> list[Task]:
    board, bound = claim.board, int(claim.bound)
    if board.size > MAX_CELLS:
        raise Unusable(f"the checker takes Sums on at most {MAX_CELLS} cells")
    require(int(claim.score) <= bound, "the game beats the bound")
    if bound >= formula_bound(board):
        return []
    tables, sinks = last_tables(manifest, board), SINKS[claim.puzzle]
    require(0 < len(tables) <= LANES, f"the certificate must have 1 to {LANES} tables")
    require(sinks == 1 or not any(t.one_sink for t in tables), f"a table for one sink cannot bound {claim.puzzle}")

    goals, found = Goals(board), []
    for number, table in enumerate(tables, start=1):
        require(len(table.entries) == board.size, f"table {number} is not for a board of {board.size} cells")
        largest = table.largest_factor
        require(all(a * largest <= b for a, b in pairwise(table.entries)), f"table {number} grows too slowly")
        for first, last in blocks(table, manifest, board):
            words = f"table {number} holds for games of {first} to {last} moves"
            found.append(Task("tables", words, "sums", goals.of_table(table, first, last)))
    if all(table.board_bound(goals.support) > bound for table in tables):
        text, scopes = goals.of_board(tables, sinks, bound), list(first_scopes(manifest))
        random.Random(0).shuffle(scopes)  # so that an unfinished check is a fair sample
        found += [Task("board", f"no game beats {bound}", "sums", text, cuts, weight) for cuts, weight in scopes]
    return found


FAMILY = Family(list(SINKS), replay, tasks)

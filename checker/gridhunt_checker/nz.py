"""NZ: the rules, as far as replaying one game needs them, and the strategies for nz.cpp. See proofs/games.md."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from gridhunt_checker.claims import Claim, Family, Played, Task
from gridhunt_checker.errors import Unusable, require

MAX_CELLS = 128
OTHER = {"N": "Z", "Z": "N"}
# For each value, the results that each side must be sure of.
ACCEPTED = {"N": {"N": "N"}, "Z": {"Z": "Z"}, "draw": {"N": "ND", "Z": "ZD"}}

Cell = tuple[int, int]
Turn = frozenset[Cell]


class Game:
    def __init__(self, claim: Claim) -> None:
        self.form = claim.puzzle.removeprefix("nz-")
        size = re.fullmatch("torus:([0-9]+)x([0-9]+)", claim.board_name)
        if not size or claim.neighbours != ("king" if self.form == "crossway" else "edge"):
            raise Unusable(f"{claim.puzzle} is not played on this board")
        self.rows, self.columns = int(size[1]), int(size[2])
        if min(self.rows, self.columns) < 3 or claim.board.size > MAX_CELLS:
            raise Unusable(f"the checker takes NZ with sides of at least 3, and at most {MAX_CELLS} cells")
        self.stones, self.mover = dict.fromkeys(claim.board.cells, "."), "N"
        self.links: set[Turn] = set()
        self.swaps: set[Turn] = set()

    def wrapped(self, row: int, column: int) -> Cell:
        return row % self.rows, column % self.columns

    def squares(self, cell: Cell) -> Iterator[tuple[Cell, Cell, Cell]]:
        """The two cells beside it and the one opposite, in each of its squares."""
        r, c = cell
        for down, across in product((-1, 1), repeat=2):
            yield self.wrapped(r + down, c), self.wrapped(r, c + across), self.wrapped(r + down, c + across)

    def crossed(self, cell: Cell, stone: str) -> list[tuple[Cell, Cell, Cell]]:
        pattern = [OTHER[stone], OTHER[stone], stone]
        return [square for square in self.squares(cell) if [self.stones[each] for each in square] == pattern]

    def turns(self) -> set[Turn]:
        found = set()
        for cell, stone in self.stones.items():
            if stone == "." and not (self.form == "crossway" and self.crossed(cell, self.mover)):
                found.add(frozenset([cell]))
            for a, b, far in self.squares(cell) if self.form == "quax" else ():
                link = frozenset([cell, far])
                if stone == self.stones[far] == self.mover and not self.links & {link, frozenset([a, b])}:
                    found.add(link)
        return found and found | self.swaps

    def play(self, turn: Turn) -> None:
        cell, *second = turn
        self.swaps = set()
        if second and self.form == "swapway":
            self.stones.update({each: OTHER[self.stones[each]] for each in turn})
            return
        if second:
            self.links.add(turn)
        self.stones[cell] = self.mover
        for a, b, far in self.crossed(cell, self.mover) if self.form == "swapway" else ():
            self.swaps |= set(map(frozenset, product((cell, far), (a, b))))
        if self.form == "quadrex":
            self.fill()
        self.mover = OTHER[self.mover]

    def fill(self) -> None:
        filled = []
        while due := [
            (at, OTHER[s]) for at in self.stones for s in OTHER if self.stones[at] == "." and self.crossed(at, s)
        ]:
            self.stones[due[0][0]] = due[0][1]
            filled.append(due[0])
        if any(self.crossed(cell, stone) for cell, stone in filled):
            raise Unusable("the game has a cascade whose order may matter, which the checker does not replay")

    def wins(self, start: Cell) -> bool:
        places, queue, loops = {start: start}, [start], set()
        for cell in queue:
            for down, across in product((-1, 0, 1), repeat=2):
                place = places[cell][0] + down, places[cell][1] + across
                to = self.wrapped(*place)
                joined = self.form == "crossway" or 0 in (down, across) or frozenset([cell, to]) in self.links
                if joined and self.stones[to] == self.stones[start]:
                    queue += [to] * (to not in places)
                    y, x = places.setdefault(to, place)
                    loops.add((place[0] - y, place[1] - x))
        loops.discard((0, 0))
        is_own = any((b == 0 or a * b > 0) == (self.stones[start] == "N") for a, b in loops)
        return is_own or any(a * d != b * c for (a, b), (c, d) in product(loops, repeat=2))

    def result(self) -> str | None:
        """Makes any pass that is due."""
        for cell, stone in self.stones.items():
            if stone != "." and self.wins(cell):
                return stone
        if not self.turns():
            self.mover = OTHER[self.mover]
        return None if self.turns() else "draw"


def replay(claim: Claim) -> Played:
    game, moves = Game(claim), ((row, column) for row, column in claim.moves)
    for cell in moves:
        turn = frozenset([cell] if game.stones.get(cell) == "." else [cell, next(moves, cell)])
        require(game.result() is None and turn in game.turns(), f"the move {cell} is illegal")
        game.play(turn)
    result = game.result()
    require(result, "the game is unfinished")
    return Played(str(result), dict(enumerate(game.stones.values())))


def tasks(claim: Claim, certificate: Any) -> list[Task]:
    require(claim.bound == claim.score, "the game does not have the value")
    game, found = Game(claim), []
    for side, accepted in ACCEPTED[claim.bound].items():
        lines = certificate["strategies"][side]
        if not all(re.fullmatch(r"[NZ.]+(?: [0-9]{1,3}(?:-[0-9]{1,3})?)+", line) for line in lines):
            raise Unusable(f"{side}'s strategy has a malformed line")
        words = f"{side}'s strategy {'wins' if accepted == side else 'never loses'}"
        heading = f"{game.form} {game.rows} {game.columns} {side} {accepted} {len(lines)}"
        found.append(Task("strategies", words, "nz", "\n".join([heading, *lines])))
    return found


def wording(claim: Claim) -> str:
    value = "the game is a draw" if claim.bound == "draw" else f"{claim.bound} wins"
    return f"Under best play {value}. The game below ends so."


FAMILY = Family(["nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"], replay, tasks, wording)

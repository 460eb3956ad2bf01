"""The Game of Differences: its rules, and the searches for its two programs. See proofs/differences.md."""

import random
import re
from decimal import Decimal
from itertools import pairwise
from math import atan2, log, prod
from typing import Any

from gridhunt_checker.claims import Claim, Family, Played, Task
from gridhunt_checker.errors import Unusable, require

MAX_CELLS = 128
MOST_FACES_FROM_THE_ENDS = 60  # beyond that, the search that shares less with gridhunt is too slow


def replay(claim: Claim) -> Played:
    near, order = claim.board.near, claim.order
    require(order and all(b in near[a] for a, b in pairwise(order)), "the game is not a path")
    require(set(near[order[-1]]) <= set(order), "the game is unfinished")
    values = {cell: number for number, cell in enumerate(order, start=1)}
    differences = [values[a] - values[b] for a in values for b in near[a] if 0 < values.get(b, 0) < values[a]]
    score = sum(differences) if claim.puzzle == "differences" else prod(differences)
    return Played(str(Decimal(score)), values)  # an int of over 4,300 digits refuses to become text


def unit_faces(claim: Claim) -> int:
    """Of a board that lies flat and whose faces are all squares or all triangles, by Euler's formula. Otherwise 0."""
    flat = re.fullmatch("hex:.*" if claim.neighbours != "edge" else "[0-9]+x[0-9]+", claim.board_name)
    return sum(map(len, claim.board.near)) // 2 - claim.board.size + 1 if flat else 0


def turns(claim: Claim) -> str:
    """Each cell's neighbours, in the order of their directions. A flat board's edges are straight, and do not cross."""
    places = claim.board.cells
    rings = (
        sorted(around, key=lambda other: atan2(places[other][0] - row, places[other][1] - column))
        for (row, column), around in zip(places, claim.board.near, strict=True)
    )
    return " ".join(str(other) for ring in rings for other in ring)


def shares(length: int, cells: int, product: bool) -> int:
    """Into how many searches the paths of one length are dealt. The longest are the most work."""
    if product and cells > 81 and length >= cells - 1:
        return 499
    return 1 if length <= max(40, cells - 6) else 31


def tasks(claim: Claim, _certificate: Any) -> list[Task]:
    """The search needs nothing of the certificate. A path of one cell scores least, and the game scores no less."""
    board, bound, product = claim.board, int(claim.bound), claim.puzzle == "differences-product"
    if board.size > MAX_CELLS:
        raise Unusable(f"the checker takes Differences on at most {MAX_CELLS} cells")
    require(int(claim.score) <= bound, "the game beats the bound")
    goal = f"{int(product)} {bound} {log(bound + 1) if product else float(bound + 1)!r} {unit_faces(claim)}"
    common, found = board.text(board.symmetries()) + goal, []
    from_middle = unit_faces(claim) > MOST_FACES_FROM_THE_ENDS
    program, rest = ("differences_middle", turns(claim)) if from_middle else ("differences_ends", "")
    for length in range(2, board.size + 1):
        words, count = f"no path of {length} cells beats {bound}", shares(length, board.size, product)
        found += [Task("paths", words, program, f"{common} {length} {i} {count} {rest}") for i in range(count)]
    random.Random(0).shuffle(found)  # so that an unfinished check is a fair sample
    return found


FAMILY = Family(["differences", "differences-product"], replay, tasks)

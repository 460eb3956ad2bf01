"""NZ: the game and the strategies that nz.cpp must replay. See proofs/games.md."""

import re
from typing import Any

from gridhunt_checker.claims import Claim, Family, Played, Task
from gridhunt_checker.errors import Unusable, require

MAX_CELLS = 128
# For each value, the results that each side must be sure of.
ACCEPTED = {"N": {"N": "N"}, "Z": {"Z": "Z"}, "draw": {"N": "ND", "Z": "ZD"}}


def replay(claim: Claim) -> Played:
    """The rules are in nz.cpp alone, so the game is replayed by a task. Only a claim with a bound has tasks."""
    require(claim.bound == claim.score, "the game does not have the value")
    return Played(claim.score, {})


def tasks(claim: Claim, certificate: Any) -> list[Task]:
    form, size = claim.puzzle.removeprefix("nz-"), re.fullmatch("torus:([0-9]+)x([0-9]+)", claim.board_name)
    if not size or claim.neighbours != ("king" if form == "crossway" else "edge"):
        raise Unusable(f"{claim.puzzle} is not played on this board")
    if min(map(int, size.groups())) < 3 or claim.board.size > MAX_CELLS:
        raise Unusable(f"the checker takes NZ with sides of at least 3, and at most {MAX_CELLS} cells")
    board = f"{form} {size[1]} {size[2]}"
    game = f"{board} - {claim.score[0].upper()} {' '.join(map(str, claim.cells))} -1"
    found = [Task("game", f"the game is legal and has the result {claim.score}", "nz", game)]
    for side, accepted in ACCEPTED[claim.bound].items():
        lines = certificate["strategies"][side]
        if not all(re.fullmatch(r"[NZ.]+(?: [0-9]{1,3}(?:-[0-9]{1,3})?)+", line) for line in lines):
            raise Unusable(f"{side}'s strategy has a malformed line")
        words = f"{side}'s strategy {'wins' if accepted == side else 'never loses'}"
        found.append(Task("strategies", words, "nz", "\n".join([f"{board} {side} {accepted} {len(lines)}", *lines])))
    return found


def wording(claim: Claim) -> str:
    value = "the game is a draw" if claim.bound == "draw" else f"{claim.bound} wins"
    return f"Under best play {value}. The game below ends so."


FAMILY = Family(["nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"], replay, tasks, wording)

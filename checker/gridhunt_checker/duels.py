"""The Sums and Differences duels: their rules, and the searches that duels.cpp must make. See proofs/games.md."""

from typing import Any

from gridhunt_checker.claims import Claim, Family, Played, Task
from gridhunt_checker.errors import Unusable, require

MAX_CELLS = {"sums-duel": 62, "differences-duel": 128}  # a Sums move at most doubles the total, which must fit 63 bits


def moves(claim: Claim, order: list[int]) -> list[int]:
    cells = range(claim.board.size) if claim.puzzle == "sums-duel" or not order else claim.board.near[order[-1]]
    return [cell for cell in cells if cell not in order]


def replay(claim: Claim) -> Played:
    board, scores = claim.board, [0, 0]
    values: dict[int, int] = {}
    for ply, cell in enumerate(claim.order):
        require(cell in moves(claim, claim.order[:ply]), "the game is not a path")
        filled = [other for other in board.near[cell] if other in values]
        if claim.puzzle == "sums-duel":
            values[cell] = sum(values[other] for other in filled) or 1
            scores[ply % 2] = max(scores[ply % 2], values[cell])
        else:
            values[cell] = ply + 1
            for other in filled:
                scores[board.cells[other][0] != board.cells[cell][0]] += values[cell] - values[other]
    require(not moves(claim, claim.order), "the game is unfinished")
    return Played(str(scores[0] - scores[1]), values)


def tasks(claim: Claim, _certificate: Any) -> list[Task]:
    """The game is best play, and its score the value, if no move that leaves it does better for its player."""
    board, value, is_sums = claim.board, int(claim.score), claim.puzzle == "sums-duel"
    if board.size > MAX_CELLS[claim.puzzle]:
        raise Unusable(f"the checker takes {claim.puzzle} on at most {MAX_CELLS[claim.puzzle]} cells")
    require(claim.bound == claim.score, "the game does not have the value")
    rows = [row for row, _ in board.cells]
    edges = [(a, b) for a in range(board.size) for b in board.near[a]]
    images = [
        image
        for image in board.symmetries()
        if is_sums or all((rows[a] == rows[b]) == (rows[image[a]] == rows[image[b]]) for a, b in edges)
    ]
    common, found = board.text([]) + " ".join(map(str, [int(is_sums), *rows])), []
    for ply, played in enumerate(claim.order):
        before = claim.order[:ply]
        for cell in moves(claim, before):
            alike = {image[cell] for image in images}
            if played not in alike and cell == min(alike):
                aim, reached, side = (value, 1, "least") if ply % 2 else (value + 1, 0, "most")
                question = " ".join(map(str, [common, aim, reached, ply + 1, *before, cell]))
                words = f"every way to leave the game at move {ply + 1} has a value of at {side} {value}"
                found.append(Task("other moves", words, "duels", question, weight=0.5**ply))
        images = [image for image in images if image[played] == played]
    return found[::-1]


def wording(claim: Claim) -> str:
    return f"Under best play the first player's score less the second's is {claim.bound}. The game below is best play."


FAMILY = Family(list(MAX_CELLS), replay, tasks, wording)

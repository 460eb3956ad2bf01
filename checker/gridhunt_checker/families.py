"""The families that have a check, and the steps that every check takes."""

from typing import Any

from gridhunt_checker import differences, duels, minimising, nz, sums
from gridhunt_checker.claims import Claim, Family, Replay, Task
from gridhunt_checker.errors import Unusable, reading_fields, require

FAMILIES: dict[str, Family] = {
    puzzle: module.FAMILY for module in (sums, minimising, differences, duels, nz) for puzzle in module.FAMILY.puzzles
}


@reading_fields()
def statement(claim: Claim, own_rules: Replay | None = None) -> str:
    """The claim in words, with the game as it is replayed here. Only a plug-in's game is replayed by its own rules."""
    family, board = FAMILIES.get(claim.puzzle), claim.board
    replay = family.replay if family else None if claim.bound else own_rules
    if replay is None:
        raise Unusable(f"there is no independent check for {claim.puzzle:.60}, only for {', '.join(FAMILIES)}")
    played = replay(claim)
    require(played.score == claim.score, f"the game scores {played.score}, not {claim.score}")
    texts = {place: str(played.values.get(cell, ".")) for cell, place in enumerate(board.cells)}
    width = max(map(len, texts.values()))
    rows, columns = (range(1 + max(place[axis] for place in board.cells)) for axis in (0, 1))
    grid = [" ".join(texts.get((row, column), "").rjust(width) for column in columns).rstrip() for row in rows]
    neighbours = f", with {claim.neighbours} neighbours" if claim.neighbours else ""
    moves = " ".join("=".join([f"{row},{column}", *map(str, value)]) for row, column, *value in claim.moves)
    no_bound = f"The game below scores {claim.score}. Nothing is claimed about other games."
    words = family.wording(claim) if family and claim.bound else no_bound
    lines = [f"The puzzle is {claim.puzzle}, on the board {claim.board_name}{neighbours}.", words]
    return "\n".join([*lines, "", *([*grid, ""] if played.values else []), f"Its moves, as row,column: {moves}", ""])


@reading_fields()
def tasks_for(claim: Claim, certificate: Any) -> list[Task]:
    """Makes every quick check of a claim with a bound. It is true if all of these tasks hold too."""
    statement(claim)
    return FAMILIES[claim.puzzle].tasks(claim, certificate)

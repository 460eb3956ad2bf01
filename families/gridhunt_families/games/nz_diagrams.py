"""Checks a drawn position of NZ, and works out what the drawing leaves unsaid."""

from dataclasses import replace

from gridhunt_families.games.crossings import Crossway, Play, Quadrex, Quax, Swapway
from gridhunt_families.games.torus import LETTERS, N, Stones, Z, calls_for, corners, swaps_at, winning_loop
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.game_rules import FIRST, SECOND, Diagram, pair, pairs_text

STONES = {"N": N, "Z": Z, None: None}


def completed(form: type[Play], board: Board, diagram: Diagram) -> Diagram:
    """The diagram with its mover. Raises InputError if it breaks the rules, is won already, or is ambiguous."""
    for cell, mark in enumerate(diagram.marks):
        if mark not in STONES:
            raise InputError(f"cell {board.label(cell)} holds {quoted(str(mark))}: write N, Z, or a dot if it is empty")
    stones = [STONES[mark] for mark in diagram.marks]
    for cell, stone in enumerate(stones):
        if form is Crossway and swaps_at(board, stones, cell):
            raise InputError(f"the diagonals cross in a square at {board.label(cell)}, which Crossway forbids")
        for fill in (N, Z) if form is Quadrex and stone is None else ():
            if calls_for(board, stones, cell, fill):
                raise InputError(f"cell {board.label(cell)} is empty, but Quadrex fills it with {LETTERS[fill]}")
    if diagram.links and form is not Quax:
        raise InputError("only nz-quax has links")
    for first, second in diagram.links:
        named = pairs_text(board, [(first, second)])
        crossing = next((pair(a, b) for a, b, opposite in corners(board)[first] if opposite == second), None)
        if crossing is None or stones[first] is None or stones[first] != stones[second]:
            raise InputError(f"the link {named} does not join two diagonally adjacent stones of one colour")
        if crossing in diagram.links:
            raise InputError(f"the links {named} and {pairs_text(board, [crossing])} cross")
    for cell, stone in enumerate(stones):
        if stone and winning_loop(board, stones, cell, diagram.links):
            raise InputError(f"{LETTERS[stone]} has already won, with the group at {board.label(cell)}")
    mover = _counted_mover(form, board, stones, diagram) if diagram.mover is None else diagram.mover
    if diagram.last and stones[diagram.last[0]] != (Z if mover == FIRST else N):
        label = board.label(diagram.last[0])
        raise InputError(f"the last stone, at {label}, must belong to the player who is not to move")
    if form is Swapway and diagram.last is None and any(swaps_at(board, stones, cell) for cell in range(board.size)):
        raise InputError('a square is crossed, so a swap may be open: add "last: ROW,COLUMN" or "last: none"')
    return replace(diagram, mover=mover)


def _counted_mover(form: type[Play], board: Board, stones: Stones, diagram: Diagram) -> int:
    """Told by counting turns. A fill is no turn, and leaves a square of three and one."""
    turns = [*stones, *(stones[first] for first, _ in diagram.links)]
    may_have_fills = form is Quadrex and any(
        stone and stones[a] == stones[b] == stone and stones[opposite] not in (stone, None)
        for cell, stone in enumerate(stones)
        for a, b, opposite in corners(board)[cell]
    )
    if may_have_fills or turns.count(N) - turns.count(Z) not in (0, 1):
        raise InputError('the stones do not show whose turn it is: add "to move: N" or "to move: Z"')
    return FIRST if turns.count(N) == turns.count(Z) else SECOND


def one_line(board: Board, diagram: Diagram) -> str:
    """A completed diagram, as text that reads back."""
    marks = "".join(mark or "." for mark in diagram.marks)
    parts = ["/".join(marks[start : start + board.columns] for start in range(0, board.size, board.columns))]
    parts.append(f"to move: {'N' if diagram.mover == FIRST else 'Z'}")
    if diagram.links:
        parts.append(f"links: {pairs_text(board, diagram.links)}")
    if diagram.last is not None:
        parts.append(f"last: {board.moves_text(diagram.last) or 'none'}")
    return "; ".join(parts)

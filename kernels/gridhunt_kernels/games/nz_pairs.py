"""NZ with a kind of turn that names a pair of stones: Quax's link, or Swapway's swap.

Moves are numbered: first the cells, then two pairs for each cell. A cell's links run to the south-east and the
south-west, and its swaps to the east and the south.
"""

from typing import NamedTuple

from gridhunt_families.games.crossings import Swapway
from gridhunt_families.games.nz import PLAYERS, NzRules
from gridhunt_kernels.bits import Array, random_below
from gridhunt_kernels.games import model, nz
from gridhunt_kernels.games.model import OVER, SPARE_PLIES, Model, implements, integer
from gridhunt_kernels.games.stones import (
    EMPTY,
    RING,
    SIDES,
    WON,
    link,
    place,
    ring_of,
    winding_after,
    winding_after_link,
)
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position, pair
from gridhunt_puzzles.referee import Problem

EAST, SOUTH_EAST, SOUTH, WEST = 2, 3, 4, 6  # places in RING
_RANDOM_TRIES_A_CELL = 2


class NzPairsGame(NamedTuple):
    """The arrays that NzGame also has mean the same here."""

    movers: Array
    scores: Array
    stones: Array  # [ply, move]: a stone's or a link's colour. For a swap that is open, the mover's
    rings: Array
    groups: Array
    places: Array
    windings: Array
    around: Array
    steps: Array
    joins: int
    swaps: bool  # Swapway, not Quax
    idle_links: bool  # whether `list_moves` lists the links that join nothing new
    words: Array
    images: Array


def turns(problem: Problem) -> list[Order]:
    board = problem.board
    first = EAST if problem.rules_as(NzRules).form is Swapway else SOUTH_EAST
    pairs = (
        pair(cell, board.index[(r + down) % board.rows, (c + across) % board.columns])
        for cell, (r, c) in enumerate(board.cells)
        for down, across in (RING[first], RING[first + 2])
    )
    return [*model.single_cells(problem), *pairs]


def build(problem: Problem) -> NzPairsGame:
    cells, numbers = problem.board.size, {turn: move for move, turn in enumerate(turns(problem))}
    plies = 2 * cells + SPARE_PLIES  # there is at most one link for each square, and one swap for each stone
    images = [
        [numbers[tuple(sorted(symmetry[cell] for cell in turn))] for turn in numbers]
        for symmetry in kept_symmetries(problem)
    ]
    return NzPairsGame(
        **nz.shared_arrays(problem.board, plies, images),
        joins=SIDES,
        swaps=problem.rules_as(NzRules).form is Swapway,
        idle_links=False,
    )


def set_up(game: NzPairsGame, position: Position) -> None:
    cells, stones = len(position.values), game.stones[0]
    stones[:] = EMPTY
    stones[:cells] = [EMPTY if value is None else PLAYERS[value] for value in position.values]
    first = EAST if game.swaps else SOUTH_EAST
    for ends in position.pairs if game.swaps else position.links:
        move = next(
            cells + 2 * a + k for a, b in (ends, ends[::-1]) for k in (0, 1) if game.around[a, first + 2 * k] == b
        )
        stones[move] = position.mover if game.swaps else stones[ends[0]]
    lay_out(game)


@kernel
def lay_out(game: NzPairsGame) -> None:
    ply = integer(0)
    _regroup(game, ply)
    for move in range(len(game.around), game.stones.shape[1]):
        if not game.swaps and game.stones[ply, move] != EMPTY:
            cell, direction = _ends(game, move)
            link(game, ply, cell, direction)


@helper
def _regroup(game: NzPairsGame, ply: int) -> None:
    """Finds the groups afresh, since a swap can break one."""
    game.windings[ply, FIRST] = game.windings[ply, SECOND] = 0
    for cell in range(len(game.around)):
        game.rings[ply, cell], game.groups[ply, cell] = 0, -1
    for cell in range(len(game.around)):
        if game.stones[ply, cell] != EMPTY:
            place(game, ply, cell, integer(game.stones[ply, cell]))


@inline
def _ends(game: NzPairsGame, move: int) -> tuple[int, int]:
    """A pair's own cell, and the direction of its other one."""
    number = move - len(game.around)
    return number >> 1, (EAST if game.swaps else SOUTH_EAST) + 2 * (number & 1)


@inline
def _pair(game: NzPairsGame, cell: int, which: int) -> int:
    return integer(len(game.around) + 2 * cell + which)


@inline
def _crossing_link(game: NzPairsGame, move: int) -> int:
    cell, direction = _ends(game, move)
    beside = integer(game.around[cell, EAST if direction == SOUTH_EAST else WEST])
    return _pair(game, beside, integer(direction == SOUTH_EAST))


@helper
def _is_legal(game: NzPairsGame, ply: int, move: int, player: int) -> bool:
    if move < len(game.around):
        return game.stones[ply, move] == EMPTY
    if game.swaps:
        return game.stones[ply, move] == player
    cell, direction = _ends(game, move)
    return (
        game.stones[ply, cell] == player == game.stones[ply, game.around[cell, direction]]
        and game.stones[ply, move] == EMPTY == game.stones[ply, _crossing_link(game, move)]
    )


@inline
def _is_idle(game: NzPairsGame, ply: int, move: int, player: int) -> bool:
    """A link in a square where the player has a third stone joins nothing new and blocks nobody, so it is a pass."""
    if move < len(game.around) or game.swaps:
        return False
    cell, direction = _ends(game, move)
    return ring_of(game, ply, cell, player) & 5 << (direction - 1) != 0


@inline
def _first_legal(game: NzPairsGame, ply: int, player: int) -> int:
    """Or -1. A swap needs an empty cell to go with it."""
    for move in range(len(game.around) if game.swaps else game.stones.shape[1]):
        if _is_legal(game, ply, move, player):
            return move
    return -1


@inline
def _open_swaps(game: NzPairsGame, ply: int, cell: int, colour: int) -> None:
    """The four sides of each crossed square that this new stone completes."""
    own, other = ring_of(game, ply, cell, colour), ring_of(game, ply, cell, 1 - colour)
    for corner in range(1, 8, 2):
        if own >> corner & other >> (corner - 1) & other >> (corner + 1) % 8 & 1:
            top = cell if EAST < corner < WEST else integer(game.around[cell, 0])
            top_left = top if corner < SOUTH else integer(game.around[top, WEST])
            for which in range(2):
                game.stones[ply, _pair(game, top_left, which)] = 1 - colour
                game.stones[ply, _pair(game, integer(game.around[top_left, SOUTH - 2 * which]), which)] = 1 - colour


@helper
def _take_turn(game: NzPairsGame, ply: int, move: int) -> None:
    mover, cells = game.movers[ply], len(game.around)
    due, game.movers[ply] = 1 - mover, OVER
    for swap in range(cells, game.stones.shape[1] if game.swaps else 0):
        game.stones[ply, swap] = EMPTY
    if move < cells:
        place(game, ply, move, mover)
        if game.swaps:
            _open_swaps(game, ply, move, mover)
    elif game.swaps:
        cell, direction = _ends(game, move)
        game.stones[ply, cell] ^= 1
        game.stones[ply, game.around[cell, direction]] ^= 1
        _regroup(game, ply)
        due = mover
    else:
        cell, direction = _ends(game, move)
        game.stones[ply, move] = mover
        link(game, ply, cell, direction)
    if game.windings[ply, FIRST] == WON:
        game.scores[ply, FIRST] = 1
    elif game.windings[ply, SECOND] == WON:
        game.scores[ply, SECOND] = 1
    elif _first_legal(game, ply, due) >= 0:
        game.movers[ply] = due
    elif _first_legal(game, ply, 1 - due) >= 0:
        game.movers[ply] = 1 - due


implements(model.copy_ply, NzPairsGame)(nz.copy_ply)
implements(model.position_key, NzPairsGame)(nz.position_key)


@implements(model.play, NzPairsGame)
def play(game: NzPairsGame, ply: int, cell: int) -> None:
    _take_turn(game, ply, cell)


@implements(model.next_outcome, NzPairsGame)
def next_outcome(game: NzPairsGame, ply: int, cell: int) -> bool:
    return False


@helper
def _closes_loop(game: NzPairsGame, ply: int, move: int, player: int) -> bool:
    """Whether a legal stone or link wins. Swaps are not looked into."""
    if move < len(game.around):
        return winding_after(game, ply, move, player) == WON
    cell, direction = _ends(game, move)
    return not game.swaps and winding_after_link(game, ply, cell, direction) == WON


@inline
def _may_parry(game: NzPairsGame, move: int, threat: int) -> bool:
    """Only a stone in its cell stops a stone, and only the crossing link stops a link. A swap may change anything."""
    if threat >= len(game.around):
        return move == _crossing_link(game, threat)
    return move == threat or (game.swaps and move >= len(game.around))


@implements(model.list_moves, NzPairsGame)
def list_moves(game: NzPairsGame, ply: int, cells: Array, ranks: Array) -> int:
    """A winning move alone, if there is one. Otherwise leaves out passes and losing moves, unless all are such."""
    mover, count = game.movers[ply], 0
    for move in range(game.stones.shape[1]):
        if _is_legal(game, ply, move, mover) and (game.idle_links or not _is_idle(game, ply, move, mover)):
            if _closes_loop(game, ply, move, mover):
                cells[ply, 0], ranks[ply, 0] = move, 1.0
                return 1
            cells[ply, count], ranks[ply, count] = move, 0.0
            count += 1
    for threat in range(game.stones.shape[1]):
        if _is_legal(game, ply, threat, 1 - mover) and _closes_loop(game, ply, threat, 1 - mover):
            kept = 0
            for i in range(count):
                cells[ply, kept] = cells[ply, i]
                kept += _may_parry(game, integer(cells[ply, i]), threat)
            count = kept
    if count == 0:
        cells[ply, 0], ranks[ply, 0] = _first_legal(game, ply, mover), 0.0
    return max(count, 1)


@implements(model.random_move, NzPairsGame)
def random_move(game: NzPairsGame, ply: int, rng: Array) -> int:
    """At a random cell: a stone if it is empty, and otherwise one of its pairs."""
    mover, cells = game.movers[ply], len(game.around)
    for _ in range(_RANDOM_TRIES_A_CELL * cells):
        cell = random_below(rng, cells)
        move = cell if game.stones[ply, cell] == EMPTY else _pair(game, cell, random_below(rng, 2))
        if _is_legal(game, ply, move, mover) and not _is_idle(game, ply, move, mover):
            return move
    return _first_legal(game, ply, mover)


MODEL = Model(
    build,
    set_up,
    turns=turns,
    remembered_from=2,
    only_sampled_from=31,
    sampled_from=14,
    playout_batch=24,
    order_free=True,
    node_cost=lambda cells: cells * 0.07,
    playout_cost=lambda cells: cells * (0.3 + cells / 500),
)

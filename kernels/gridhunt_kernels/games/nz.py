"""NZ's turns, the moves worth trying, and its keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gridhunt_families.games.crossings import Quadrex
from gridhunt_families.games.nz import PLAYERS, NzRules
from gridhunt_kernels.bits import Array, random_below
from gridhunt_kernels.games import model
from gridhunt_kernels.games.model import OVER, SPARE_PLIES, Model, copy_turn, implements, integer
from gridhunt_kernels.games.stones import (
    EMPTY,
    RING,
    ROW,
    SIDES,
    WON,
    NzGame,
    calls_for,
    cascade,
    place,
    sets_off_fill,
    winding_after,
)
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position
from gridhunt_puzzles.referee import Problem

_MOST_MOVES_PACKED = 32


def build(problem: Problem) -> NzGame:
    board = problem.board
    cells, plies = board.size, board.size + SPARE_PLIES
    return NzGame(
        **shared_arrays(board, plies, kept_symmetries(problem)),
        joins=SIDES if board.lattice == "edge" else 0xFF,
        fills=problem.rules_as(NzRules).form is Quadrex,
        placed=np.zeros(cells, np.uint16),
        refused=np.full(cells, EMPTY, np.uint8),
        refusals=np.zeros((plies, cells), np.bool_),
        decisions=np.zeros(plies, np.int64),
    )


def shared_arrays(board: Board, plies: int, images: Sequence[Sequence[int]]) -> dict[str, Any]:
    """Those that every form of NZ has. `images` holds each move's image under each symmetry."""
    around = [[board.index[(r + a) % board.rows, (c + b) % board.columns] for a, b in RING] for r, c in board.cells]
    return {
        "movers": np.zeros(plies, np.int64),
        "scores": np.zeros((plies, 2)),
        "stones": np.zeros((plies, len(images[0])), np.uint8),
        "rings": np.zeros((plies, board.size), np.int32),
        "groups": np.zeros((plies, board.size), np.int32),
        "places": np.zeros((plies, board.size), np.int32),
        "windings": np.zeros((plies, 2), np.int64),
        "around": np.array(around, np.uint16),
        "steps": np.array([down * ROW + across for down, across in RING], np.int64),
        "words": _key_words(np.array(images).T),
        "images": np.zeros(len(images), np.uint64),
    }


def _key_words(images: Array) -> Array:
    """A small board is packed whole into a key's first half, so that no two of its positions can be confused."""
    moves = len(images)
    words = np.random.default_rng(0).integers(2**64, size=(2, moves, 2), dtype=np.uint64)
    if moves <= _MOST_MOVES_PACKED:
        words[0] = 2 ** np.arange(2 * moves, dtype=np.uint64).reshape(moves, 2)
    return np.ascontiguousarray(words[:, images].transpose(0, 1, 3, 2))


def set_up(game: NzGame, position: Position) -> None:
    game.stones[0], game.rings[0], game.groups[0], game.windings[0] = EMPTY, 0, -1, 0
    place_all(game, np.array([EMPTY if value is None else PLAYERS[value] for value in position.values], np.int64))


@kernel
def place_all(game: NzGame, colours: Array) -> None:
    for cell in range(len(colours)):
        if colours[cell] != EMPTY:
            place(game, integer(0), cell, colours[cell])


@inline
def _is_legal(game: NzGame, ply: int, cell: int, player: int) -> bool:
    return game.stones[ply, cell] == EMPTY and (game.fills or not calls_for(game, ply, cell, 1 - player))


@inline
def _can_move(game: NzGame, ply: int, player: int) -> bool:
    cell = integer(0)
    while cell < len(game.around) and not _is_legal(game, ply, cell, player):
        cell += 1
    return cell < len(game.around)


@helper
def _take_turn(game: NzGame, ply: int, cell: int, decided: int) -> None:
    mover = game.movers[ply]
    cascades = game.fills and sets_off_fill(game, ply, cell, mover)
    game.decisions[ply], game.movers[ply] = 0, OVER
    place(game, ply, cell, mover)
    if cascades and not cascade(game, ply, cell, decided):
        game.scores[ply, 1 - mover] = np.inf  # no such outcome: the mover prefers any real one
    elif game.windings[ply, FIRST] == WON:
        game.scores[ply, FIRST] = 1
    elif game.windings[ply, SECOND] == WON:
        game.scores[ply, SECOND] = 1
    elif _can_move(game, ply, 1 - mover):
        game.movers[ply] = 1 - mover
    elif _can_move(game, ply, mover):
        game.movers[ply] = mover


@implements(model.copy_ply, NzGame)
def copy_ply(game: NzGame, ply: int) -> None:
    copy_turn(game, ply)
    for player in range(2):
        game.windings[ply + 1, player] = game.windings[ply, player]
    for move in range(game.stones.shape[1]):
        game.stones[ply + 1, move] = game.stones[ply, move]
    for cell in range(len(game.around)):
        game.rings[ply + 1, cell] = game.rings[ply, cell]
        game.groups[ply + 1, cell] = game.groups[ply, cell]
        game.places[ply + 1, cell] = game.places[ply, cell]


@implements(model.play, NzGame)
def play(game: NzGame, ply: int, cell: int) -> None:
    _take_turn(game, ply, cell, integer(0))


@implements(model.next_outcome, NzGame)
def next_outcome(game: NzGame, ply: int, cell: int) -> bool:
    """Counts through the lists of refusals like an odometer."""
    decided = game.decisions[ply + 1]
    while decided and game.refusals[ply + 1, decided - 1]:
        decided -= 1
    if decided:
        game.refusals[ply + 1, decided - 1] = True
        model.copy_ply(game, ply)
        _take_turn(game, ply + 1, cell, decided)
    return decided > 0


@inline
def _wins_at_once(game: NzGame, ply: int, cell: int) -> bool:
    mover = game.movers[ply]
    if not (game.fills and sets_off_fill(game, ply, cell, mover)):
        return winding_after(game, ply, cell, mover) == WON
    model.copy_ply(game, ply)
    model.play(game, ply + 1, cell)
    return game.scores[ply + 1, mover] == 1


@inline
def _may_parry(game: NzGame, ply: int, cell: int, threat: int) -> bool:
    """A stone that would close the other player's loop still will, unless its cell is filled or banned first."""
    if game.fills:
        return cell == threat or sets_off_fill(game, ply, cell, game.movers[ply])
    parries = cell == threat
    for side in range(0, 8, 2):
        parries |= cell == game.around[threat, side]
    return parries


@implements(model.list_moves, NzGame)
def list_moves(game: NzGame, ply: int, cells: Array, ranks: Array) -> int:
    """A winning move alone, if there is one. Otherwise leaves out moves that lose at once, unless they all do."""
    mover, count = game.movers[ply], 0
    for cell in range(len(game.around)):
        if _is_legal(game, ply, cell, mover):
            if _wins_at_once(game, ply, cell):
                cells[ply, 0], ranks[ply, 0] = cell, 1.0
                return 1
            cells[ply, count], ranks[ply, count] = cell, 0.0
            count += 1
    for threat in range(len(game.around)):
        if _is_legal(game, ply, threat, 1 - mover) and winding_after(game, ply, threat, 1 - mover) == WON:
            kept = 0
            for i in range(count):
                if _may_parry(game, ply, integer(cells[ply, i]), threat):
                    ranks[ply, kept] = cells[ply, i] == threat
                    cells[ply, kept] = cells[ply, i]
                    kept += 1
            count = max(kept, 1)
    return count


@implements(model.random_move, NzGame)
def random_move(game: NzGame, ply: int, rng: Array) -> int:
    while True:
        cell = random_below(rng, len(game.around))
        if _is_legal(game, ply, cell, game.movers[ply]):
            return cell


@implements(model.position_key, NzGame)
def position_key(game: NzGame, ply: int) -> tuple[Any, Any]:
    """The least key among the position's images, so that they all share one entry."""
    for image in range(len(game.images)):
        game.images[image] = 0
    for cell in range(game.stones.shape[1]):
        colour = game.stones[ply, cell]
        for image in range(len(game.images) if colour != EMPTY else 0):
            game.images[image] ^= game.words[0, cell, colour, image]
    least = 0
    for image in range(len(game.images)):
        least = image if game.images[image] < game.images[least] else least
    check = np.uint64(game.movers[ply]) << np.uint64(63)
    for cell in range(game.stones.shape[1]):
        if game.stones[ply, cell] != EMPTY:
            check ^= game.words[1, cell, game.stones[ply, cell], least]
    return game.images[least], check


MODEL = Model(
    build,
    set_up,
    remembered_from=2,
    only_sampled_from=31,
    sampled_from=14,
    playout_batch=24,
    order_free=True,
    node_cost=lambda cells: cells * 0.04,
    playout_cost=lambda cells: cells * (0.12 + cells / 8000),
)

"""NZ in its four forms: its turns, the moves worth trying, and its keys."""

import numpy as np

from gridhunt_families.games.crossings import Crossway, Quadrex, Quax, Swapway
from gridhunt_families.games.nz import PLAYERS, NzRules
from gridhunt_kernels.bits import popcount, random_below
from gridhunt_kernels.games import model, pairs, stones
from gridhunt_kernels.games.model import OVER, Key, Model, copy_ply, integer
from gridhunt_kernels.games.stones import CROSSWAY, EMPTY, QUADREX, QUAX, RING, SWAPWAY, WON, NzGame
from gridhunt_kernels.jit import Array, bare_kernel, helper, inline
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position, pair
from gridhunt_puzzles.referee import Problem

_FORMS = {Crossway: CROSSWAY, Quadrex: QUADREX, Quax: QUAX, Swapway: SWAPWAY}
_PAIR_DIRECTIONS = {QUAX: (pairs.SOUTH_EAST, pairs.SOUTH_EAST + 2), SWAPWAY: (pairs.EAST, pairs.SOUTH)}
_MOST_MOVES_PACKED = 32


class NzModel(Model):
    order_free, only_sampled_from = True, 31

    def __init__(self, problem: Problem, idle_links: bool = False) -> None:
        board, cells, form = problem.board, problem.board.size, _FORMS[problem.rules_as(NzRules).form]
        around = [[board.index[(r + a) % board.rows, (c + b) % board.columns] for a, b in RING] for r, c in board.cells]
        directions = _PAIR_DIRECTIONS.get(form, ())
        super().__init__(problem, tuple(pair(cell, around[cell][way]) for cell in range(cells) for way in directions))
        rings, groups, places = np.zeros((3, self.plies, cells), np.int32)
        words = self._key_words()
        self.game = NzGame(
            self.movers,
            self.scores,
            form,
            np.zeros((self.plies, len(self.turns)), np.uint8),
            rings,
            groups,
            places,
            windings=np.zeros((self.plies, 2), np.int64),
            around=np.array(around, np.uint16),
            steps=np.array([down * stones.ROW + across for down, across in RING], np.int64),
            joins=0xFF if form == CROSSWAY else stones.SIDES,
            idle_links=idle_links,
            cascaded=np.zeros(cells, np.uint16),
            refused=np.full(cells, EMPTY, np.uint8),
            refusals=np.zeros((self.plies, cells), np.bool_),
            decisions=np.zeros(self.plies, np.int64),
            words=words,
            images=np.zeros(words.shape[-1], np.uint64),
        )
        self.node_cost = cells * (0.07 if directions else 0.04)
        self.playout_cost = cells * (0.3 + cells / 500 if directions else 0.12 + cells / 8000)

    def _key_words(self) -> Array:
        """A small board is packed whole into a key's first half, so that no two of its positions can be confused."""
        moves, symmetries = len(self.turns), np.array(kept_symmetries(self.problem)).T
        words = np.random.default_rng(0).integers(2**64, size=(2, moves, 2), dtype=np.uint64)
        if moves <= _MOST_MOVES_PACKED:
            words[0] = 2 ** np.arange(2 * moves, dtype=np.uint64).reshape(moves, 2)
        firsts, lasts = np.array([(turn[0], turn[-1]) for turn in self.turns]).T
        numbers = np.zeros((len(symmetries), len(symmetries)), np.int16)  # of the move that names two cells
        numbers[firsts, lasts] = numbers[lasts, firsts] = range(moves)
        return np.ascontiguousarray(words[:, numbers[symmetries[firsts], symmetries[lasts]]].transpose(0, 1, 3, 2))

    def set_up(self, position: Position) -> None:
        """It may have been drawn, and so cannot be replayed."""
        self.movers[0], self.scores[0] = OVER if position.mover is None else position.mover, position.scores
        row = self.game.stones[0]
        row[:] = EMPTY
        row[: len(position.values)] = [EMPTY if value is None else PLAYERS[value] for value in position.values]
        for link in position.links:
            row[self.turns.index(link)] = row[link[0]]
        for swap in position.pairs if self.game.form == SWAPWAY else ():
            row[self.turns.index(swap)] = position.mover
        regroup(self.game, 0)


@inline
def _lasting_moves(game: NzGame) -> int:
    """The number of moves that leave something on the board: all but the swaps."""
    return len(game.around) if game.form == SWAPWAY else game.stones.shape[1]


@bare_kernel
def regroup(game: NzGame, ply: int) -> None:
    """Finds the groups afresh, from the stones and the links."""
    game.windings[ply, FIRST] = game.windings[ply, SECOND] = 0
    for cell in range(len(game.around)):
        game.rings[ply, cell], game.groups[ply, cell] = 0, -1
    for move in range(_lasting_moves(game)):
        colour = integer(game.stones[ply, move])
        if colour != EMPTY and move < len(game.around):
            stones.place(game, ply, move, colour)
        elif colour != EMPTY:
            cell, direction = pairs.ends(game, move)
            stones.join(game, ply, cell, direction, colour)


@inline
def _is_legal(game: NzGame, ply: int, move: int, player: int) -> bool:
    if move >= len(game.around):
        return pairs.can_link(game, ply, move, player) if game.form == QUAX else game.stones[ply, move] == player
    is_empty = game.stones[ply, move] == EMPTY
    return is_empty and not (game.form == CROSSWAY and stones.calls_for(game, ply, move, 1 - player))


@helper
def _first_legal(game: NzGame, ply: int, player: int) -> int:
    """Or -1. A swap needs an empty cell to go with it."""
    for move in range(_lasting_moves(game)):
        if _is_legal(game, ply, move, player):
            return move
    return -1


@helper
def _take_turn(game: NzGame, ply: int, move: int, decided: int) -> None:
    mover, cells = game.movers[ply], len(game.around)
    due, cascades = 1 - mover, stones.sets_off_fill(game, ply, move, mover)
    game.decisions[ply], game.movers[ply] = 0, OVER
    for swap in range(cells, game.stones.shape[1] if game.form == SWAPWAY else 0):
        game.stones[ply, swap] = EMPTY
    cell, direction = pairs.ends(game, move)  # if it is a pair
    if move < cells:
        stones.place(game, ply, move, mover)
        if game.form == SWAPWAY:
            pairs.open_swaps(game, ply, move, mover)
    elif game.form == QUAX:
        game.stones[ply, move] = mover
        stones.join(game, ply, cell, direction, mover)
    else:
        game.stones[ply, cell] ^= 1
        game.stones[ply, game.around[cell, direction]] ^= 1
        regroup(game, ply)  # a swap can break a group
        due = mover
    if cascades and not stones.cascade(game, ply, move, decided):
        game.scores[ply, 1 - mover] = np.inf  # no such outcome: the mover prefers any real one
    elif game.windings[ply, FIRST] == WON:
        game.scores[ply, FIRST] = 1
    elif game.windings[ply, SECOND] == WON:
        game.scores[ply, SECOND] = 1
    elif _first_legal(game, ply, due) >= 0:
        game.movers[ply] = due
    elif _first_legal(game, ply, 1 - due) >= 0:
        game.movers[ply] = 1 - due


@model.copy_board.register
def copy_board(game: NzGame, ply: int) -> None:
    for player in range(2):
        game.windings[ply + 1, player] = game.windings[ply, player]
    for move in range(game.stones.shape[1]):
        game.stones[ply + 1, move] = game.stones[ply, move]
    for cell in range(len(game.around)):
        game.rings[ply + 1, cell] = game.rings[ply, cell]
        game.groups[ply + 1, cell] = game.groups[ply, cell]
        game.places[ply + 1, cell] = game.places[ply, cell]


@model.play.register
def play(game: NzGame, ply: int, move: int) -> None:
    _take_turn(game, ply, move, integer(0))


@model.next_outcome.register
def next_outcome(game: NzGame, ply: int, move: int) -> bool:
    """Counts through the lists of refusals like an odometer."""
    decided = game.decisions[ply + 1]
    while decided and game.refusals[ply + 1, decided - 1]:
        decided -= 1
    if decided:
        game.refusals[ply + 1, decided - 1] = True
        copy_ply(game, ply)
        _take_turn(game, ply + 1, move, decided)
    return decided > 0


@inline
def _closes_loop(game: NzGame, ply: int, move: int, player: int) -> bool:
    """Whether a legal stone or link wins by itself. Fills and swaps are not looked into."""
    if move < len(game.around):
        return stones.winding_after(game, ply, move, player) == WON
    cell, direction = pairs.ends(game, move)
    return game.form == QUAX and stones.winding_if_joined(game, ply, cell, direction, player) == WON


@inline
def _wins_at_once(game: NzGame, ply: int, move: int) -> bool:
    mover = game.movers[ply]
    if not stones.sets_off_fill(game, ply, move, mover):
        return _closes_loop(game, ply, move, mover)
    copy_ply(game, ply)
    _take_turn(game, ply + 1, move, integer(0))
    return game.scores[ply + 1, mover] == 1


@inline
def _may_parry(game: NzGame, ply: int, move: int, threat: int) -> bool:
    """Only the crossing link stops a link. Only a swap stops a stone whose cell is not filled or banned first."""
    if threat >= len(game.around):
        return move == pairs.crossing_link(game, threat)
    parries = move == threat or (game.form == SWAPWAY and move >= len(game.around))
    for side in range(0, 8 if game.form == CROSSWAY else 0, 2):
        parries |= move == game.around[threat, side]
    return parries or stones.sets_off_fill(game, ply, move, game.movers[ply])


@model.list_moves.register
def list_moves(game: NzGame, ply: int, moves: Array, ranks: Array) -> int:
    """A winning move alone, if there is one. Otherwise leaves out passes and losing moves, unless all are such."""
    mover, count = game.movers[ply], 0
    for move in range(game.stones.shape[1]):
        if _is_legal(game, ply, move, mover) and (game.idle_links or not pairs.is_idle(game, ply, move, mover)):
            if _wins_at_once(game, ply, move):
                moves[ply, 0], ranks[ply, 0] = move, 1.0
                return 1
            moves[ply, count], ranks[ply, count] = move, _rank(game, ply, move, mover)
            count += 1
    for threat in range(game.stones.shape[1]):
        if _is_legal(game, ply, threat, 1 - mover) and _closes_loop(game, ply, threat, 1 - mover):
            kept = 0
            for i in range(count):
                move = integer(moves[ply, i])
                moves[ply, kept], ranks[ply, kept] = move, move == threat
                kept += _may_parry(game, ply, move, threat)
            count = kept
    if count == 0:
        moves[ply, 0] = _first_legal(game, ply, mover)
    return max(count, 1)


@inline
def _rank(game: NzGame, ply: int, move: int, player: int) -> float:
    """A stone promises more for each separate run of the player's stones round it, and if it earns them a fill."""
    ring = stones.ring_of(game, ply, move, player) if move < len(game.around) else 0
    own_fill, other_fill = stones.first_fills(game, ply, move, player)
    return 0.1 * popcount(np.uint64(ring & ~stones.turned(ring, 1))) + 0.3 * (own_fill - other_fill)


@model.random_move.register
def random_move(game: NzGame, ply: int, rng: Array) -> int:
    """At a random cell: a stone if it is empty, and otherwise one of its pairs."""
    mover, cells = game.movers[ply], len(game.around)
    for _ in range(2 * cells):
        move = random_below(rng, cells)
        if game.stones.shape[1] > cells and game.stones[ply, move] != EMPTY:
            move = pairs.pair_at(game, move, random_below(rng, 2))
        if _is_legal(game, ply, move, mover) and not pairs.is_idle(game, ply, move, mover):
            return move
    return _first_legal(game, ply, mover)


@model.position_key.register
def position_key(game: NzGame, ply: int) -> Key:
    """The least key among the position's images, so that they all share one entry."""
    for image in range(len(game.images)):
        game.images[image] = 0
    for move in range(game.stones.shape[1]):
        colour = game.stones[ply, move]
        for image in range(len(game.images) if colour != EMPTY else 0):
            game.images[image] ^= game.words[0, move, colour, image]
    least = 0
    for image in range(len(game.images)):
        least = image if game.images[image] < game.images[least] else least
    check = np.uint64(game.movers[ply]) << np.uint64(63)
    for move in range(game.stones.shape[1]):
        if game.stones[ply, move] != EMPTY:
            check ^= game.words[1, move, game.stones[ply, move], least]
    return game.images[least], check

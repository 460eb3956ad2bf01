"""NZ's stones: their groups, the loops that they close, and Quadrex's cascades. A stone's colour is its player."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import lowest_bit
from gridhunt_kernels.games.model import integer
from gridhunt_kernels.jit import Array, helper, inline
from gridhunt_puzzles.game_rules import FIRST

EMPTY = 2
CROSSWAY, QUADREX, QUAX, SWAPWAY = range(4)
WON = 1  # in place of a winding, which is never one column long

RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))  # clockwise from north
SIDES, CORNERS = 0x55, 0xAA  # of a ring's eight bits
ROW = 1 << 16  # a displacement is one integer: its rows times this, plus its columns


class NzGame(NamedTuple):
    movers: Array
    scores: Array
    form: int
    stones: Array  # [ply, move]: a stone's or a link's colour. For a swap that is open, the mover's
    rings: Array  # [ply, cell]: eight bits for N's stones round the cell, then eight for Z's
    groups: Array  # [ply, cell]: a stone of the same group, the same for all of it; -1 for an empty cell
    places: Array  # [ply, cell]: where a stone lies from that one when the group is laid out flat
    windings: Array  # [ply, player]: 0, WON, or the winding of the player's useless loops
    around: Array  # [cell, direction]
    steps: Array  # [direction]: as a displacement
    joins: int  # the ring bits that connect
    idle_links: bool  # whether `list_moves` lists the links that join nothing new
    cascaded: Array  # the stones of the cascade under way
    refused: Array  # [cell]: a colour that it has turned down in that cascade, or EMPTY
    refusals: Array  # [ply, fill]: whether each fill on offer was turned down, in the cascade that led to the ply
    decisions: Array  # [ply]: how many of those matter
    words: Array  # [half, move, colour, symmetry]: the parts of a key
    images: Array  # [symmetry]: room for the keys of a position's images


@inline
def ring_of(game: NzGame, ply: int, cell: int, colour: int) -> int:
    return game.rings[ply, cell] >> (8 * colour) & 0xFF


@inline
def turned(ring: int, eighths: int) -> int:
    return (ring << eighths | ring >> (8 - eighths)) & 0xFF


@inline
def calls_for(game: NzGame, ply: int, cell: int, colour: int) -> bool:
    """Whether a square of this cell holds a diagonal pair of the colour, and the other colour opposite the cell."""
    own = ring_of(game, ply, cell, colour)
    return turned(own, 1) & turned(own, 7) & ring_of(game, ply, cell, 1 - colour) & CORNERS != 0


@inline
def first_fills(game: NzGame, ply: int, cell: int, colour: int) -> tuple[bool, bool]:
    """Whether a stone here makes a square of three that calls for a fourth: of its own colour, and of the other."""
    if game.form != QUADREX:
        return False, False
    own, other = ring_of(game, ply, cell, colour), ring_of(game, ply, cell, 1 - colour)
    empty = ~(own | other) & 0xFF
    in_pair = own & (turned(other, 1) & turned(empty, 7) | turned(empty, 1) & turned(other, 7))
    as_odd_one = turned(other, 1) & turned(other, 7) & empty
    return in_pair & CORNERS != 0, as_odd_one & CORNERS != 0


@inline
def sets_off_fill(game: NzGame, ply: int, cell: int, colour: int) -> bool:
    own, other = first_fills(game, ply, cell, colour)
    return own or other


@inline
def with_loop(winding: int, loop: int, colour: int) -> int:
    """A player's winding once they also have this loop.

    One winding serves all their groups: loops that are not parallel must meet, and so are in one group.
    """
    if loop == 0 or winding == WON:
        return winding
    down, old_down = (loop + ROW // 2) >> 16, (winding + ROW // 2) >> 16
    across, old_across = loop - down * ROW, winding - old_down * ROW
    in_own_direction = (across == 0 or down * across > 0) == (colour == FIRST)
    return WON if in_own_direction or down * old_across != across * old_down else loop


@inline
def winding_after(game: NzGame, ply: int, cell: int, colour: int) -> int:
    """A new stone closes a loop that winds when two neighbours in one group disagree about where it lies."""
    winding, joined = game.windings[ply, colour], ring_of(game, ply, cell, colour) & game.joins
    while joined:
        i, joined = lowest_bit(np.uint64(joined)), joined & (joined - 1)
        later = joined
        while later:
            j, later = lowest_bit(np.uint64(later)), later & (later - 1)
            if game.groups[ply, game.around[cell, i]] == game.groups[ply, game.around[cell, j]]:
                winding = with_loop(winding, _place_from(game, ply, cell, i) - _place_from(game, ply, cell, j), colour)
    return winding


@inline
def _place_from(game: NzGame, ply: int, cell: int, direction: int) -> int:
    """Where the stone in this direction would have the cell lie."""
    return game.places[ply, game.around[cell, direction]] - game.steps[direction]


@inline
def winding_if_joined(game: NzGame, ply: int, cell: int, direction: int, colour: int) -> int:
    in_one_group = game.groups[ply, cell] == game.groups[ply, game.around[cell, direction]]
    misfit = game.places[ply, cell] - _place_from(game, ply, cell, direction)
    return with_loop(game.windings[ply, colour], misfit if in_one_group else 0, colour)


@inline
def join(game: NzGame, ply: int, cell: int, direction: int, colour: int) -> None:
    """Moves the group that lies in this direction into the cell's."""
    game.windings[ply, colour] = winding_if_joined(game, ply, cell, direction, colour)
    own, other = game.groups[ply, cell], game.groups[ply, game.around[cell, direction]]
    shift = game.places[ply, cell] - _place_from(game, ply, cell, direction)
    for stone in range(len(game.around) if own != other else 0):
        inside = game.groups[ply, stone] == other
        game.places[ply, stone] += shift if inside else 0
        game.groups[ply, stone] = own if inside else game.groups[ply, stone]


@helper
def place(game: NzGame, ply: int, cell: int, colour: int) -> None:
    """Adds a stone to the first group that it touches, and moves the others there."""
    game.stones[ply, cell], game.groups[ply, cell], game.places[ply, cell] = colour, cell, 0
    joined = ring_of(game, ply, cell, colour) & game.joins
    while joined:
        i, joined = lowest_bit(np.uint64(joined)), joined & (joined - 1)
        if game.groups[ply, cell] == cell:
            game.groups[ply, cell] = game.groups[ply, game.around[cell, i]]
            game.places[ply, cell] = _place_from(game, ply, cell, i)
        else:
            join(game, ply, cell, i, colour)
    for i in range(8):
        game.rings[ply, game.around[cell, i]] |= 1 << (8 * colour + (i + 4) % 8)


@helper
def cascade(game: NzGame, ply: int, move: int, decided: int) -> bool:
    """Makes the fills that a move sets off, turning down those that the first `decided` refusals say to.

    A cell that turns one colour down must get the other. Returns False if one waits in vain. Each outcome of a move
    comes from one list of refusals: the one that turns down just the fills of a colour that it does not have.
    """
    game.cascaded[0] = move
    done, count, offers, waiting = 0, integer(1), 0, 0
    while done < count:
        for i in range(8):
            cell = integer(game.around[game.cascaded[done], i])
            for colour in range(2):
                is_open = game.stones[ply, cell] == EMPTY and game.refused[cell] != colour
                if not (is_open and calls_for(game, ply, cell, colour)):
                    continue
                if game.refused[cell] == EMPTY:
                    game.refusals[ply, offers] &= offers < decided
                    offers += 1
                    if game.refusals[ply, offers - 1]:
                        game.refused[cell] = colour
                        waiting += 1
                        continue
                waiting -= game.refused[cell] != EMPTY
                place(game, ply, cell, colour)
                game.cascaded[count] = cell
                count += 1
        done += 1
    contested = decided > 0
    for filled in game.cascaded[1:count]:  # another order's first fill to differ is called for here in the other colour
        contested |= calls_for(game, ply, integer(filled), 1 - game.stones[ply, filled])
    game.decisions[ply] = offers if contested else 0
    for cell in range(len(game.around) if decided else 0):
        game.refused[cell] = EMPTY
    return waiting == 0

"""Games played out at random, alone and in a Monte Carlo tree search, which guess at what is too large to search.

They order the moves of a job's opening, and play where exact search runs out of time.
"""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array, random_state
from gridhunt_kernels.games.model import (
    OVER,
    SPARE_PLIES,
    Game,
    copy_ply,
    integer,
    list_moves,
    play,
    random_move,
)
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_puzzles.game_rules import FIRST, SECOND


class Playouts(NamedTuple):
    rng: Array
    takers: Array  # [cell]: who played it in the last game, or OVER
    rewards: Array  # [cell]: summed over the games in which the mover played it
    games: Array  # [cell]: how many those were


def new_playouts(cells: int, seed: int) -> Playouts:
    return Playouts(random_state(seed), np.zeros(cells, np.int8), np.zeros(cells), np.zeros(cells))


@inline
def begin(game: Game, ply: int, playouts: Playouts) -> None:
    """Starts a game from this ply, to be played in the next."""
    copy_ply(game, ply)
    for cell in range(len(playouts.takers)):
        playouts.takers[cell] = OVER


@inline
def take(game: Game, ply: int, playouts: Playouts, cell: int) -> None:
    playouts.takers[cell] = game.movers[ply]
    play(game, ply, cell)


@helper
def finish(game: Game, ply: int, playouts: Playouts) -> float:
    """The first player's reward, from 0 to 1: half for winning, and half for their share of the scores."""
    while game.movers[ply] != OVER:
        take(game, ply, playouts, random_move(game, ply, playouts.rng))
    first, second = game.scores[ply, FIRST], game.scores[ply, SECOND]
    return 0.5 if first == second else 0.5 * (first > second) + 0.5 * first / (first + second)


@helper
def rate_cells(game: Game, ply: int, playouts: Playouts, games: int) -> None:
    """Credits each game's result to every cell that the mover took in it, as if they had taken that cell first."""
    mover = game.movers[ply]
    for cell in range(len(playouts.takers)):
        playouts.rewards[cell], playouts.games[cell] = 0.5, 1.0
    for _ in range(games):
        begin(game, ply, playouts)
        reward = abs(mover - finish(game, ply + 1, playouts))
        for cell in range(len(playouts.takers)):
            taken = playouts.takers[cell] == mover
            playouts.rewards[cell] += reward * taken
            playouts.games[cell] += taken


NODE = np.dtype(
    [
        ("cell", np.int32),
        ("children", np.int32),
        ("first_child", np.int64),
        ("games", np.float64),
        ("reward", np.float64),  # summed, for the player who moved here
        ("later_games", np.float64),  # in which that player took the cell at any time after the parent
        ("later_reward", np.float64),
    ]
)
_ROOT = 0
_GAMES_BEFORE_GROWING = 4


class SampledTree(NamedTuple):
    nodes: Array
    size: Array  # [0]: the nodes in use
    trail: Array  # the nodes that the current game went through
    movers: Array  # who was to move at each
    cells: Array  # room for `list_moves`
    ranks: Array
    exploration: float
    later_weight: float  # a move's own games count as much as its later games when there are this many of them


def new_tree(cells: int, most_nodes: int, order_free: bool) -> SampledTree:
    return SampledTree(
        nodes=np.zeros(most_nodes + cells + 1, NODE),
        size=np.ones(1, np.int64),
        trail=np.zeros(cells + SPARE_PLIES, np.int64),
        movers=np.zeros(cells + SPARE_PLIES, np.int64),
        cells=np.zeros((2, cells), np.uint16),
        ranks=np.zeros((2, cells)),
        exploration=0.1 if order_free else 0.5,
        later_weight=300.0 if order_free else 0.0,
    )


def games_by_move(tree: SampledTree) -> dict[int, float]:
    """How often each first move was tried, with its average reward to break ties. Hopeless moves may be missing."""
    children = tree.nodes[1 : 1 + tree.nodes[_ROOT]["children"]]
    merit = children["games"] + children["later_reward"] / (children["later_games"] + 1)
    return dict(zip(children["cell"].tolist(), merit.tolist(), strict=True))


def best_reward(tree: SampledTree) -> float:
    children = tree.nodes[1 : 1 + tree.nodes[_ROOT]["children"]]
    best = children[children["games"].argmax()]
    return float(best["reward"] / best["games"])


@kernel
def sample(game: Game, tree: SampledTree, playouts: Playouts, games: int) -> None:
    """Plays games from ply 0, down the tree and then at random."""
    start, ply = integer(0), integer(1)
    for _ in range(games):
        begin(game, start, playouts)
        node = depth = integer(0)
        while True:
            tree.trail[depth], tree.movers[depth] = node, game.movers[ply]
            if game.movers[ply] == OVER or not _has_children(game, ply, tree, node):
                break
            node = _most_promising(tree, node)
            take(game, ply, playouts, integer(tree.nodes[node].cell))
            depth += 1
        _credit(tree, depth, playouts.takers, finish(game, ply, playouts))


@inline
def _has_children(game: Game, ply: int, tree: SampledTree, index: int) -> bool:
    """Grows them once the node has been met a few times, while there is room."""
    node = tree.nodes[index]
    met_enough = index == _ROOT or node.games >= _GAMES_BEFORE_GROWING
    if node.children == 0 and met_enough and tree.size[0] + tree.cells.shape[1] <= len(tree.nodes):
        node.first_child, node.children = tree.size[0], list_moves(game, ply, tree.cells, tree.ranks)
        for i in range(node.children):
            tree.nodes[node.first_child + i].cell = tree.cells[ply, i]
        tree.size[0] += node.children
    return node.children > 0


@inline
def _most_promising(tree: SampledTree, index: int) -> int:
    node = tree.nodes[index]
    exploration = tree.exploration**2 * math.log(node.games + 1.0)
    best, best_priority = node.first_child, -1.0
    for i in range(node.first_child, node.first_child + node.children):
        child = tree.nodes[i]
        later_share = tree.later_weight / (child.later_games + tree.later_weight + 1.0)
        games = child.games + later_share * child.later_games + 1.0
        priority = (child.reward + later_share * child.later_reward + 1.0) / games
        priority += math.sqrt(exploration / (child.games + 1.0))
        if priority > best_priority:
            best, best_priority = i, priority
    return best


@inline
def _credit(tree: SampledTree, depth: int, takers: Array, first_reward: float) -> None:
    tree.nodes[_ROOT].games += 1
    for level in range(depth):
        parent, chosen = tree.nodes[tree.trail[level]], tree.nodes[tree.trail[level + 1]]
        reward = abs(tree.movers[level] - first_reward)
        chosen.games += 1
        chosen.reward += reward
        for i in range(parent.first_child, parent.first_child + parent.children):
            taken = takers[tree.nodes[i].cell] == tree.movers[level]
            tree.nodes[i].later_games += taken
            tree.nodes[i].later_reward += reward * taken

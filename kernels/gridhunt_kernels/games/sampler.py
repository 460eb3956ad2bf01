"""Monte Carlo tree search, which guesses at what is too large to search exactly.

It orders the moves of a job's opening, and plays where exact search runs out of time.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import random_state
from gridhunt_kernels.games.model import OVER, Game, Model, copy_ply, integer, list_moves, play, random_move
from gridhunt_kernels.jit import Array, bare_kernel, inline
from gridhunt_kernels.minimax import Guess
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position

NODE = np.dtype(
    [
        ("move", np.int32),
        ("children", np.int32),
        ("first_child", np.int64),
        ("games", np.float64),
        ("reward", np.float64),  # summed, for the player who moved here
        ("later_games", np.float64),  # in which that player made the move at any time after the parent
        ("later_reward", np.float64),
    ]
)
_ROOT = 0
_MOST_NODES = 2_000_000
_GAMES_BEFORE_GROWING = 4


class SampledTree(NamedTuple):
    nodes: Array
    size: Array  # [0]: the nodes in use
    trail: Array  # the nodes that the current game went through
    movers: Array  # who was to move at each
    takers: Array  # [move]: who made it in the current game, or OVER
    moves: Array  # room for `list_moves`
    ranks: Array
    rng: Array
    exploration: float
    later_weight: float  # a move's own games count as much as its later games when there are this many of them


def guesses(model: Model, position: Position, seed: int, effort: float) -> Iterator[Guess]:
    moves = len(model.turns)
    tree = SampledTree(
        nodes=np.zeros(_MOST_NODES + moves + 1, NODE),
        size=np.ones(1, np.int64),
        trail=np.zeros(model.plies, np.int64),
        movers=np.zeros(model.plies, np.int64),
        takers=np.zeros(moves, np.int8),
        moves=np.zeros((2, moves), np.uint16),
        ranks=np.zeros((2, moves)),
        rng=random_state(seed),
        exploration=0.1 if model.order_free else 0.5,
        later_weight=300.0 if model.order_free else 0.0,
    )
    model.set_up(position)
    while True:
        sample(model.game, tree, math.ceil(effort / model.playout_cost))
        children = tree.nodes[1 : 1 + tree.nodes[_ROOT]["children"]]  # hopeless moves may be missing
        merits = children["games"] + children["later_reward"] / (children["later_games"] + 1)
        by_turn = {model.turns[move]: merit for move, merit in zip(children["move"], merits, strict=True)}
        best = children[merits.argmax()]
        yield sorted(position.turns, key=lambda turn: -by_turn.get(turn, -1.0)), best["reward"] / best["games"]


@bare_kernel
def sample(game: Game, tree: SampledTree, games: int) -> None:
    """Plays games from ply 0, in ply 1: down the tree, and then at random."""
    start, ply = integer(0), integer(1)
    for _ in range(games):
        copy_ply(game, start)
        for move in range(len(tree.takers)):
            tree.takers[move] = OVER
        depth, in_tree = integer(0), True
        while game.movers[ply] != OVER:
            in_tree = in_tree and _has_children(game, ply, tree, tree.trail[depth])
            if in_tree:
                tree.movers[depth], tree.trail[depth + 1] = game.movers[ply], _most_promising(tree, tree.trail[depth])
                depth += 1
            move = integer(tree.nodes[tree.trail[depth]].move) if in_tree else random_move(game, ply, tree.rng)
            tree.takers[move] = game.movers[ply]
            play(game, ply, move)
        _credit(tree, depth, game.scores[ply, FIRST], game.scores[ply, SECOND])


@inline
def _has_children(game: Game, ply: int, tree: SampledTree, index: int) -> bool:
    """Grows them once the node has been met a few times, while there is room."""
    node = tree.nodes[index]
    met_enough = index == _ROOT or node.games >= _GAMES_BEFORE_GROWING
    if node.children == 0 and met_enough and tree.size[0] + len(tree.takers) <= len(tree.nodes):
        node.first_child, node.children = tree.size[0], list_moves(game, ply, tree.moves, tree.ranks)
        for i in range(node.children):
            tree.nodes[node.first_child + i].move = tree.moves[ply, i]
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
def _credit(tree: SampledTree, depth: int, first: float, second: float) -> None:
    """A reward is from 0 to 1: half for winning, and half for the player's share of the scores."""
    first_reward = 0.5 if first == second else 0.5 * (first > second) + 0.5 * first / (first + second)
    tree.nodes[_ROOT].games += 1
    for level in range(depth):
        parent, chosen = tree.nodes[tree.trail[level]], tree.nodes[tree.trail[level + 1]]
        reward = abs(tree.movers[level] - first_reward)
        chosen.games += 1
        chosen.reward += reward
        for i in range(parent.first_child, parent.first_child + parent.children):
            taken = tree.takers[tree.nodes[i].move] == tree.movers[level]
            tree.nodes[i].later_games += taken
            tree.nodes[i].later_reward += reward * taken

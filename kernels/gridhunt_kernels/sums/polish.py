"""The last polish, in exact integers: from 9x9 up, good games differ in digits that a double cannot hold."""

from itertools import permutations

from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.referee import Game

WINDOW = 3


def polished(game: Game, fixed: int) -> Order:
    """One sweep from the end of the game, which gives each window of moves its best order.

    The first `fixed` moves, the first two and the last stay, and so does a window that holds an isolated cell.
    """
    around, order = game.problem.board.adjacency, list(game.order)
    value, onward = [number or 0 for number in game.values], [0] * len(order)
    onward[order[-1]] = 1

    def leaving(window: Order) -> int:
        for cell in window:
            value[cell] = 0
        for cell in window:
            value[cell] = sum(value[other] for other in around[cell])
        return sum(value[cell] * onward[cell] for cell in window)

    for top in range(len(order) - 1, max(fixed, 2) + WINDOW - 1, -1):
        passed = order[top]
        value[passed] = 0
        for other in around[passed]:
            onward[other] += onward[passed]
        window = tuple(order[top - WINDOW : top])
        before = [value[cell] for cell in window]
        leaving(window)
        if before == [value[cell] for cell in window]:
            order[top - WINDOW : top] = best = max(permutations(window), key=leaving)
            leaving(best)
        else:
            for cell, number in zip(window, before, strict=True):
                value[cell] = number
    return tuple(order)

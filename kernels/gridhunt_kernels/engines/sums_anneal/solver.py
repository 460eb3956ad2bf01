"""The solver `sums.anneal`."""

from typing import cast

import numpy as np

from gridhunt_kernels.bits import random_state
from gridhunt_kernels.engines.sums_anneal.layout import lay_out, wander
from gridhunt_kernels.engines.sums_anneal.simple import cool
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_puzzles.sums import SumsRules


class Annealer:
    def __init__(self, task: Task) -> None:
        rules, board = cast(SumsRules, task.problem.rules), task.problem.board
        prefix = task.args["prefix"] or ([0] if rules.first_cell_starts else [])
        self._maximise = rules.maximise
        self._layout = lay_out(rules, board, len(prefix))
        self._rng = random_state(task.args["seed"])
        self._orders = np.zeros((3, board.size), np.uint16)
        self._orders[0, : len(prefix)] = prefix
        wander(self._layout, self._orders[0], np.zeros(board.size, np.bool_), self._rng)
        self._orders[:] = task.args["start"] or self._orders[0]
        self._moves = int(task.args["effort"] * 4e7 / (board.size + len(board.edges) / 4)) // 20 + 1
        self._heats = list(np.geomspace(1e-3, 0.15, 20)) if len(prefix) < board.size else []
        self._nodes = 0

    def step(self, to_beat: int | None) -> bool:
        if self._heats:
            values = np.zeros(self._layout.size + 1)
            cool(self._layout, self._orders, values, self._rng, self._moves, self._heats.pop(), self._maximise)
            self._nodes += self._moves
        return bool(self._heats)

    def outcome(self) -> Outcome:
        return Outcome([tuple(self._orders[2].tolist())], self._nodes)

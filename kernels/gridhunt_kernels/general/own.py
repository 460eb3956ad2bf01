"""Runs the record search that a plug-in's Solitaire has of its own."""

import operator
import time
from collections.abc import Iterator
from contextlib import nullcontext

from gridhunt_families.plugins.rules import PluginSolitaire
from gridhunt_kernels.compiling import compile_clock
from gridhunt_kernels.records import RecordSearch
from gridhunt_puzzles.boards import Order

_has_run: set[str] = set()  # puzzles whose search has had its chance to compile in this process


class OwnSearch(RecordSearch):
    def run(self) -> Iterator[None]:
        rules, orders = self.problem.rules_as(PluginSolitaire), self._orders()
        while self.spent < self.effort:
            began = time.monotonic() - compile_clock.seconds
            with nullcontext() if rules.name in _has_run else compile_clock.timing():
                order = next(orders, None)
            _has_run.add(rules.name)
            if order is None:
                return
            if self.consider(order):
                rules.examine_found(self.board, order)
            self.spent += time.monotonic() - compile_clock.seconds - began
            yield

    def _orders(self) -> Iterator[Order]:
        start = self.problem.rules_as(PluginSolitaire).begin(self.board)
        try:
            for moves in start.puzzle.search(self.board, self.prefix, self.args.start, self.args.seed):
                order = self.problem.replay(tuple(map(operator.index, moves))).order
                if order[: len(self.prefix)] != self.prefix:
                    raise ValueError("its game does not begin with the prefix")
                self.nodes += 1
                yield order
        except Exception as error:
            raise start.mistake("search", error) from error
        if not self.nodes:
            raise start.mistake("search", "it yielded no game")

"""The solvers that workers build, and the jobs that prove nothing: drafts, samples and lists of the best games."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from gridhunt_families.sums.proof.terms import SCALE_UNIT, Draft, Question, Sample, Scope
from gridhunt_families.sums.proof.ties import completions
from gridhunt_families.sums.proof.tuning import Claims
from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.sums.exact.proof_job import ProofJob, forward_order
from gridhunt_kernels.sums.exact.records import BANKS
from gridhunt_kernels.sums.exact.sampling import ROOM, Sampler
from gridhunt_kernels.sums.exact.sweep import Sweep, capacity_within
from gridhunt_plans.protocol import Closed, Outcome, Part, Task
from gridhunt_puzzles.boards import Order

_SWEEPS_A_STEP = 25
_MOST_STATES = 400_000


class DraftJob:
    """Proposes a whole table, so that the many cheap attempts need no scheduler."""

    def __init__(self, task: Task[Draft, None]) -> None:
        self._claims = Claims(task.problem.board, task.args.draft, task.args.budget)
        self._capacity = capacity_within(task.memory, _MOST_STATES)
        self._nodes = 0

    def run(self) -> Iterator[None]:
        effort = 0
        while not self._claims.finished:
            sweep = Sweep(self._claims.board, self._claims.question(), self._capacity)
            while sweep.running:
                yield from sweep.deepen()
                if sweep.overflowed:  # a draft may be too low, since its check then raises it
                    sweep.keep(slice(sweep.width // 2))
            answer = Closed(bound=sweep.scale(SCALE_UNIT), nodes=sweep.nodes, data=[[*sweep.peaks()]])
            self._claims = self._claims.after(answer)
            self._nodes += sweep.nodes
            effort += 1 + sweep.nodes // 5000
            if effort >= _SWEEPS_A_STEP:
                effort = 0
                yield

    def outcome(self) -> Outcome:
        if self._claims.finished:
            return Outcome(nodes=self._nodes, data=self._claims.table)
        return Outcome(nodes=self._nodes, rest=[Part()])


class SampleJob(Sampler):
    """Estimates the size of a whole search. Its scope is a seed."""

    def __init__(self, task: Task[Sample, int]) -> None:
        sweep = Sweep(task.problem.board, task.args.sample, capacity_within(task.memory, ROOM * task.args.width))
        super().__init__(sweep, np.random.default_rng(task.scope % 2**128))
        self._seed = task.scope

    def run(self) -> Iterator[None]:
        return self.follow(np.ones(1))

    def outcome(self) -> Outcome:
        if (sweep := self._sweep).running:
            return Outcome(nodes=sweep.nodes, rest=[Part(self._seed)], progress=sweep.depth / sweep.lengths[-1])
        return Outcome(nodes=sweep.nodes, data=float(self.estimate))


_JOBS: dict[type, type] = {Question: ProofJob, Draft: DraftJob, Sample: SampleJob}


class ExactSearch:
    args_type, scope_type = Question | Draft | Sample, Scope | int | None

    def __init__(self, task: Task) -> None:
        self._job: ProofJob | DraftJob | SampleJob = _JOBS[type(task.args)](task)
        self._steps = self._job.run()

    def step(self, to_beat: int | None) -> bool:
        if to_beat is not None and isinstance(self._job, ProofJob):  # a sample keeps the threshold asked about
            self._job.hear(to_beat)
        return next(self._steps, False) is None

    def outcome(self) -> Outcome:
        return self._job.outcome()

    def split(self, parts: int) -> Outcome | None:
        return self._job.split(parts) if isinstance(self._job, ProofJob) else None


class Ties(ProofJob):
    """A board search that reports every game with the optimal score. docs/proofs/optima.md has the argument."""

    args_type, scope_type = Question, Scope

    def __init__(self, task: Task[Question, Scope]) -> None:
        super().__init__(task)
        self._steps = self.run()

    def step(self, to_beat: int | None) -> bool:
        return next(self._steps, False) is None

    def _take_best_game(self, rules: SumsRules) -> None:
        moves = self._sweep.field("moves")[:, : self._problem.board.size].tolist()
        games = (self._problem.replay(order) for each in moves for order in self._orders(rules, each))
        self._games += completions(game for game in games if game.score > self._bound)

    def _orders(self, rules: SumsRules, moves: list[int]) -> Iterator[Order]:
        """With two seeds, any two of the sinks may be the seeds."""
        order = forward_order(self._problem.board, rules, moves)
        yield order
        if rules.seeds == 2:
            for seeds in combinations([move - BANKS for move in moves if move >= BANKS], 2):
                yield (*seeds, *(cell for cell in order if cell not in seeds))

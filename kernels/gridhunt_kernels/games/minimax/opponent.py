"""Chooses a turn in the time allowed: by exact search if that finishes, and otherwise by sampling."""

from itertools import islice

from gridhunt_kernels.games.minimax.analysis import Analysis, Work, spend
from gridhunt_kernels.games.minimax.engine import Sampler, model_of
from gridhunt_plans.minimax.messages import Advice, ChooseArgs
from gridhunt_plans.minimax.questions import Line
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_puzzles.game_rules import FIRST, Position, for_two

_SLICE = 20_000.0  # of each kind of thought; a step is short, so that a thinking time is kept
_TREE_NODES = 2_000_000
_MOST_OUTCOMES = 16  # of one cascade, to be compared


class Opponent:
    args_type, scope_type = ChooseArgs, None

    def __init__(self, task: Task[ChooseArgs, None]) -> None:
        self._problem = problem = task.problem
        self._memory, self._rules = task.memory, for_two(problem.rules)
        self._position = position = self._rules.position(problem.board, tuple(task.args.order))
        self._sampler = Sampler(problem, position, task.args.seed, _TREE_NODES)
        self._line = Line.opening(self._rules, position.order)
        self._exact = self._solve()

    def step(self, to_beat: int | None) -> bool:
        self._sampler.run(_SLICE)
        spend(self._exact, _SLICE)
        return not self._solved and bool(self._position.turns[1:])

    def outcome(self) -> Outcome:
        turn = self._line.order if self._solved else list(self._sampled_turn().order)
        value = self._line.value
        prospects = self._sampler.reward() if value is None else self._reward(value)
        return Outcome(data=Advice(turn=turn[len(self._position.order) :], prospects=prospects, value=value))

    def _reward(self, lead: int) -> float:
        return 0.5 if lead == 0 else float((lead > 0) == (self._position.mover == FIRST))

    @property
    def _solved(self) -> bool:
        """In a lost game every turn is as good as another, but the sampled one makes the win hardest to find."""
        most = self._rules.most_lead
        lost = most is not None and self._line.value == (-most if self._position.mover == FIRST else most)
        return len(self._line.order) > len(self._position.order) and not lost

    def _solve(self) -> Work:
        too_early = self._position.values.count(None) >= model_of(self._problem).only_sampled_from
        if too_early or self._rules.past_limit(self._position):
            return
        for used in Analysis(self._problem, self._memory).follow(self._line):
            if len(self._line.order) > len(self._position.order):
                return
            yield used

    def _sampled_turn(self) -> Position:
        board, turn = self._problem.board, self._sampler.ranking()[0]
        outcomes = list(islice(self._rules.outcomes(board, self._position, turn), _MOST_OUTCOMES))
        return outcomes[0] if len(outcomes) == 1 else max(outcomes, key=self._prospects)

    def _prospects(self, after: Position) -> float:
        if after.mover is None:
            return self._reward(after.lead)
        sampler = Sampler(self._problem, after, seed=0, most_nodes=0)
        sampler.run(_SLICE)
        return sampler.reward() if after.mover == self._position.mover else 1 - sampler.reward()

"""The exact solver for the games for two."""

from gridhunt_kernels.games.minimax.analysis import Analysis, spend
from gridhunt_plans.minimax.messages import LineArgs, Progress, QuestionArgs
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_puzzles.reading.positions import starting_at

_SECOND = 1e6
_FIRST_STEP, _LONGEST_STEP = 0.05 * _SECOND, 0.2 * _SECOND


class Minimax:
    args_type, scope_type = LineArgs | QuestionArgs, None

    def __init__(self, task: Task[LineArgs | QuestionArgs, None]) -> None:
        self._budget, self._running = task.args.effort * _SECOND, True
        self._step = _FIRST_STEP
        self._analysis, self._line = Analysis(starting_at(task.problem, task.args.position), task.memory), None
        match task.args:
            case LineArgs(line=line):
                self._line, self._work = line, self._analysis.follow(line)
            case QuestionArgs(order=order, aim=aim):
                self._work = self._analysis.answer(order, aim)

    def step(self, to_beat: int | None) -> bool:
        effort = min(self._step, self._budget)
        self._budget, self._step = self._budget - effort, min(2 * self._step, _LONGEST_STEP)
        self._running = spend(self._work, effort) and self._budget > 0
        return self._running

    def split(self, parts: int) -> Outcome | None:
        """Gives up the rest of its budget, so that the plan can hand the untried turns to the idle workers.

        They are not parts of this job, since one turn's answer may make the others needless.
        """
        self._budget = 0
        return None

    def outcome(self) -> Outcome:
        nodes = self._analysis.prover.nodes
        if self._running:
            return Outcome(nodes=nodes, rest=[Part()])
        return Outcome(nodes=nodes, data=Progress(question=self._analysis.question, line=self._line))

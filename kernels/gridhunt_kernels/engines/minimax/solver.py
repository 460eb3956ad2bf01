"""The solver for the games for two. Its arguments say which of three things it does.

- `{"line": Line, "effort"}` follows a line of best play, and reports the `line` and any `question` left open.
- `{"order", "aim", "effort"}` works on one question, and reports that `question`, answered or not.
- `{"choose": order, "seed"}` thinks about a turn for as long as it is stepped, and reports the best `turn` so far,
  the mover's `prospects` from 0 to 1, and the `value` if it is known.
"""

from dataclasses import asdict

from gridhunt_kernels.engines.minimax.analysis import Analysis, spend
from gridhunt_kernels.engines.minimax.opponent import Opponent
from gridhunt_plans.minimax.questions import Line
from gridhunt_plans.protocol import Outcome, Part, Solver, Task

_SECOND = 1e6
_STEP = 0.2 * _SECOND


class Minimax:
    def __init__(self, task: Task) -> None:
        self._job: Solver = Opponent(task) if "choose" in task.args else _ExactJob(task)

    def step(self, to_beat: int | None) -> bool:
        return self._job.step(to_beat)

    def outcome(self) -> Outcome:
        return self._job.outcome()


class _ExactJob:
    def __init__(self, task: Task) -> None:
        self._scope, self._budget = task.scope, task.args["effort"] * _SECOND
        self._analysis = analysis = Analysis(task.problem, task.memory)
        self._line = Line(**task.args["line"]) if "line" in task.args else None
        self._work = (
            analysis.follow(self._line) if self._line else analysis.answer(task.args["order"], task.args["aim"])
        )
        self._running = True

    def step(self, to_beat: int | None) -> bool:
        effort = min(_STEP, self._budget)
        self._budget -= effort
        self._running = spend(self._work, effort) and self._budget > 0
        return self._running

    def outcome(self) -> Outcome:
        nodes, question = self._analysis.prover.nodes, self._analysis.question
        if self._running:
            return Outcome(nodes=nodes, rest=[Part(self._scope)])
        data = {"question": question and asdict(question)}
        return Outcome(nodes=nodes, data=data | {"line": asdict(self._line)} if self._line else data)

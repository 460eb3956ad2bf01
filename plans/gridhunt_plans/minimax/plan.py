"""Runs a solve as jobs.

One job carries the line forward for as long as its budget lasts. If it runs out in the middle of a question, the
question's untried turns become openings with a job each, and so on down. Once the answer is known, the line goes on.
"""

from collections.abc import Iterator, Mapping
from itertools import count

from pydantic import BaseModel

from gridhunt_plans.minimax.openings import Opening, Openings
from gridhunt_plans.minimax.questions import Line, Progress, SolveArgs
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, Situation
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import text_or_none
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.game_rules import for_two

# The line's budget is short, because other workers wait for it.
LINE_EFFORT, OPENING_EFFORT = 0.4, 2.0
_LEFT_AFTER_ANSWER = 0.6  # the share of the remaining work that is guessed to outlast each split question


class _Memo(BaseModel):
    line: Line
    openings: list[Opening] = []
    counts: tuple[int, int] = (0, 0)  # of the goals asked for, and of the answers to questions that were split


class SolvePlan:
    def __init__(self, request: SearchRequest, solver: str) -> None:
        self._solver = solver
        self._request, self._rules, self._board = request, for_two(request.problem.rules), request.problem.board
        position = self._rules.position(self._board, request.opening)
        if position.begun is not None:
            raise InputError(f"the moves end in mid-turn: cell {self._board.label(position.begun)} is already filled")
        if position.mover is not None and (reason := self._rules.past_limit(position)):
            raise InputError(f"{request.problem} is too large to solve: {reason}")

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state = _Memo.model_validate(memo or {"line": Line.opening(self._rules, self._request.opening)})
        line, openings, (asked, answers) = state.line, Openings({o.goal: o for o in state.openings}), state.counts
        was_running = openings.running()
        for goal in (goal for goal in closed if goal in openings):
            progress = Progress.model_validate(closed[goal].data[0])
            line = progress.line or line
            if progress.question is None:
                openings.clear()
            elif answered := openings.report(goal, progress.question):
                line.learn(answered)
                answers += 1
        is_over = self._rules.position(self._board, tuple(line.order)).mover is None
        goals = [] if is_over else list(self._more_goals(line, openings, asked, situation.slots))
        drop = [goal for goal in was_running if goal not in closed and goal not in openings]
        state = _Memo(line=line, openings=list(openings.values()), counts=(asked + len(goals), answers))
        if is_over:
            return Decision(state, drop=drop, done=True, share=1.0, line=tuple(line.order))
        details = {"at_least": text_or_none(line.low), "at_most": text_or_none(line.high)}
        share = 1 - _LEFT_AFTER_ANSWER ** (answers + openings.share())
        return Decision(state, goals, drop, share=share, details=details)

    def _more_goals(self, line: Line, openings: Openings, asked: int, slots: int) -> Iterator[Goal]:
        names, start = (f"opening-{number}" for number in count(asked + 1)), self._rules.start_text
        if not openings:
            name = next(names)
            openings[name] = Opening(name, None, [])
            yield self._goal(name, SolveArgs(line=line, effort=LINE_EFFORT, position=start), line.order)
        while len(openings.running()) < max(slots, 1) and (parent := openings.next_to_split()) and parent.question:
            name = next(names)
            openings[name] = Opening(name, parent.goal, parent.question.untried.pop(0))
            order = line.order + [move for opening in openings.path_to(name) for move in opening.turn]
            args = SolveArgs(order=order, aim=parent.question.aim, effort=OPENING_EFFORT, position=start)
            yield self._goal(name, args, order)

    def _goal(self, name: str, args: SolveArgs, order: list[int]) -> Goal:
        label = self._board.moves_text(order[len(self._request.opening) :][:8]) or "start"
        return Goal(name, self._solver, args, [Part(label=label)])

"""Runs a solve as jobs.

One job carries the line forward for as long as its budget lasts. If it runs out in the middle of a question, the
question's untried turns become openings with a job each, and so on down. Once the answer is known, the line goes on.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from gridhunt_plans.minimax.openings import Opening, Openings, StoredOpening
from gridhunt_plans.minimax.questions import Line, LineArgs, Progress, QuestionArgs
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, Situation
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import text_or_none
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.game_rules import Position, for_two

# The line's budget is short, because other workers wait for it.
LINE_EFFORT, OPENING_EFFORT = 0.4, 2.0
_LEFT_AFTER_ANSWER = 0.6  # the share of the remaining work that is guessed to outlast each split question


class _Memo(BaseModel):
    line: Line
    openings: list[StoredOpening]
    counts: tuple[int, int]


@dataclass
class _State:
    line: Line
    openings: Openings
    goals: int = 0  # asked for so far
    answers: int = 0  # to questions that were split

    def memo(self) -> _Memo:
        return _Memo(line=self.line, openings=self.openings.stored(), counts=(self.goals, self.answers))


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
        state = self._restore(memo)
        was_running = state.openings.running()
        for goal, result in closed.items():
            if goal in state.openings.tree:
                self._take_in(state, goal, Progress.model_validate(result.data[0]))
        position = self._position(state.line)
        goals = [] if position.mover is None else self._more_goals(state, situation.slots)
        drop = [goal for goal in was_running if goal not in closed and goal not in state.openings.tree]
        if position.mover is None:
            return Decision(state.memo(), drop=drop, done=True, share=1.0, line=position.order)
        share = 1 - _LEFT_AFTER_ANSWER ** (state.answers + state.openings.share())
        details = {"at_least": text_or_none(state.line.low), "at_most": text_or_none(state.line.high)}
        return Decision(state.memo(), goals, drop, share=share, details=details)

    def _restore(self, memo: Json) -> _State:
        if memo is None:
            return _State(Line.opening(self._rules, self._request.opening), Openings())
        stored = _Memo.model_validate(memo)
        return _State(stored.line, Openings.restored(stored.openings), *stored.counts)

    def _position(self, line: Line) -> Position:
        return self._rules.position(self._board, tuple(line.order))

    def _take_in(self, state: _State, goal: str, progress: Progress) -> None:
        state.line = progress.line or state.line
        if progress.question is None:
            state.openings = Openings()
        elif answered := state.openings.report(goal, progress.question):
            state.line.learn(answered)
            state.answers += 1

    def _more_goals(self, state: _State, slots: int) -> list[Goal]:
        openings = state.openings
        if not openings.tree:
            return [
                self._goal(
                    state,
                    Opening(None, []),
                    LineArgs(line=state.line, effort=LINE_EFFORT, position=self._rules.start_text),
                    state.line.order,
                )
            ]
        goals = []
        while len(openings.running()) < max(slots, 1) and (parent := openings.next_to_split()):
            question = openings.question(parent)
            turn = question.untried.pop(0)
            order = state.line.order + openings.moves_to(parent) + turn
            args = QuestionArgs(order=order, aim=question.aim, effort=OPENING_EFFORT, position=self._rules.start_text)
            goals.append(self._goal(state, Opening(parent, turn), args, order))
        return goals

    def _goal(self, state: _State, opening: Opening, args: BaseModel, order: list[int]) -> Goal:
        state.goals += 1
        name = f"opening-{state.goals}"
        state.openings.tree[name] = opening
        label = self._board.moves_text(order[len(self._request.opening) :][:8]) or "start"
        return Goal(name, self._solver, args, [Part(label=label)])

"""The top of a question's game tree, where the openings were too large for one job each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gridhunt_plans.minimax.questions import Moves, Question


class Opening(NamedTuple):
    goal: str
    parent: str | None
    turn: Moves  # from the parent
    question: Question | None = None  # None while a job has it


class Openings:
    """Openings by their goals' ids, parents before children. An opening leaves the tree when it is answered."""

    def __init__(self, openings: Iterable[Opening]) -> None:
        self.tree = {opening.goal: opening for opening in openings}

    def running(self) -> list[str]:
        return [goal for goal, opening in self.tree.items() if opening.question is None]

    def report(self, goal: str, question: Question) -> Question | None:
        """Takes in how far a job got, and carries answers up the tree. Returns the root's question once answered."""
        self.tree[goal] = self.tree[goal]._replace(question=question)
        while question.succeeded or not (question.untried or self._children()[goal]):
            opening = self.tree[goal]
            for gone in (*self._deepest_first(goal), goal):
                del self.tree[gone]
            if opening.parent is None:
                return question
            assert question.bound is not None
            goal, bound = opening.parent, question.bound
            question = self.question(goal)
            question.learn(opening.turn, bound)
        return None

    def question(self, goal: str) -> Question:
        question = self.tree[goal].question
        assert question is not None, "only an opening that came back from its job has children"
        return question

    def moves_to(self, goal: str | None) -> Moves:
        """From the root."""
        moves: Moves = []
        while goal is not None:
            moves, goal = self.tree[goal].turn + moves, self.tree[goal].parent
        return moves

    def next_to_split(self) -> str | None:
        """The opening whose next untried turn is most likely to be needed.

        A first turn usually succeeds, and if it does not, usually none does. So its siblings wait for it, unless
        there is no other work.
        """
        children = self._children()
        ready = [goal for goal in self._deepest_first() if (q := self.tree[goal].question) and q.untried]
        needed = (goal for goal in ready if self.question(goal).tried or not children[goal])
        return next(needed, ready[0] if ready else None)

    def share(self) -> float:
        """A guess at how much of the root's question is answered: as if every turn had to be tried."""
        children = self._children()
        done: dict[str | None, float] = defaultdict(float)
        for goal in self._deepest_first():
            if question := self.tree[goal].question:
                turns = question.tried + len(children[goal]) + len(question.untried)
                done[self.tree[goal].parent] += (question.tried + done[goal]) / turns
        return done[None]

    def _children(self) -> dict[str | None, list[str]]:
        children = defaultdict(list)
        for goal, opening in self.tree.items():
            children[opening.parent].append(goal)
        return children

    def _deepest_first(self, top: str | None = None) -> Iterator[str]:
        """Below `top`: children before their parent, and earlier siblings before later."""
        children = self._children()
        pending, found = children[top], []
        while pending:
            found.append(pending.pop())
            pending += children[found[-1]]
        return reversed(found)

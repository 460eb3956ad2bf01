"""The top of a question's game tree, where the openings were too large for one job each."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from gridhunt_plans.minimax.questions import Moves, Question


class Opening(NamedTuple):
    goal: str
    parent: str | None
    turn: Moves  # from the parent
    question: Question | None = None  # None while a job has it


class Openings(dict[str, Opening]):
    """By their goals' ids, parents before children. An opening leaves the tree when it is answered."""

    def running(self) -> list[str]:
        return [goal for goal, opening in self.items() if opening.question is None]

    def report(self, goal: str, question: Question) -> Question | None:
        """Takes in how far a job got, and carries answers up the tree. Returns the root's question once answered."""
        self[goal] = self[goal]._replace(question=question)
        while question.succeeded or not (question.untried or self._children()[goal]):
            answered, bound = self.pop(goal), question.bound
            for opening in list(self.values()):
                if opening.parent and opening.parent not in self:
                    del self[opening.goal]
            if answered.parent is None:
                return question
            goal, above = answered.parent, self[answered.parent].question
            assert above and bound is not None, "only an opening that came back from its job has children"
            question = above
            question.learn(answered.turn, bound)
        return None

    def path_to(self, goal: str | None) -> list[Opening]:
        return [*self.path_to(self[goal].parent), self[goal]] if goal else []

    def next_to_split(self) -> Opening | None:
        """The opening whose next untried turn is most likely to be needed: the first that one search would finish.

        A first turn usually succeeds, and if it does not, usually none does. So its siblings wait for it, unless
        there is no other work.
        """
        children, ages = self._children(), {goal: age for age, goal in enumerate(self)}
        waits = {goal: not q.tried and children[goal] > 0 for goal, _, _, q in self.values() if q and q.untried}
        ranks = [(waits[goal], [*(ages[step.goal] for step in self.path_to(goal)), math.inf], goal) for goal in waits]
        return self[min(ranks)[-1]] if ranks else None

    def share(self) -> float:
        """A guess at how much of the root's question is answered: as if every turn had to be tried."""
        children, done = self._children(), defaultdict[str | None, float](float)
        for goal, parent, _, question in reversed(self.values()):
            if question:
                turns = question.tried + children[goal] + len(question.untried)
                done[parent] += (question.tried + done[goal]) / turns
        return done[None]

    def _children(self) -> Counter[str | None]:
        return Counter(opening.parent for opening in self.values())

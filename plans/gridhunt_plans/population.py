"""The good and unlike games that a record search holds, and hands to its jobs to improve and combine."""

import random
from itertools import pairwise

from pydantic import BaseModel

from gridhunt_plans.symmetry import FLAT_SYMMETRIES, kept_symmetries
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.moves import cell_of, mapped
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.scores import Score

MAX_MEMBERS = 24
MAX_MOVES = 12_288  # in all the members' games, which bounds the memo
ALIKE = 0.8  # two games are, if they share this much of their steps from cell to cell


class Member(BaseModel):
    job: int  # that found it
    order: Order
    score: Score
    independent: bool  # it descends from one start alone
    tries: int = 0  # the jobs that have started from it


class Population(BaseModel):
    members: list[Member] = []  # best first
    at_best: int = 0  # how many independent starts have reached the first member's score

    def find(self, job: int) -> Member | None:
        return next((member for member in self.members if member.job == job), None)

    def draw(self, rng: random.Random) -> Member:
        """One to start from. The better are likelier, and those that have often failed to improve less likely."""
        chances = [1 / ((2 + rank) * (1 + member.tries)) for rank, member in enumerate(self.members)]
        (member,) = rng.choices(self.members, chances)
        member.tries += 1
        return member

    def offer(self, game: Game, job: int, parent: Member | None = None, *, independent: bool = True) -> None:
        """A game takes the place of the member that it improves, and of any worse one that is like it."""
        problem = game.problem
        if parent and not problem.better(game.score, parent.score):
            return
        if self.members and _same(game.score, self.members[0]):
            self.at_best += independent and parent is not self.members[0]
        elif not self.members or problem.better(game.score, self.members[0].score):
            self.at_best = 1
        if parent:
            self.members.remove(parent)
        room = min(MAX_MEMBERS, MAX_MOVES // problem.board.size)
        ahead = sum(not problem.better(game.score, member.score) for member in self.members)
        if ahead >= room:
            return
        images = [_steps(problem, game.order, image) for image in kept_symmetries(problem)[:FLAT_SYMMETRIES]]

        def is_like(member: Member) -> bool:
            steps = _steps(problem, member.order)
            return _same(game.score, member) or any(len(steps & image) > ALIKE * len(steps) for image in images)

        if not any(map(is_like, self.members[:ahead])):
            new = Member(job=job, order=game.order, score=game.score, independent=independent)
            behind = [member for member in self.members[ahead:] if not is_like(member)]
            self.members = [*self.members[:ahead], new, *behind][:room]


def _same(score: int, member: Member) -> bool:
    """To nine digits, since one job may have polished the last digits of a game and another not."""
    return abs(score - member.score) * 10**9 <= abs(score)


def _steps(problem: Problem, order: Order, image: Order | None = None) -> set[int]:
    """Each pair of cells that are played one after the other, whichever is first."""
    cells, size = [cell_of(move) for move in (mapped(order, image) if image else order)], problem.board.size
    return {a * size + b if a < b else b * size + a for a, b in pairwise(cells)}

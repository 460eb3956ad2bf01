"""The best game of one search, whether its jobs found it or the store came to hold it."""

from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.scheduler.endings import keep_game
from gridhunt_coordinator.schemas.views import Credit, now
from gridhunt_coordinator.store import Db, charts
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.request import Named, naming
from gridhunt_puzzles.digits import text_or_none, to_text
from gridhunt_puzzles.referee import Game


class BestGame:
    def __init__(self, db: Db, row: SearchRow) -> None:
        self._db, self._row, self._problem = db, row, row.request.problem
        self.game = row.best_game

    @property
    def to_beat(self) -> int | None:
        return self.game.score if self.game and self._row.request.policy.uses_best_game else None

    def consider(self, game: Game, job: int | None = None, seed: int | None = None) -> None:
        if not self._is_beaten_by(game):
            return
        self.adopt(game, credit := self.credit(job, seed))
        row, bounds = self._row, KnownBounds(self._db)
        known, row.equalled = bounds.games.best_score(self._problem), None
        if game.score == known:
            row.equalled = "optimum" if known == bounds.bound(self._problem) else "record"
        elif not row.beat_record and self._problem.better(game.score, known):
            row.beat_record, row.previous_record = True, text_or_none(known)
            if row.campaign and (board := Named(**naming(self._problem))) not in row.improved:
                row.improved = [*row.improved, board]
        keep_game(self._db, game, credit)
        self.note_change()

    def _is_beaten_by(self, game: Game) -> bool:
        return self._problem.better(game.score, self.game.score if self.game else None)

    def credit(self, job: int | None = None, seed: int | None = None) -> Credit:
        return Credit(found_at=now(), origin=self._row.command, search=self._row.id, job=job, seed=seed)

    def adopt(self, game: Game, credit: Credit) -> None:
        row = self._row
        self.game, row.best, row.credit, row.seconds_to_best = game, list(game.order), credit, row.seconds

    def take_up_known(self) -> None:
        """Takes up a better game or a bound that was stored meanwhile. A game that beats its own bound restarts it."""
        row, request, bounds = self._row, self._row.request, KnownBounds(self._db)
        if row.state != "running":
            return
        self._check_own_bound()
        if request.cold or not request.policy.uses_best_game or not self._problem.rules.has_records:
            return
        if request.warm_start:
            row.known_bound = bounds.bound(self._problem)
        known = bounds.games.best(self._problem)
        if known is None or (request.kind == "search" and request.start is not None):
            return
        game, credit = known
        allowed = request.warm_start or (credit.found_at or "") >= row.created_at
        if allowed and self._is_beaten_by(game) and game.order[: len(request.opening)] == request.opening:
            self.adopt(game, credit)
            self.note_change()

    def _check_own_bound(self) -> None:
        row = self._row
        bound = row.bound if row.request.policy.stores_proof else None
        if bound is not None and (reason := KnownBounds(self._db).refutation(self._problem, bound)):
            row.bound, row.restart_because = None, f"it had reached the bound {to_text(bound)}, but {reason}"

    def note_change(self) -> None:
        """Of the game or the bound."""
        self._check_own_bound()
        charts.add_moment(self._db, self._row.id, self._row.seconds, self.to_beat, self._row.bound)

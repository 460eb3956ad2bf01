"""The store on this machine. Queries read it directly, and commands go to whoever owns it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from pydantic import ValidationError

from gridhunt_coordinator.results.catalogue import Catalogue
from gridhunt_coordinator.results.health import health
from gridhunt_coordinator.results.search_views import search_detail, search_view
from gridhunt_coordinator.results.words import in_units
from gridhunt_coordinator.schemas.views import Credit, Health, Live, Search, SearchDetail, Submission, Worker, now
from gridhunt_coordinator.store import mailbox, searches, upkeep
from gridhunt_coordinator.store.connection import reading, writing
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.progress import Progress, read_progress
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.options import seconds
from gridhunt_plans.protocol import Json
from gridhunt_plans.request import SearchRequest, naming
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Game, Problem

if TYPE_CHECKING:
    from gridhunt_coordinator.scheduler.thread import SchedulerThread

P = ParamSpec("P")
R = TypeVar("R")

_LIVE_SECONDS = 15  # after which a scheduler that has said nothing is taken for dead
_WAITING = "waiting for "


def _query(method: Callable[Concatenate[Catalogue, P], R]) -> Callable[Concatenate["LocalClient", P], R]:
    def query(client: "LocalClient", /, *arguments: P.args, **named: P.kwargs) -> R:
        with client.catalogue() as catalogue:
            return method(catalogue, *arguments, **named)

    return wraps(method)(query)


class LocalClient:
    """Safe to share between threads. `http.py` gives its operations their addresses."""

    poll_seconds = 0.05

    def __init__(self, home: Home) -> None:
        self.home = home
        self._holder: str | None = None
        self._scheduler: SchedulerThread | None = None

    @contextmanager
    def catalogue(self) -> Iterator[Catalogue]:
        with reading(self.home) as db:
            yield Catalogue(db)

    records = _query(Catalogue.records)
    record = _query(Catalogue.record)
    history = _query(Catalogue.history)
    changes = _query(Catalogue.changes)
    manifest = _query(Catalogue.manifest)
    faults = _query(Catalogue.faults)

    def named(self, puzzle: str, board: str, neighbours: str | None = None) -> Problem:
        """A shape or a graph may go by its digest."""
        with self.catalogue() as catalogue:
            return catalogue.games.named(puzzle, board, neighbours)

    def submit(self, game: Game, credit: Credit) -> Submission:
        command = mailbox.Submit.model_validate({**naming(game.problem), "order": game.moves, "credit": credit})
        return Submission.model_validate(self._ask(command))

    def launch(self, request: SearchRequest, key: str | None = None) -> Search:
        """Starts a search, or resumes the unfinished proof that the same request started.

        Sent again with the same key, it gives the search that it started before.
        """
        command = mailbox.Launch(id=mailbox.new_search_id(key), request=request, holder=self._holder)
        return self._launch(command, [request])[0]

    def launch_campaign(self, campaign: Campaign, key: str | None = None) -> list[Search]:
        """Starts a search of the open boards, or one for each board of a batch. An unfinished batch goes on."""
        campaign.check()
        command = mailbox.LaunchCampaign(id=mailbox.new_search_id(key), campaign=campaign, holder=self._holder)
        return self._launch(command, list(map(campaign.request_for, campaign.problems)))

    def _launch(self, command: mailbox.Launch | mailbox.LaunchCampaign, requests: list[SearchRequest]) -> list[Search]:
        """A search that was there before gets a notice of what became of it."""
        with reading(self.home) as db:
            twins = filter(None, (searches.unfinished_equal(db, request) for request in requests))
            was_running, began = {twin.id: self._as_it_is(twin).state == "running" for twin in twins}, now()
        answer = self._ask(command)
        launched = [self.search(str(id)) for id in (answer if isinstance(answer, list) else [answer])]
        for search in launched:
            if search.batch and search.created_at < began and len(launched) > 1:
                search.notice = "going on where this command stopped"
            elif search.id in was_running:
                how = "was already running, and keeps its own" if was_running[search.id] else "resumes with the new"
                time = search.time_limit and "a time limit of {:.3g} {}".format(*in_units(search.time_limit))
                settings = f"{time or 'no time limit'} and priority {search.priority}"
                search.notice = f"search {search.id} {how} settings: {settings}"
        return launched

    def steer(self, id: str, action: mailbox.Action, time: str | None = None) -> Search:
        """Pauses, resumes or cancels a search. `time`, such as 1h or forever, is for how long a resumed one runs."""
        if time is not None and action != "resume":
            raise InputError(f"a time can be given to resume, not to {action}")
        self.search(id)
        self._ask(mailbox.Steer(id=id, action=action, holder=self._holder, sets_time=bool(time), time=seconds(time)))
        return self.search(id)

    def search(self, id: str) -> Search:
        """How a search stands."""
        if self._scheduler:
            self._scheduler.check()
        with reading(self.home) as db:
            return search_view(self._as_it_is(searches.get(db, id)))

    def search_detail(self, id: str) -> SearchDetail:
        """A search with its score and bound over time, its jobs by region, and the jobs that have failed."""
        with reading(self.home) as db:
            return search_detail(db, self._as_it_is(searches.get(db, id)))

    def searches(self, limit: int = 50, offset: int = 0) -> list[Search]:
        """Running and paused searches first, then the newest."""
        with reading(self.home) as db:
            return [search_view(self._as_it_is(row)) for row in searches.page(db, limit, offset)]

    def progress(self, id: str) -> Progress:
        """An unfinished proof with all its jobs, to be carried on in another store."""
        with reading(self.home) as db:
            return read_progress(db, id)

    def import_progress(self, progress: Progress, trust: bool = False) -> Search:
        """Takes in another store's unfinished proof, paused. Its finished jobs run again, unless they are trusted."""
        return self.search(str(self._ask(mailbox.ImportProgress(progress=progress, trust=trust))))

    def count_searches(self) -> int:
        with reading(self.home) as db:
            return searches.count(db)

    def live(self) -> Live | None:
        """None if no scheduler is running."""
        try:
            live = Live.model_validate_json(self.home.live.read_bytes())
        except (OSError, ValidationError):
            return None
        return live if time.time() - live.at < _LIVE_SECONDS else None

    def workers(self) -> list[Worker]:
        """The worker processes that the scheduler knows of."""
        return live.workers if (live := self.live()) else []

    def health(self) -> Health:
        """The cluster's state in a word, and what to do about it."""
        return health(self.live(), self.searches())

    def backup(self) -> bytes:
        """A copy of the store's file, which `gridhunt restore` takes."""
        with TemporaryDirectory(dir=self.home.folder) as folder:
            upkeep.back_up(self.home, copy := Path(folder, "backup.sqlite"))
            return copy.read_bytes()

    def would_run(self, search: str) -> bool:
        """Whether another process would run this search if it were resumed: its own command, or `gridhunt serve`."""
        with reading(self.home) as db:
            holder = searches.get(db, search).holder
        if holder and self.home.is_held(holder):
            return True
        if not ((live := self.live()) and live.serving):
            return False
        with self.home.owning() as free:
            return not free

    @contextmanager
    def attending(self, workers: int | None) -> Iterator[None]:
        """Searches launched or resumed inside this block are sure of a scheduler while it lasts."""
        from gridhunt_coordinator.scheduler.thread import SchedulerThread
        from gridhunt_coordinator.transports.local import LocalTransport
        from gridhunt_worker.resources import default_workers

        count = default_workers() if workers is None else workers
        scheduler = SchedulerThread(self.home, lambda: LocalTransport(count), serving=False)
        self.home.prepare()
        with self.home.holder() as self._holder, scheduler as self._scheduler:
            try:
                yield
            finally:
                self._holder = self._scheduler = None

    def _as_it_is(self, row: SearchRow) -> SearchRow:
        """A search whose command was killed is paused, though no scheduler may have noted that yet."""
        if row.state == "running" and row.holder and row.holder != self._holder and not self.home.is_held(row.holder):
            row.state = "paused"
        elif row.state == "running":
            live = self.live()
            if row.holder is None and not (live and live.serving):
                row.waiting_for, row.jobs_running = "gridhunt serve", 0
            elif live and (live.trouble or "").startswith(_WAITING):  # for the store itself, so the row cannot say so
                row.waiting_for = (live.trouble or "").removeprefix(_WAITING)
        return row

    def _ask(self, command: mailbox.Command) -> Json:
        return mailbox.ask(self.home, command, self._answer_if_unowned)

    def _answer_if_unowned(self) -> None:
        if self._scheduler:
            return self._scheduler.check()
        from gridhunt_coordinator.scheduler.commands import answer_commands

        with self.home.owning() as owned:
            if owned:
                with writing(self.home) as db:
                    answer_commands(self.home, db, mailbox.waiting(self.home))

"""Carries out commands on the store. It needs the store's lock, and no scheduler."""

import sqlite3
from pathlib import Path

from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.scheduler import open_search
from gridhunt_coordinator.scheduler.importing import import_progress
from gridhunt_coordinator.scheduler.storing import keep_game, stop_search
from gridhunt_coordinator.schemas.requests import Command, ImportProgress, Launch, Steer, Submit
from gridhunt_coordinator.schemas.views import Submission, now, submitted_by
from gridhunt_coordinator.store import faults, jobs, mailbox, records, searches
from gridhunt_coordinator.store.connection import Db, naming_damage
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Json
from gridhunt_puzzles.digits import text_or_none, to_text
from gridhunt_puzzles.errors import GridhuntError, InputError
from gridhunt_worker.logs import log


def answer_commands(home: Home, db: Db, files: list[Path]) -> None:
    """Each command is committed before it is answered."""
    db.commit()
    answer: mailbox.Answer
    for file in files:
        try:
            command = mailbox.read_command(file)
            with naming_damage(home, db):
                answer = _carry_out(home, db, command)
            db.commit()
        except GridhuntError as error:
            db.rollback()
            answer = error
        except sqlite3.OperationalError:
            raise
        except Exception as error:  # one command's bug must not stop the searches
            db.rollback()
            log.exception("command failed")
            answer = GridhuntError(f"the command failed: {error!r:.300}")
        mailbox.answer(home, file, answer)


def abandoned(home: Home, row: SearchRow) -> bool:
    """Whether the command that ran this search in the foreground has died."""
    return row.state == "running" and row.holder is not None and not home.is_held(row.holder)


def _carry_out(home: Home, db: Db, command: Command) -> Json:
    match command:
        case Launch():
            return _launch(home, db, command)
        case Steer():
            _steer(home, db, command)
            return None
        case Submit():
            return _submit(db, command)
        case ImportProgress():
            return import_progress(db, command)


def _launch(home: Home, db: Db, command: Launch) -> str:
    request = command.request
    if searches.find(db, command.id):
        return command.id
    if request.open:
        request = open_search.first_request(db, request)
    plan_for(request)
    if twin := searches.unfinished_equal(db, request):
        if twin.state != "running" or abandoned(home, twin):
            twin.request = request.model_copy(update={"seed": twin.request.seed})
            twin.deadline = request.time and twin.seconds + request.time
            _resume(home, db, twin, command.holder)
        return twin.id
    row = SearchRow(
        id=command.id,
        request=request.model_copy(update={"manifest": None}),
        created_at=now(),
        holder=command.holder,
        deadline=request.time,
    )
    _start_from_known(db, row)
    searches.add(db, row, request.manifest)
    searches.save(db, row)
    log.info("search launched", search=row.id, command=request.command)
    return row.id


def _start_from_known(db: Db, row: SearchRow) -> None:
    """The user's game, or what is known already. That may be the answer."""
    request, bounds = row.request, KnownBounds(db)
    problem, game = request.problem, request.start_game
    if game:
        row.best, row.credit = list(game.order), submitted_by(None)
        keep_game(db, game, row.credit)
    if not request.is_warm:
        return
    known = bounds.games.best(problem)
    if known and not game and known[0].order[: len(request.prefix)] == request.opening:
        game, row.credit = known
        row.best = list(game.order)
    row.known_bound = to_text(game.score) if game and request.kind == "solve" else text_or_none(bounds.bound(problem))
    if row.meets_known_bound(game):
        row.state, row.reason, row.resumable = "done", "already known" if request.identity else "optimal", False
        row.share = 1.0


def take_next_board(db: Db, row: SearchRow) -> None:
    if fresh := open_search.next_turn(db, row):
        _start_from_known(db, fresh)
    searches.save(db, fresh or row)


def _steer(home: Home, db: Db, command: Steer) -> None:
    row = searches.get(db, command.id)
    if (command.action, row.state) in (("pause", "paused"), ("cancel", "cancelled")):
        return
    if not row.resumable or (command.action == "pause" and row.state != "running"):
        raise InputError(f"cannot {command.action} search {row.id}: its state is {row.state}")
    if command.action == "resume":
        _resume(home, db, row, command.holder)
    else:
        stop_search(db, row, "paused" if command.action == "pause" else "cancelled")


def _resume(home: Home, db: Db, row: SearchRow, holder: str | None) -> None:
    if row.holder is None or not home.is_held(row.holder):
        row.holder = holder
    if row.is_out_of_time:
        row.deadline = None
    jobs.retry_failed(db, row.id)
    row.state, row.reason, row.jobs_failed = "running", None, 0
    searches.save(db, row)
    log.info("search resumed", search=row.id)


def _submit(db: Db, command: Submit) -> Json:
    problem, bounds, credit = command.problem, KnownBounds(db), command.credit
    if problem.rules.players == 2:
        raise InputError(f"{problem.rules.name} is a game for two, and has a value rather than records: use solve")
    game = problem.replay(problem.board.order_of(command.order))
    before = bounds.games.best(problem)
    previous = before[0].score if before else None
    last_fault = faults.last(db)
    keep_game(db, game, credit)
    fields = result_fields(problem, game, bounds.bound(problem))
    fields["warnings"] = [fault.text for fault in faults.since(db, last_fault)]
    improved = problem.better(game.score, previous)
    added = bool(credit.finder and records.add_finder(db, game, credit.finder))
    return Submission(
        **fields, credit=credit, finder_added=added, improved=improved, previous=text_or_none(previous)
    ).model_dump()

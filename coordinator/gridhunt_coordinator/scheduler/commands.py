"""Carries out commands on the store. It needs the store's lock, and no scheduler."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.scheduler import campaigns
from gridhunt_coordinator.scheduler.endings import keep_game, stop_search
from gridhunt_coordinator.scheduler.launches import import_progress, launch, resume
from gridhunt_coordinator.schemas.views import About, Submission, about
from gridhunt_coordinator.store import Db, faults, mailbox, records, searches
from gridhunt_coordinator.store.connection import begin, naming_damage
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.protocol import Json
from gridhunt_puzzles.digits import text_or_none
from gridhunt_puzzles.errors import GridhuntError, InputError
from gridhunt_worker.logs import log


def answer_commands(home: Home, db: Db, files: list[Path], lock: Callable[[Db], None] = begin) -> None:
    """Each command is committed before it is answered."""
    db.commit()
    answer: mailbox.Answer
    for file in files:
        lock(db)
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


def _carry_out(home: Home, db: Db, command: mailbox.Command) -> Json:
    match command:
        case mailbox.Launch() | mailbox.ImportProgress() if searches.find(db, command.id):  # it was carried out before
            return command.id
        case mailbox.Launch():
            return launch(home, db, command.id, command.request, command.holder).id
        case mailbox.LaunchCampaign():
            return [row.id for row in campaigns.begin(home, db, command)]
        case mailbox.Steer():
            _steer(home, db, command)
            return None
        case mailbox.Submit():
            return _submit(db, command)
        case mailbox.ImportProgress():
            return import_progress(db, command)


def _steer(home: Home, db: Db, command: mailbox.Steer) -> None:
    row = searches.get(db, command.id)
    if (command.action, row.state) in (("pause", "paused"), ("cancel", "cancelled")):
        return
    if not row.resumable or (command.action == "pause" and row.state != "running"):
        raise InputError(f"cannot {command.action} search {row.id}: its state is {row.state}")
    if command.sets_time:
        row.limit_time(command.time)
    if command.action == "resume":
        resume(home, db, row, command.holder)
    else:
        stop_search(db, row, "paused" if command.action == "pause" else "cancelled")


def _submit(db: Db, command: mailbox.Submit) -> Json:
    problem, bounds, credit = command.problem, KnownBounds(db), command.credit
    if not problem.rules.has_records:
        raise InputError(f"{problem.rules.name} is a game for two, and has a value rather than records: use solve")
    game = problem.replay(problem.board.order_of(command.order))
    previous, last_fault = bounds.games.best_score(problem), faults.last(db)
    stored = keep_game(db, game, credit)
    fields = result_fields(problem, game, bounds.bound(problem))
    fields["stored"] = [About(**about(each)) for each in stored]
    fields["warnings"] = [fault.text for fault in faults.read(db, after=last_fault)]
    improved = problem.better(game.score, previous)
    added = bool(credit.finder and not stored and records.add_finder(db, game, credit.finder))
    return Submission(
        **fields, credit=credit, finder_added=added, improved=improved, previous=text_or_none(previous)
    ).model_dump()

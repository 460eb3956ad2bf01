"""`search --open`: one search that takes the unproved boards in turn, for as long as it runs.

Each board is charged for the time that it gets, and the one that has been charged least goes next. A turn that sets a
record costs a quarter, so a board that keeps improving gets four times the time of one that does not.
"""

import secrets

from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.schemas.requests import new_search_id
from gridhunt_coordinator.store import Db, records, regions, searches
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.request import OpenBoards, SearchRequest, naming
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem, rules_of

_COST_OF_A_RECORD = 0.25  # of the turn that set it


def first_request(db: Db, request: SearchRequest) -> SearchRequest:
    """The request with the first of its boards in place of the one that it names."""
    assert request.open
    if not (problems := _unproved(db, request.open)):
        raise InputError("every board that it would search is proved already")
    return _for_board(request, min(problems, key=lambda problem: problem.board.size))


def has_ended_a_turn(row: SearchRow) -> bool:
    return row.request.open is not None and row.state == "done" and not row.is_out_of_time


def next_turn(db: Db, row: SearchRow) -> SearchRow | None:
    """The search as it starts on the next board, if any. A turn that set a record is kept as a search of its own."""
    assert row.request.open
    problem, problems = row.request.problem, _unproved(db, row.request.open)
    if not problems:
        row.reason = "optimal"
        return None
    least = min((row.charged[key] for key in map(records.key, problems) if key in row.charged), default=0.0)
    charged = {key: row.charged.get(key, least) for key in map(records.key, problems)}
    if records.key(problem) in charged:
        charged[records.key(problem)] += row.request.open.turn * (_COST_OF_A_RECORD if row.beat_record else 1)
    if row.beat_record:
        _keep_turn(db, row)
        charged.update({records.key(each): least for each in problems if _gains_from(each, problem)})
    chosen = min(problems, key=lambda each: (charged[records.key(each)], each.board.size))
    kept = {field: getattr(row, field) for field in ("id", "created_at", "holder", "deadline", "seconds", "warnings")}
    fresh = SearchRow(request=_for_board(row.request, chosen), rules_version=chosen.rules.version, **kept)
    fresh.charged, fresh.turn_began, fresh.records_set = charged, row.seconds, row.records_set + row.beat_record
    searches.clear_timeline(db, row.id)
    regions.clear(db, row.id)
    return fresh


def _keep_turn(db: Db, row: SearchRow) -> None:
    assert row.request.open
    request = row.request.model_copy(update={"open": None, "time": row.request.open.turn})
    times = {"seconds": row.seconds - row.turn_began, "seconds_to_best": row.seconds_to_best - row.turn_began}
    fields = {"id": new_search_id(), "request": request, "deadline": request.time, "charged": {}, "records_set": 0}
    searches.add(db, row.model_copy(update={**fields, **times}), None)


def _gains_from(other: Problem, improved: Problem) -> bool:
    """Whether a warm search of `other` would start from the new record: another form of it, or a board a size away."""
    if other.board == improved.board:
        families = ({rules.name, rules.bounded_by} - {None} for rules in (other.rules, improved.rules))
        return other != improved and bool(set.intersection(*families))
    ours, theirs = improved.board, other.board
    alike = (other.rules, theirs.kind, theirs.neighbours) == (improved.rules, ours.kind, ours.neighbours)
    return alike and max(abs(theirs.rows - ours.rows), abs(theirs.columns - ours.columns)) <= 2


def _unproved(db: Db, wanted: OpenBoards) -> list[Problem]:
    bounds = KnownBounds(db)
    if wanted.puzzle and rules_of(wanted.puzzle).players == 2:
        raise InputError(f"{wanted.puzzle} is a game for two: use solve or play")
    if wanted.puzzle and wanted.boards:
        problems = [Problem.parse(wanted.puzzle, board, wanted.neighbours) for board in wanted.boards]
    else:
        problems = [
            each for each in bounds.games.problems(wanted.puzzle) if wanted.neighbours in (None, each.board.neighbours)
        ]
    return [problem for problem in problems if problem.rules.players == 1 and not bounds.is_proved(problem)]


def _for_board(request: SearchRequest, problem: Problem) -> SearchRequest:
    return request.model_copy(update={**naming(problem), "seed": secrets.randbelow(10**9)})

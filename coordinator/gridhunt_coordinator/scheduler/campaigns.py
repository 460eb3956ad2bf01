"""Which of many boards is searched when.

A batch is a search for each board. An open campaign is one search that takes the unproved boards in turn: each board is
charged for the time that it gets, and the one that has been charged least goes next.
"""

import hashlib
import secrets
from collections.abc import Iterator

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.scheduler.launches import abandoned, launch, resume, start_from_known
from gridhunt_coordinator.store import Db, charts, records, searches
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.mailbox import LaunchCampaign, new_search_id
from gridhunt_coordinator.store.searches import ACTIVE, SearchRow
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.registry import family_as
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem, rules_of

_COST_OF_A_RECORD = 0.25  # of the turn that set it, so a board that keeps improving gets four times the time
_USUAL_TURN = 60
_FEWEST_TURNS = 5  # within a time limit, unless the user chose the turn
_CARRIED = ("id", "created_at", "holder", "deadline", "seconds", "warnings", "campaign", "improved")  # between turns


def begin(home: Home, db: Db, command: LaunchCampaign) -> list[SearchRow]:
    campaign = command.campaign
    campaign.check()
    if not campaign.open:
        return _begin_batch(home, db, command)
    if not (problems := _boards(db, campaign)):
        raise InputError("every board that it would search is proved already")
    request = campaign.request_for(min(problems, key=lambda problem: problem.board.size))
    row = searches.find(db, command.id) or launch(home, db, command.id, request, command.holder)
    turn = campaign.turn or min(_USUAL_TURN, request.time / _FEWEST_TURNS if request.time else _USUAL_TURN)
    row.campaign = campaign.model_copy(update={"turn": turn})
    searches.save(db, row)
    return [row]


def _begin_batch(home: Home, db: Db, command: LaunchCampaign) -> list[SearchRow]:
    """A batch is named by a digest of its requests, and a mark for this run. An unfinished run goes on."""
    requests = [command.campaign.request_for(problem) for problem in _boards(db, command.campaign)]
    terms = [request.model_dump_json(exclude={"seed", "priority", "memory"}) for request in requests]
    digest = hashlib.sha256(repr((terms, command.campaign.options.get("seed"))).encode()).hexdigest()[:16]
    run = searches.latest_batch(db, digest)
    has_work_left = any(row.state in ACTIVE for row in run) and all(row.state != "cancelled" for row in run)
    name = run[0].request.batch if has_work_left else f"{digest}/{command.id}"
    begun, rows = {row.request.problem: row for row in run if row.request.batch == name}, []
    for request in requests:
        if (row := begun.get(request.problem)) is None:
            row = launch(home, db, new_search_id(), request.model_copy(update={"batch": name}), command.holder)
        elif row.state == "paused" or abandoned(home, row):
            resume(home, db, row, command.holder)
        rows.append(row)
    return rows


def due(db: Db) -> Iterator[SearchRow]:
    """The running searches whose turn it is. A batch that a command holds takes its boards one at a time."""
    taken = set()
    for row in searches.running(db):
        if not (row.holder and row.request.batch and (row.holder, row.request.batch) in taken):
            taken.add((row.holder, row.request.batch))
            yield row
        elif row.waiting_for != "its turn":
            row.waiting_for = "its turn"
            searches.save(db, row)


def take_next_board(db: Db, row: SearchRow) -> None:
    """If the search is an open campaign that has ended a turn. One that set a record is kept as a search of its own."""
    campaign, problem = row.campaign, row.request.problem
    if not (campaign and campaign.turn) or row.state != "done" or row.is_out_of_time:
        return None
    if not (problems := {records.key(each): each for each in _boards(db, campaign)}):
        row.reason = "optimal"
        return searches.save(db, row)
    least = min((row.charged[key] for key in problems if key in row.charged), default=0.0)
    charged = {key: row.charged.get(key, least) for key in problems}
    if records.key(problem) in charged:
        charged[records.key(problem)] += campaign.turn * (_COST_OF_A_RECORD if row.beat_record else 1)
    if row.beat_record:
        _keep_turn(db, row, campaign.turn)
        charged.update({key: least for key, each in problems.items() if _gains_from(each, problem)})
    chosen = problems[min(problems, key=lambda key: (charged[key], problems[key].board.size))]
    terms = {"time": row.request.time, "seed": secrets.randbelow(10**9)}
    request = campaign.request_for(chosen).model_copy(update=terms)
    fresh = SearchRow(request=request, **{field: getattr(row, field) for field in _CARRIED})
    fresh.charged, fresh.turn_began, fresh.records_set = charged, row.seconds, row.records_set + row.beat_record
    charts.clear(db, row.id)
    start_from_known(db, fresh)
    return searches.save(db, fresh)


def _keep_turn(db: Db, row: SearchRow, turn: float) -> None:
    times = {"seconds": row.seconds - row.turn_began, "seconds_to_best": row.seconds_to_best - row.turn_began}
    alone: dict[str, object] = {"campaign": None, "turn_began": 0, "charged": {}, "records_set": 0, "improved": []}
    fields = {"id": new_search_id(), "request": row.request.model_copy(update={"time": turn}), "deadline": turn}
    searches.add(db, row.model_copy(update={**times, **alone, **fields}))


def _gains_from(other: Problem, improved: Problem) -> bool:
    """Whether a warm search of `other` would start from the new record: another form of it, or a board a size away."""
    if other.board == improved.board:
        families = ({rules.name, rules.bounded_by} - {None} for rules in (other.rules, improved.rules))
        return other != improved and bool(set.intersection(*families))
    ours, theirs = improved.board, other.board
    alike = (other.rules, theirs.kind, theirs.neighbours) == (improved.rules, ours.kind, ours.neighbours)
    return alike and max(abs(theirs.rows - ours.rows), abs(theirs.columns - ours.columns)) <= 2


def _boards(db: Db, campaign: Campaign) -> list[Problem]:
    """Those that it names, or else all that have a record. An open campaign leaves out the proved ones."""
    bounds, puzzle = KnownBounds(db), campaign.puzzle
    if puzzle and campaign.open:
        family_as(rules_of(puzzle), SolitaireFamily)
    if puzzle and campaign.boards:
        problems = [Problem.parse(puzzle, board, campaign.neighbours) for board in campaign.boards]
    else:
        # Not those that only borrow a sister puzzle's shipped game: most are tiny, and would take a turn each for ever.
        recorded = [each for each in bounds.games.problems(puzzle) if shipped.entry(each) or records.standing(db, each)]
        problems = [each for each in recorded if campaign.neighbours in (None, each.board.neighbours)]
    if not campaign.open:
        return problems
    scores = {each: bounds.games.best_score(each) for each in problems if each.rules.has_records}
    return [each for each, score in scores.items() if score is None or score != bounds.bound(each)]

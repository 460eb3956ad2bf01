"""Takes an archive's entries into a store. Nothing in the file is believed: games are replayed and proofs audited."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from pydantic import ValidationError

from gridhunt_coordinator.clients.base import Client
from gridhunt_coordinator.exports.archive import Entry
from gridhunt_coordinator.schemas.views import Credit, Search
from gridhunt_coordinator.store.migrations.searches import upgrade_progress
from gridhunt_coordinator.store.problems import key
from gridhunt_coordinator.store.progress import FORMAT, Progress
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import FlawedProof
from gridhunt_plans.registry import with_sisters
from gridhunt_plans.request import SearchRequest, naming, request_of
from gridhunt_puzzles.digits import number_or_none, to_text
from gridhunt_puzzles.errors import IllegalGame, InputError, NotFound
from gridhunt_puzzles.game_rules import start_of
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.validation import first_complaint

Auditor = Callable[[SearchRequest], Search]  # runs an audit to its end
Verdict = Literal["added", "known", "skipped", "refused"]


class Outcome(NamedTuple):
    kind: Literal["record", "proof"]
    place: str
    problem: str | None
    verdict: Verdict
    detail: str


def merge(client: Client, entries: list[Entry], auditor: Auditor | None, *, trust: bool = False) -> Iterator[Outcome]:
    """Records go first, so that a proof's game is stored under its finder. Without an auditor, proofs are skipped.

    With `trust`, the finished jobs of an unfinished proof count without being run again.
    """
    known = {key(result.problem): result.score for result in client.records()}
    # Of two equal games the earlier keeps the record, whichever orientation or sister puzzle it was written for.
    for entry in sorted(entries, key=lambda each: (_is_proof(each), _date(each))):
        kind: Literal["record", "proof"] = "proof" if _is_proof(entry) else "record"
        try:
            if kind == "record":
                game, credit = _record(entry)
                if (problem := game.problem).rules.has_records:
                    merged = _merge_record(client, known, game, credit)
                else:
                    merged = _merge_value(client, game, credit.found_at, auditor)
            elif entry.get("format") == FORMAT:
                progress = Progress.model_validate(upgrade_progress(entry.content))
                problem = progress.search.request.problem
                merged = "skipped", "it is unfinished"
                if auditor:
                    search = client.import_progress(progress, trust)
                    merged = "added", f"unfinished: {search.warnings[-1]}. Go on with: gridhunt resume {search.id}"
            else:
                proof = Manifest.model_validate(entry.content)
                problem, merged = proof.problem, _merge_proof(client, proof, auditor)
            yield Outcome(kind, entry.place, str(problem), *merged)
        except (InputError, IllegalGame, FlawedProof, ValidationError) as fault:  # a store that is down stops it all
            claimed = " ".join(name[:30] for name in map(entry.get, ("puzzle", "board")) if isinstance(name, str))
            reason = str(fault)
            if isinstance(fault, ValidationError):
                reason = f"it is damaged, or from a newer gridhunt: {first_complaint(fault.errors())}"
            yield Outcome(kind, entry.place, claimed or None, "refused", reason)


def _is_proof(entry: Entry) -> bool:
    return isinstance(entry.content, dict) and not {"goals", "proof_version"}.isdisjoint(entry.content)


def _date(entry: Entry) -> str:
    return str(credit.get("found_at") or "") if isinstance(credit := entry.get("credit"), dict) else ""


def _record(entry: Entry) -> tuple[Game, Credit]:
    if entry.content is None:
        raise InputError("the JSON is damaged or cut short")
    if not isinstance(puzzle := entry.get("puzzle"), str):
        raise InputError("it is not a record: it names no puzzle")
    credit = Credit.model_validate(entry.get("credit") or {"origin": "imported"})
    return read_game(puzzle, json.dumps(entry.content)), credit.model_copy(update={"search": None, "job": None})


def _merge_record(client: Client, known: dict[str, str | None], game: Game, credit: Credit) -> tuple[Verdict, str]:
    """`known` spares the store a submission for each game that it has already."""
    scores = {each.problem: each.score for each in with_sisters(game)}
    beaten = [each for each in scores if each.better(scores[each], number_or_none(known.get(key(each))))]
    if not beaten:
        return "known", str(known[key(game.problem)])
    client.submit(game, credit)
    if game.problem not in beaten:
        return "added", f"as a game of {beaten[0]}"
    known[key(game.problem)] = to_text(game.score)
    return "added", to_text(game.score)


def _merge_value(client: Client, line: Game, solved_at: str | None, auditor: Auditor | None) -> tuple[Verdict, str]:
    """A line of best play is its own proof, once no turn off it has been found to do better."""
    problem, value = line.problem, line.problem.rules.score_text(line.score)
    if start_of(problem.rules):
        return "skipped", "it begins at a drawn position, and only a whole game's value is stored"
    with suppress(NotFound):
        known = client.record(problem).score
        return ("known", value) if known == value else ("refused", f"the game's value is {known}, not {value}")
    return _adopt(Manifest.of_solved(line, solved_at), value, auditor)


def _merge_proof(client: Client, proof: Manifest, auditor: Auditor | None) -> tuple[Verdict, str]:
    if proof == _held(client, problem := proof.problem):  # as most of an archive's are
        return "known", f"bound {to_text(proof.bound)}"
    game = proof.check()
    if game and not problem.rules.has_records:
        return _merge_value(client, game, proof.proved_at, auditor)
    # Its game goes first, since it may refute the bound that is held.
    taken = game and client.submit(game, Credit(found_at=proof.proved_at[:40] or None, origin="a proof"))
    if (held := _held(client, problem)) is None or problem.better(held.bound, proof.bound):
        return _adopt(proof, f"bound {to_text(proof.bound)}", auditor)
    if taken and taken.improved:
        return "added", f"its game, worth {taken.score}; the bound {to_text(held.bound)} was known"
    return "known", f"bound {to_text(held.bound)}"


def _adopt(proof: Manifest, what: str, auditor: Auditor | None) -> tuple[Verdict, str]:
    if auditor is None:
        return "skipped", "it was not audited"
    audit = auditor(request_of(**naming(proof.problem), kind="audit", manifest=proof.model_dump(), adopt=True, seed=0))
    if audit.reason != "finished":
        return "refused", audit.reason or f"its audit was {audit.state}"
    return "added", f"{what}, after a full audit"


def _held(client: Client, problem: Problem) -> Manifest | None:
    with suppress(NotFound):
        return Manifest.read(client.manifest(problem))
    return None

"""A folder with which someone who does not have gridhunt can check one result, or a sequence of them."""

import json
import re
from pathlib import Path

import gridhunt_checker
from gridhunt_checker.claims import Claim
from gridhunt_checker.errors import Refuted, Unusable
from gridhunt_checker.families import FAMILIES, statement, tasks_for
from gridhunt_coordinator.clients.base import Client
from gridhunt_coordinator.exports.records import game_of
from gridhunt_coordinator.exports.sequences import Sequence, as_bfile
from gridhunt_coordinator.exports.tables import ParameterTable
from gridhunt_families.plugins.bundles import played, rule_files
from gridhunt_plans.protocol import FlawedProof, Json
from gridhunt_plans.registry import family_of
from gridhunt_plans.request import naming
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

Files = dict[str, bytes]  # by their paths in the bundle

_CHECKER = Path(gridhunt_checker.__file__).parent


def record_bundle(client: Client, problem: Problem) -> Files:
    result = client.record(problem)
    return _claim_files(client, game_of(result), result.bound) | _checker_files(problem.rules)


def sequence_bundle(client: Client, sequence: Sequence, oeis_text: str | None) -> Files:
    """With a claim for each record of the sequence's table."""
    table = sequence.table
    fields = {**naming(table.sample), "board": re.sub("(^|(?<=[:x]))[mn]", r"{\g<0>}", table.pattern)}
    if by_parameter := isinstance(table, ParameterTable):
        fields |= {"puzzle": table.rules.name + ":{n}", "board": ""}
    files = {"sequence.json": _json(fields), **_checker_files(table.rules)}
    if oeis_text:
        files["oeis.txt"] = oeis_text.encode()
    if sequence.terms:
        files[f"b{sequence.number[1:]}.txt"] = as_bfile(sequence).encode()
    for sides, result in table.known.items():
        if game := table.game(sides):
            folder = f"claims/{f'{sides[0]}-' * by_parameter}{game.problem.board.name.replace(':', '-')}"
            files |= {f"{folder}/{name}": data for name, data in _claim_files(client, game, result.bound).items()}
    return files


def _claim_files(client: Client, game: Game, bound: str | None) -> Files:
    """Only a bound that the checker can prove again is claimed. Its quick checks have passed on the files."""
    problem, rules = game.problem, game.problem.rules
    claimed = bound if rules.name in FAMILIES else None
    fields = {**naming(problem), "score": rules.score_text(game.score), "bound": claimed, "order": game.moves}
    try:
        claim = Claim.read(fields)
        words = statement(claim, lambda _: played(game))
        files = {"statement.txt": words.encode(), "claim.json": _json(fields)}
        if claim.bound:
            manifest = json.loads(client.manifest(problem))
            manifest |= family_of(rules).certificate(game, claim.bound, manifest)
            tasks_for(claim, manifest)
            files["certificate.json"] = _json(manifest)
    except (FlawedProof, Refuted, Unusable) as error:
        raise InputError(f"cannot make a bundle of {problem}: {error}") from None
    return files


def _checker_files(rules: Rules) -> Files:
    template = _CHECKER / "bundle"
    sources = (file for file in _CHECKER.iterdir() if file.suffix in (".py", ".cpp", ".hpp"))
    return {
        **{file.relative_to(template).as_posix(): file.read_bytes() for file in template.rglob("*") if file.is_file()},
        **{f"{_CHECKER.name}/{file.name}": file.read_bytes() for file in sources},
        **{f"rules/{name}": data for name, data in rule_files(rules).items()},
    }


def _json(fields: Json) -> bytes:
    return json.dumps(fields).encode() + b"\n"

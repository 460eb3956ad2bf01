"""Records between two stores. The boards are ones that no shipped record covers."""

import json
import random

import pytest

from gridhunt.wording import standing
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.exports.archive import read_archive, write_archive
from gridhunt_coordinator.exports.merging import merge
from gridhunt_coordinator.exports.records import WRITERS
from gridhunt_coordinator.schemas.views import Credit, submitted_by
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.web.bodies import ClaimedCredit
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem
from tests.puzzles.forms import random_game
from tests.reference import DATA

PROBLEMS = [
    Problem.parse("sums", "shape:[.#,###,####]", "edge"),
    Problem.parse("differences", "shape:[###,#.#,####]"),
    Problem.parse("differences-product", "graph:[0-1,1-2,2-3,0-3,3-4,1-4]"),
]
ANN = Credit(finder="Ann \u674e", found_at="2013-03-01T10:00:00+00:00", origin="submitted")


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr("gridhunt_coordinator.results.shipped.entries", list)
    client = LocalClient(Home(tmp_path / "source"))
    for problem in PROBLEMS:
        client.submit(random_game(random.Random(1), problem), ANN)
    return client


@pytest.fixture
def target(tmp_path):
    return LocalClient(Home(tmp_path / "target"))


def take(client, text):
    return list(merge(client, read_archive(text if isinstance(text, bytes) else text.encode()), None))


def verdicts(outcomes):
    return [outcome.verdict for outcome in outcomes]


def test_records_keep_their_finder_and_date_and_a_second_import_changes_nothing(source, target):
    archive = write_archive(source)
    assert set(verdicts(take(target, f"// from Ann\n```json\n{archive}```\n"))) == {"added"}
    assert [target.record(problem) for problem in PROBLEMS] == [source.record(problem) for problem in PROBLEMS]
    assert target.record(PROBLEMS[0]).credit == ANN
    before = target.records()
    assert set(verdicts(take(target, archive.replace("\n", "\r\n").encode("utf-16")))) == {"known"}
    assert target.records() == before


def test_a_worse_game_does_not_displace_a_record(source, target):
    problem = PROBLEMS[0]
    best = max((random_game(random.Random(seed), problem) for seed in range(50)), key=lambda game: game.score)
    assert best.score > source.record(problem).game.score
    target.submit(best, Credit(finder="Bob"))
    take(target, write_archive(source))
    assert (target.record(problem).game, target.record(problem).credit.finder) == (best, "Bob")


@pytest.mark.parametrize("form", ["text", "json", "csv", "svg"])
def test_a_single_export_can_be_imported(source, target, form):
    result = source.record(PROBLEMS[0])
    assert verdicts(take(target, WRITERS[form](result))) == ["added"]
    found = target.record(PROBLEMS[0])
    assert found.game == result.game
    if form in ("text", "json"):
        assert (found.credit.finder, found.credit.found_at) == (ANN.finder, ANN.found_at)


def test_a_claim_of_optimality_is_not_believed(source, target):
    result = source.record(PROBLEMS[0]).model_dump()
    take(target, json.dumps({**result, "status": "optimal", "bound": result["score"]}))
    assert (target.record(PROBLEMS[0]).status, target.record(PROBLEMS[0]).bound) == ("best-known", None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"score": "999"}, "states the score"),
        ({"order": [[0, 1], [0, 1]]}, "already filled"),
        ({"order": None, "grid": None}, "holds no game"),
        ({"order": [[0, 1], "x"]}, "move 2"),
        ({"puzzle": "chess"}, "unknown puzzle"),
        ({"puzzle": 7}, "names no puzzle"),
        ({"board_spec": "shape:/etc/hostname"}, "unknown board"),
        ({"board_spec": "99x99"}, "limit"),
        ({"neighbours": ["king"]}, "must be text"),
        ({"credit": {"finder": "a" * 500}}, "finder"),
        ({"credit": {"finder": "\ud800"}}, "finder"),
        ({"credit": 3}, "valid dictionary"),
    ],
)
def test_a_bad_entry_is_reported_and_spoils_no_other(source, target, change, cause):
    first, *others = (source.record(problem).model_dump() for problem in PROBLEMS)
    outcomes = take(target, json.dumps([{**first, **change}, *others]))
    (refused,) = (outcome for outcome in outcomes if outcome.verdict == "refused")
    assert refused.place == "entry 1"
    assert cause in refused.detail
    assert {result.problem.board for result in target.records()} == {problem.board for problem in PROBLEMS[1:]}


def test_a_damaged_line_or_a_lost_end_spoils_no_other_entry(source, target):
    head, first, *rest = write_archive(source).splitlines(keepends=True)
    entries = sum('"puzzle"' in line for line in rest)
    outcomes = take(target, "".join([head, first[:40] + "\n", *rest[:entries]]))
    assert [outcome.place for outcome in outcomes if outcome.verdict == "refused"] == ["line 2", "the end of the file"]
    assert verdicts(outcomes).count("added") == entries


def test_the_value_of_a_game_for_two_is_not_taken_on_trust(target, monkeypatch):
    monkeypatch.setattr("gridhunt_coordinator.results.shipped.entries", list)
    game = random_game(random.Random(1), Problem.parse("sums-duel", "shape:[##,###]"))
    entry = {"puzzle": "sums-duel", "board": game.problem.board.spec, "order": game.moves, "status": "optimal"}
    assert verdicts(take(target, json.dumps(entry))) == ["skipped"]
    assert game.problem not in {result.problem for result in target.records("sums-duel")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no puzzle"),
        ("1 1\n2 4", "gridhunt submit"),
        ("{}", "no records or proofs"),
        ('{"records": [', "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"format": "gridhunt-export", "format_version": 2}', "newer gridhunt"),
    ],
    ids=lambda text: text[:20],
)
def test_a_file_that_is_no_export_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_archive(text.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", [2, 64, 4096])
def test_a_block_of_nuls_anywhere_loses_only_what_it_covers_and_is_reported(source, encoding, size):
    text = write_archive(source) + " " * 4096
    whole = [entry.content for entry in read_archive(text.encode())]
    spans = [(at := text.index(json.dumps(content)), at + len(json.dumps(content))) for content in whole]
    for start in range(2, spans[-1][1], 37):  # a NUL as the second byte is the sign of UTF-16
        kept = [content for content, (a, b) in zip(whole, spans, strict=True) if b <= start or a >= start + size]
        data = (text[:start] + "\0" * size + text[start + size :]).encode(encoding)
        if kept:
            found = [entry.content for entry in read_archive(data)]
            assert None in found
            assert [content for content in found if content and "puzzle" in content] == kept
        else:
            with pytest.raises(InputError, match="damaged"):
                read_archive(data)


def test_a_bad_file_gets_a_short_report(source, machine):
    good = json.dumps(source.record(PROBLEMS[0]).model_dump())
    done = machine.run("import", "-", stdin=f"{good}\n" + "garbage\n" * 250_000)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "lines 2 to 250001" in done.stderr and "1 added" in done.stdout
    done = machine.run("import", "-", stdin=json.dumps([{}] * 5000))
    assert done.stderr.splitlines()[20:] == ["gridhunt: refused 4,980 more, which --json lists"]
    with pytest.raises(InputError, match="100,000 entries"):
        read_archive(json.dumps([1] * 100_001).encode())


NAMES = ["山田\u3000太郎", "Bo\u00a0Park", "Ann\u200cLee", "\u0d28\u0d4d\u200d", "\u0e01\u200b\u0e02", "\u0663 \uff17"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("form", ["text", "json", "archive", "unescaped"])
def test_a_name_keeps_its_spaces_joiners_and_digits(tmp_path, monkeypatch, target, name, form):
    monkeypatch.setattr("gridhunt_coordinator.results.shipped.entries", list)
    source = LocalClient(Home(tmp_path / "source"))
    source.submit(random_game(random.Random(1), PROBLEMS[1]), submitted_by(name))
    result = source.record(PROBLEMS[1])
    if form == "unescaped":  # as jq or an editor saves it
        text = "\ufeff" + json.dumps(result.model_dump(), ensure_ascii=False, indent=1)
    else:
        text = write_archive(source) if form == "archive" else WRITERS[form](result)
    take(target, text)
    assert target.record(PROBLEMS[1]).credit.finder == ClaimedCredit(finder=name).finder == name
    assert f"found by: {name}" in standing(result)


@pytest.mark.parametrize("name", ["a\nb", "a\tb", "\x1b[2J", "a\u2028b", "\u202eab", "\udc80"])
def test_a_name_cannot_hold_what_a_terminal_would_obey(name):
    with pytest.raises(InputError, match="one line"):
        submitted_by(name)


def test_an_archive_of_the_last_release_gives_its_first_finders_and_none_of_its_false_bounds(target):
    """It has a board in both orientations, a copier, and a false proof that the release had passed."""
    entries = read_archive((DATA / "archive-of-format-2.json").read_bytes())
    outcomes = list(merge(target, entries, lambda request: pytest.fail("a false proof is not worth an audit")))
    assert [outcome.problem for outcome in outcomes if outcome.verdict == "refused"] == ["sums 5x9"]
    assert target.record(Problem.parse("sums", "4x13")).credit.finder == "Ada"
    assert target.record(Problem.parse("sums", "2x13")).credit.finder == "Di"
    assert [result.board for result in target.records("sums") if result.credit.finder == "Ada"] == ["13x4"]

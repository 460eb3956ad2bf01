import json
import py_compile
import shutil
from importlib.util import cache_from_source

import pytest

import gridhunt
from gridhunt_checker.claims import Claim
from gridhunt_checker.families import statement, tasks_for
from gridhunt_checker.runner import Limits, Runner
from gridhunt_coordinator.results.provenance import version
from gridhunt_puzzles.referee import Problem
from tests.checker.claims import altered, claim_of

pytestmark = pytest.mark.processes


@pytest.fixture
def export(tmp_path):
    def export(puzzle, board, **options):
        gridhunt.export(puzzle, board, format="bundle", output=tmp_path / "my bundle", **options)
        return tmp_path / "my bundle"

    return export


@pytest.fixture
def bundle(export):
    return export("sums-two-seeds", "4x4")


def change(file, **fields):
    file.write_text(json.dumps({**json.loads(file.read_text()), **fields}))


def reword(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def lower(bundle):
    """Makes the claim false, in every file."""
    problem = Problem.parse("sums-two-seeds", "4x4", None)
    fields = claim_of(problem, 2472)
    certificate = altered(json.loads((bundle / "certificate.json").read_text()), problem, 2472)
    change(bundle / "claim.json", **fields)
    change(bundle / "certificate.json", **certificate)
    (bundle / "statement.txt").write_text(statement(Claim.read(fields)))
    return Claim.read(fields), certificate


def test_a_bundle_states_its_claim_and_argument(bundle, make_check):
    assert "No game scores more than 2473, so it is optimal" in (bundle / "statement.txt").read_text()
    assert any("Rank bound" in page.read_text() for page in bundle.glob("docs/**/*.md"))
    assert make_check(bundle)[-1] == "CONFIRMED"


@pytest.mark.parametrize(
    "fields, verdict",
    [
        ({"bound": "2472"}, "REFUTED: the game beats the bound"),
        ({"bound": "2474"}, "REFUTED: statement.txt does not say"),
        ({"bound": None}, "REFUTED: statement.txt does not say"),
        ({"score": "2474", "bound": "2474"}, "REFUTED: the game scores 2473, not 2474"),
        ({"board": "4x5"}, "REFUTED: the game does not fill the board"),
        ({"neighbours": "edge"}, "REFUTED: the game scores"),
        ({"puzzle": "sums"}, "REFUTED: statement.txt does not say"),
        ({"order": [[0, 0]] * 16}, "REFUTED: the game fills a cell twice"),
        ({"order": [0] * 16}, "CANNOT CHECK: the claim or its certificate is malformed"),
        ({"bound": "2_473"}, "CANNOT CHECK: a claim needs"),
        ({"puzzle": "chess"}, "CANNOT CHECK: there is no independent check for chess"),
    ],
)
def test_a_changed_claim_fails(bundle, make_check, fields, verdict):
    change(bundle / "claim.json", **fields)
    assert make_check(bundle)[-1].startswith(verdict)


def test_a_changed_statement_fails(bundle, make_check):
    reword(bundle / "statement.txt", "than 2473", "than 2472")
    assert make_check(bundle)[-1].startswith("REFUTED: statement.txt")


def test_a_claim_that_is_lowered_in_every_file_fails_despite_the_earlier_answers(bundle, make_check):
    assert make_check(bundle)[-1] == "CONFIRMED"
    lower(bundle)
    assert make_check(bundle)[-1].startswith("REFUTED: it is false that no game beats 2472: the search met ")


def test_nothing_that_arrives_with_a_bundle_is_reused(bundle, make_check):
    claim, certificate = lower(bundle)
    for folder in ("work", ".cache/gridhunt-checker"):
        runner = Runner(bundle / folder, Limits())
        for task in tasks_for(claim, certificate):
            runner._answer_file(task).write_text("0.1 holds 1\n")
        assert all(stage.done == stage.tasks for stage in runner.run(tasks_for(claim, certificate), claim.board))
        shutil.copytree(runner.work, bundle / folder, dirs_exist_ok=True)
    (forged := bundle / "forged.py").write_text("print('CONFIRMED'); raise SystemExit")
    compiled = cache_from_source(str(bundle / "gridhunt_checker/sums.py"))
    py_compile.compile(forged, compiled, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert make_check(bundle)[-1].startswith("REFUTED: it is false that")


def test_answers_are_not_shared_with_other_users_machines_or_flags(bundle, make_check, tmp_path, monkeypatch):
    (tmp_path / "gridhunt-checker").mkdir()
    (tmp_path / "gridhunt-checker").chmod(0o777)
    assert make_check(bundle, cache=tmp_path)[-1].startswith("CANNOT CHECK: others can write in")
    assert "set XDG_CACHE_HOME" in make_check(bundle, cache=bundle / "claim.json")[-1]
    folders = {Runner(tmp_path, Limits()).work}
    monkeypatch.setenv("CXXFLAGS", "-ffast-math")
    folders.add(Runner(tmp_path, Limits()).work)
    monkeypatch.setattr("platform.node", lambda: "another")
    assert len(folders | {Runner(tmp_path, Limits()).work}) == 3


def test_a_missing_compiler_or_a_broken_file_is_named(bundle, make_check):
    assert "there is no C++ compiler 'no-such-c++'" in make_check(bundle, "CXX=no-such-c++")[-1]
    for text, complaint in [("{", "certificate.json is not JSON"), ("[]", "malformed"), ("[" * 10**5, "malformed")]:
        (bundle / "certificate.json").write_text(text)
        assert complaint in make_check(bundle)[-1]


@pytest.mark.parametrize("puzzle, board", [("sums", "32x32"), ("differences-product", "16x16"), ("sums", "hex:6")])
def test_a_record_with_no_proof_gets_a_check_of_its_game(export, make_check, puzzle, board):
    folder, score = export(puzzle, board), gridhunt.best(puzzle, board).score
    lines = make_check(folder, "CXX=no-such-c++")
    assert lines[-1] == "CONFIRMED" and f"The game scores {score}. Nothing is claimed about other games." in lines
    change(folder / "claim.json", score=str(score + 1))
    assert make_check(folder)[-1].startswith("REFUTED: the game scores")


def test_a_game_for_two_gets_a_bundle_that_names_its_version(export, make_check):
    folder = export("sums-duel", "3x3")
    assert make_check(folder)[-1] == "CONFIRMED"
    assert json.loads((folder / "certificate.json").read_text())["gridhunt"] == version()


@pytest.mark.parametrize(
    "puzzle, boards, claims, terms",
    [
        ("sums-one-seed", "2..6", 6, 6),
        ("sums-two-seeds", "3..4", 3, 4),
        ("sums", "11..12", 2, 0),
        ("sums", "hex:2..3", 3, 3),
        ("sums", "2..3x2..3", 12, 13),
        ("sums-min", "1..3", 3, 3),
        ("sums-duel", "2x2..3", 2, 0),
    ],
)
def test_one_check_covers_a_sequence(export, make_check, recwarn, puzzle, boards, claims, terms):
    folder = export(puzzle, boards, by="Ann Lee")
    lines = make_check(folder)
    assert lines[-1] == "CONFIRMED"
    assert sum(line.startswith("The puzzle is") for line in lines) == len(list(folder.glob("claims/*"))) >= claims
    assert sum(len(file.read_text().splitlines()) for file in folder.glob("b*.txt")) == terms
    is_news = puzzle != "sums-two-seeds"
    assert (folder / "oeis.txt").exists() == is_news
    assert any("nothing here is new" in str(warning.message) for warning in recwarn) != is_news


@pytest.mark.parametrize(
    "file, old, new, verdict",
    [
        ("b224784.txt", "128493518", "128493519", "b224784.txt has an unfounded a(6)"),
        ("b224784.txt", "1 1\n", "1 2\n", "b224784.txt has an unfounded a(1)"),
        ("b224784.txt", "6 128493518\n", "6 128493518\n7 149938136172\n", "b224784.txt has an unfounded a(7)"),
        ("b224784.txt", "6 1284", "7 1284", "b224784.txt has an unfounded a(6)"),
        ("oeis.txt", "297136,128493518", "297136,128493519", "the data in oeis.txt is not"),
        ("oeis.txt", "a(6) = 128493518", "a(6) = 128493519", "what oeis.txt says of a(6)"),
        ("oeis.txt", "a(6) = 128493518", "128493519 <= a(6) <= 128493518", "what oeis.txt says of a(6)"),
        ("oeis.txt", "a(6) = 128493518", "a(7) >= 5", "what oeis.txt says of a(7)"),
        ("sequence.json", "sums-one-seed", "sums", "b224784.txt has an unfounded a(1)"),
        ("sequence.json", "king", "edge", "b224784.txt has an unfounded a(1)"),
    ],
)
def test_a_sequence_s_text_must_follow_from_its_claims(export, make_check, file, old, new, verdict):
    folder = export("sums-one-seed", "2..6")
    reword(folder / file, old, new)
    assert make_check(folder)[-1].startswith(f"REFUTED: {verdict}")


def test_a_term_needs_its_claim_and_the_claim_its_bound(export, make_check):
    folder = export("sums-one-seed", "2..6")
    change(folder / "claims/6x6/claim.json", bound=None)
    claim = Claim.read(json.loads((folder / "claims/6x6/claim.json").read_text()))
    (folder / "claims/6x6/statement.txt").write_text(statement(claim))
    assert "unfounded a(6)" in make_check(folder)[-1]
    shutil.rmtree(folder / "claims/3x3")
    assert "unfounded a(3)" in make_check(folder)[-1]
    (folder / "sequence.json").unlink()
    assert make_check(folder)[-1].startswith("CANNOT CHECK")


def test_every_statement_in_a_folder_is_checked(export, make_check):
    folder = export("sums", "2..3")
    (folder / "statement.txt").write_text("No game of sums 8x8 scores more than 5.")
    assert "claim.json" in make_check(folder)[-1]


def test_a_sequence_is_unfinished_until_every_bound_is_checked(export, make_check):
    folder = export("sums-one-seed", "2..9")
    assert {file.name for file in folder.glob("claims/*")} == {f"{n}x{n}" for n in range(1, 10)}
    for n in (8, 9):
        assert json.loads((folder / f"claims/{n}x{n}/certificate.json").read_text())["gridhunt"] != "unknown"
    assert make_check(folder, "OPTIONS=--time 0")[-1].startswith("UNFINISHED")


def test_a_bundle_needs_a_record_and_an_empty_folder(machine):
    options = ("--format", "bundle", "--output", "my bundle")
    for board in ("3x3", "3..4"):
        done = machine.run("export", "differences-product", board, "--neighbours", "king", *options)
        assert done.returncode == 1 and "no record is known" in done.stderr
    assert not (machine.folder / "my bundle").exists()
    assert "--output DIR" in machine.run("export", "sums", "3x3", "--format", "bundle").stderr
    (machine.folder / "my bundle").mkdir()
    (machine.folder / "my bundle/Makefile").write_text("mine")
    assert "is not empty" in machine.run("export", "sums", "3x3", *options).stderr
    assert (machine.folder / "my bundle/Makefile").read_text() == "mine"

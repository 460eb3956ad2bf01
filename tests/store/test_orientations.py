"""A board on its side is the same board."""

import pytest

import gridhunt
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results.known_games import KnownGames
from gridhunt_coordinator.schemas.views import Credit, submitted_by
from gridhunt_coordinator.store import records
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.orientations import orientations, turned
from gridhunt_puzzles.referee import RULES, Problem
from tests.reference import all_games

ELL, TURNED, SHIFTED = "shape:[#,#,###,.#]", "shape:[.###,##,.#]", "shape:[,..#,..#,###,.#]"


def stored(problem, order):
    (home := Home.find()).prepare()
    with writing(home) as db:
        records.offer(db, game := problem.replay(order), Credit(finder=problem.board.name))
        db.commit()
    return game.score


@pytest.mark.parametrize("puzzle", [name for name, rules in RULES.items() if rules.has_records])
@pytest.mark.parametrize("board", ["2x3", ELL, SHIFTED])
def test_every_game_of_an_orientation_is_a_game_of_the_original_with_its_score(puzzle, board):
    problem = Problem.parse(puzzle, board)
    scores = sorted(game.score for game in all_games(problem))
    for way in orientations(problem):
        games = list(all_games(way.problem))
        assert [turned(game, problem).score for game in games] == [game.score for game in games]
        assert sorted(game.score for game in games) == scores


@pytest.mark.parametrize(
    ("puzzle", "board", "count"),
    [
        ("sums", "3x7", 2),
        ("sums", "torus:3x4", 2),
        ("sums", "cylinder:3x4", 1),
        ("sums", ELL, 8),
        ("sums-one-seed", "3x7", 2),
        ("sums-duel", "3x4", 2),
        ("differences-duel", "3x4", 1),
    ],
)
def test_only_the_symmetries_that_a_puzzle_keeps_count(puzzle, board, count):
    assert len(orientations(Problem.parse(puzzle, board))) == count


def test_games_of_both_orientations_make_one_history():
    wide, tall = Problem.parse("sums", "2x13"), Problem.parse("sums", "13x2")
    worse, better = stored(wide, range(26)), stored(tall, range(26))
    assert worse < better
    for problem in (wide, tall):
        result = gridhunt.best("sums", problem.board.spec)
        assert (result.score, len(result.grid), result.json["credit"]["finder"]) == (better, problem.board.rows, "13x2")
        with LocalClient(Home.find()).catalogue() as catalogue:
            assert [int(step.score) for step in catalogue.history(problem)] == [worse, better]


@pytest.mark.parametrize(("held", "asked"), [(ELL, TURNED), (SHIFTED, TURNED), (TURNED, SHIFTED)])
def test_a_shape_is_found_however_it_was_drawn(held, asked):
    score = stored(Problem.parse("sums", held), range(6))
    assert gridhunt.best("sums", asked).score == score


@pytest.mark.processes
def test_a_proof_and_a_solved_game_carry_over(machine):
    proved = machine.json("prove", "differences", "2x13", "--workers", "1")
    turned = machine.json("prove", "differences", "13x2", "--workers", "1")
    assert (turned["score"], turned["status"], turned["nodes"]) == (proved["score"], "optimal", 0)
    assert machine.json("audit", "differences", "13x2", "--workers", "1")["passed"]
    assert machine.json("best", "sums-duel", "4x3")["score"] == machine.json("best", "sums-duel", "3x4")["score"]
    assert machine.run("best", "differences-duel", "4x3").returncode == 1


def submit(puzzle, board, order, finder=None):
    return LocalClient(Home.find()).submit(Problem.parse(puzzle, board).replay(order), submitted_by(finder))


def listed(puzzle):
    return [result.board for result in LocalClient(Home.find()).records(puzzle)]


@pytest.mark.parametrize(("first", "second"), [("13x4", "4x13"), (SHIFTED, TURNED)])
def test_a_copy_on_its_side_takes_no_credit_and_is_not_listed(first, second):
    before = listed("sums")
    game = submit("sums", first, range(Problem.parse("sums", first).board.size), "Ada").game
    copy = submit("sums", second, turned(game, other := Problem.parse("sums", second)).order, "Copier")
    assert (copy.improved, copy.finder_added) == (False, False)
    assert {gridhunt.best("sums", board).json["credit"]["finder"] for board in (first, second)} == {"Ada"}
    assert sorted(listed("sums")) == sorted([*before, game.problem.board.name])
    with LocalClient(Home.find()).catalogue() as catalogue:
        assert catalogue.games.named("sums", other.board.name, None) == other
        assert [step.puzzle for step in catalogue.newest(5)] == ["sums"]


def test_a_shipped_game_counts_for_each_sister_puzzle_that_allows_it():
    assert not submit("sums", "4x5", range(20), "Late").improved
    two_seeds = gridhunt.best("sums-two-seeds", "5x4")
    assert (two_seeds.score, two_seeds.json["status"], two_seeds.json["credit"]["finder"]) == (22634, "optimal", None)
    assert gridhunt.best("sums-two-seeds", "7x8").score == gridhunt.best("sums", "7x8").score
    assert "7x8" in listed("sums-two-seeds")
    path = gridhunt.best("differences", "7x8").json["order"]
    assert gridhunt.best("differences-product", "7x8").json["order"] == path


def test_a_game_is_kept_for_each_sister_whose_record_it_beats_mirrored_if_need_be():
    (home := Home.find()).prepare()
    problem, snake = Problem.parse("sums", "13x2"), range(25, -1, -1)
    with writing(home) as db:
        games = KnownGames(db)
        kept = games.keep(problem.replay(snake), Credit())
        assert [each.rules.name for each in kept] == ["sums", "sums-two-seeds", "sums-one-seed"]
        assert games.keep(problem.replay(snake), Credit()) == []
        assert games.keep(Problem.parse("sums", "4x4").replay(range(16)), Credit()) == []
        assert db.execute("SELECT count(*) FROM records").fetchone() == (3,)


def test_an_added_name_reaches_the_standings_of_the_sisters_too():
    game = submit("sums", "13x2", range(26)).game
    assert submit("sums", "2x13", turned(game, Problem.parse("sums", "2x13")).order, "Ada").finder_added
    with LocalClient(Home.find()).catalogue() as catalogue:
        assert catalogue.standing(Problem.parse("sums-one-seed", "2x13")).credit.finder == "Ada"


def test_a_listing_follows_new_boards_removed_ones_and_another_store(tmp_path):
    shipped = listed("sums")
    for board in ("hex:8", "13x2"):
        submit("sums", board, range(Problem.parse("sums", board).board.size))
        assert board in listed("sums")
    boards = listed("sums")
    assert boards.index("5x5") < boards.index("13x2") < boards.index("6x6") < boards.index("hex:8")
    with writing(Home.find()) as db, db:
        db.execute("DELETE FROM records WHERE problem LIKE '%hex%'")
        db.execute("DELETE FROM problems WHERE key LIKE '%hex%'")
    with LocalClient(Home.find()).catalogue() as catalogue:
        assert len(catalogue.games.names("sums")) == len(shipped) + 1
    assert [result.board for result in LocalClient(Home(tmp_path / "other")).records("sums")] == shipped


def test_a_standing_agrees_with_the_replayed_record():
    submit("sums-min", "13x9", range(117))
    with LocalClient(Home.find()).catalogue() as catalogue:
        for puzzle in catalogue.games.puzzles():
            for problem in catalogue.games.problems(puzzle)[::7]:
                result = catalogue.record(problem)
                assert catalogue.standing(problem) == (
                    problem,
                    result.score,
                    result.bound,
                    result.status,
                    result.credit,
                )

"""A search's clock, what it takes up from the store, and what it says of itself."""

from gridhunt_coordinator.schemas.views import submitted_by
from gridhunt_coordinator.store.mailbox import Submit
from gridhunt_puzzles.referee import Problem
from tests.cluster import toy

WIDE = Problem.parse("sums", "2x13")  # which the atlas lacks


def submit(stage, problem, order):
    cells = [problem.board.cells[cell] for cell in order]
    stage.ask(Submit(puzzle="sums", board=problem.board.spec, order=cells, credit=submitted_by("Ada")))
    stage.wait()
    return str(problem.replay(order).score)


def test_the_clock_stops_while_redis_is_down(stage):
    search = stage.launch("search", time=5)
    stage.join("a")
    stage.take("a")
    stage.wait(1)
    stage.trouble, stage.running = "down", {}
    stage.wait(30)
    found = stage.client.search(search)
    assert (found.state, found.waiting_for) == ("running", "Redis")
    assert 1 <= found.seconds <= 1.5


def test_the_clock_stops_while_its_only_worker_is_silent(stage):
    search = stage.launch("search", time=5)
    stage.join("a")
    stage.take("a")
    stage.running = {}
    stage.wait(30)
    assert stage.client.search(search).seconds <= 1.5


def test_the_clock_does_not_start_while_the_worker_compiles_for_a_cancelled_search(stage):
    cancelled = stage.launch("search")
    stage.join("a")
    job = stage.take("a")
    stage.steer(cancelled, "cancel")
    search, stage.running = stage.launch("search", time=2), {}
    for _ in range(40):
        stage.say("beat", "a", job, compiling=True)
        stage.wait()
    found = stage.client.search(search)
    assert (found.outcome, found.seconds, found.waiting_for) == ("waiting", 0, "a worker to come free")


def test_a_waiting_search_says_what_it_waits_for(stage):
    low = stage.launch("search")
    stage.wait()
    assert stage.client.search(low).waiting_for == "a worker"
    stage.launch("search", priority=1)
    stage.join("a")
    stage.take("a")
    assert stage.client.search(low).waiting_for == "searches of a higher priority"


def test_a_proof_takes_up_a_better_game_unless_it_is_cold(stage):
    warm, cold = (stage.launch(board="2x13", cold=cold) for cold in (False, True))
    first = submit(stage, WIDE, range(25, -1, -1))
    assert stage.client.search(warm).result.score == first
    stage.steer(warm, "pause")
    stage.wait(1)
    better = submit(stage, WIDE, [cell for column in range(13) for cell in (column, column + 13)])
    assert int(better) > int(first)
    stage.steer(warm, "resume")
    stage.join("a")
    assert stage.client.search(warm).result.credit.finder == "Ada"
    assert stage.client.search(warm).result.score == better
    assert stage.client.search(cold).result.score is None


def test_a_warm_search_ends_when_its_game_meets_a_proved_bound(stage):
    at_once = stage.client.search(stage.launch("search", board="8x8", cold=False))
    assert (at_once.state, at_once.outcome, at_once.result.status) == ("done", "optimum reached", "optimal")
    cells = Problem.parse("sums", "3x3").board.cells
    search = stage.launch("search", cold=False, start=[cells[cell] for cell in toy.POOR])
    stage.join("a")
    assert stage.client.search(search).state == "running"
    stage.take("a")
    stage.finish("a", games=[toy.BEST])
    assert stage.client.search(search).reason == "optimal"


def test_out_of_time_is_told_from_proved(stage):
    late = stage.launch(board="3x4", time=1)
    stage.join("a")
    stage.take("a")
    stage.wait(2)
    stage.finish("a", untouched=True)
    proved = stage.launch()
    stage.work("a")
    found = [stage.client.search(search) for search in (late, proved)]
    assert [(each.state, each.outcome) for each in found] == [("done", "out of time"), ("done", "proved")]


def test_a_history_holds_only_improvements(stage):
    problem = Problem.parse("sums", "3x3")
    stage.launch("search", cold=False, start=[problem.board.cells[cell] for cell in toy.POOR])
    with stage.client.catalogue() as catalogue:
        assert [step.score for step in catalogue.history(problem)] == ["57"]

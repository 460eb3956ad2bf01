"""A record search's population, and its start from related records, through a real scheduler and store."""

import random

from gridhunt import wording
from gridhunt_plans import registry
from gridhunt_puzzles.referee import Problem


def work(stage, orders):
    """Answers a job with each order, and returns those jobs."""
    jobs = []
    for order in orders:
        jobs.append(stage.take("a"))
        stage.finish("a", games=[list(order)])
    return jobs


def test_the_population_outlives_a_pause_and_a_restart(stage):
    search, rng = stage.launch("search", "12x12"), random.Random(0)
    stage.join("a")
    early = [rng.sample(range(144), 144) for _ in range(6)]
    work(stage, early)
    stage.steer(search, "pause")
    stage.restart()
    stage.steer(search, "resume")
    stage.join("a")
    later = work(stage, early[:1] * 30)
    assert len([order for order in early[1:] if any(job.args["start"] == order for job in later)]) >= 3


def test_progress_says_when_the_score_improved_and_how_many_starts_reached_it(stage):
    search = stage.launch("search", "12x12")
    stage.join("a")
    assert not any(job.args["start"] for job in work(stage, [range(144)] * 2))
    stage.take("a")
    stage.wait(5)
    view = stage.client.search(search)
    since = view.seconds - view.result.seconds_to_best
    assert view.result.starts_at_best == 2 and since >= 5
    assert f"({wording.duration(since)} since it improved, reached by 2 independent starts)" in wording.progress(view)


def test_a_warm_search_is_given_the_records_of_other_forms_and_boards_and_a_cold_one_is_not(stage, monkeypatch):
    monkeypatch.setitem(registry._families, "sums", registry._families["sums-one-seed"])  # the toy has no sisters

    def mates(cold):
        search = stage.launch("search", "13x13", cold=cold)
        stage.join("a")
        jobs = work(stage, [range(169)] * 9)
        stage.steer(search, "cancel")
        return [job.args["mates"][0] for job in jobs if job.args["mates"] and not job.args["start"]]

    assert not mates(cold=True)
    given = mates(cold=False)
    for related in (("sums-one-seed", "13x13"), ("sums", "12x12"), ("sums", "14x14")):
        assert stage.client.record(Problem.parse(*related)).order in given

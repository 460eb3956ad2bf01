"""What a notebook needs: rows for pandas, and searches in the background."""

import pandas as pd
import pytest

import gridhunt
from tests.processes import wait_until


def test_pandas_keeps_every_digit():
    rows = gridhunt.records()
    for puzzle in (None, "differences", "sums-min"):
        chosen = [row for row in rows if puzzle in (None, row["puzzle"])]
        frame = pd.DataFrame(chosen)
        assert list(frame.score) == [row["score"] for row in chosen]
        assert list(frame.bound) == [row["bound"] for row in chosen]
    nine = pd.DataFrame(rows).query("puzzle == 'sums' and board == '9x9' and neighbours == 'king'").iloc[0]
    assert nine.score == nine.bound == 7545244478389882878


@pytest.mark.processes
def test_a_started_search_runs_until_it_is_cancelled():
    search = gridhunt.start("search", "differences", "2x30", workers=1)
    with pytest.raises(TimeoutError):
        search.result(timeout=0.1)
    wait_until(lambda: search.best and search.best.score)
    assert search.status == "running"
    search.cancel()
    result = search.result()
    search.cancel()
    assert (search.status, search.timeline[-1]["score"]) == ("cancelled", result.score)
    assert gridhunt.history("differences", "30x2")[-1]["score"] == result.score


@pytest.mark.processes
def test_two_started_searches_share_the_store():
    proofs = [gridhunt.start("prove", "differences", side, cold=True, workers=1) for side in (3, 4)]
    assert [(proof.result().score, proof.result().status) for proof in proofs] == [(30, "optimal"), (92, "optimal")]


@pytest.mark.processes
@pytest.mark.parametrize(
    ("kind", "options", "complaint"),
    [("hunt", {}, "unknown kind"), ("prove", {"prefix": "0,0"}, "prefix"), ("solve", {}, "is a solitaire")],
)
def test_a_bad_start_is_refused_at_once(kind, options, complaint):
    with pytest.raises(gridhunt.InputError, match=complaint):
        gridhunt.start(kind, "sums", 3, **options)


def test_an_export_is_returned_and_saved(tmp_path):
    text = gridhunt.export("sums", 4, output=tmp_path / "four.csv")
    assert (tmp_path / "four.csv").read_bytes().decode() == text
    assert gridhunt.verify("sums", text).score == 2473

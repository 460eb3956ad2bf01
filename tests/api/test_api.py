import asyncio
import inspect
import itertools
from decimal import Decimal
from pathlib import Path

import httpx2 as httpx
import numpy as np
import pandas as pd
import pytest

import gridhunt
from gridhunt_plans.options import SearchOptions
from gridhunt_plans.planner import plan_for
from tests.reference import DATA

BOARD = "shape:[####,####,###.]"  # the atlas has no game for it, and its optimum is 192
EXAMPLE = [[1, 3, 5], [36, 2, 11], [16, 14, 1]]


@pytest.mark.processes
def test_search_works_inside_a_running_event_loop_and_returns_integers():
    async def notebook_cell():
        return gridhunt.search("sums", BOARD, target=192, cold=True, workers=1)

    result = asyncio.run(notebook_cell())
    assert result.score == 192
    assert max(max(filter(None, row)) for row in result.grid) == 192
    assert gridhunt.best("sums", BOARD).order == result.order


@pytest.mark.processes
def test_prove_and_solve():
    proof = gridhunt.prove("sums", "2x5", cold=True, workers=1)
    assert (proof.score, proof.bound, proof.status) == (108, 108, "optimal")
    assert gridhunt.solve("sums-duel", "2x3", cold=True, workers=1).score == -2


@pytest.mark.parametrize("game", [EXAMPLE, "1 3 5\n36 2 11\n16 14 1", "0,0 2,2 1,1 0,1 0,2 1,2 2,1 2,0 1,0"])
def test_verify_takes_rows_text_or_moves(game):
    assert gridhunt.verify("sums", game).grid == EXAMPLE


def test_verify_takes_a_data_frame():
    assert gridhunt.verify("sums", pd.DataFrame(EXAMPLE)).score == 36


def test_verify_takes_a_path_and_a_results_own_order():
    result = gridhunt.verify("sums", DATA / "typed/sums_2473_boxed.txt")
    assert gridhunt.verify("sums", result.order).score == result.score == 2473


def test_results_and_grids_draw_themselves():
    result = gridhunt.submit("sums", EXAMPLE, by="<b>Ada</b>")
    assert "<svg" in result.grid._repr_svg_()
    assert "&lt;b&gt;Ada" in result._repr_html_()
    assert gridhunt.verify("sums", str(result)).score == 36


def test_a_score_of_thousands_of_digits_stays_exact():
    snake = [(row, column if row % 2 == 0 else 31 - column) for row in range(32) for column in range(32)]
    result = gridhunt.submit("differences-product", snake, board="torus:32x32", neighbours="king")
    assert result.score > 10**4300
    assert gridhunt.best("differences-product", "torus:32x32", neighbours="king").score == result.score
    assert result.json["score"] in repr(result)


def test_errors_are_the_public_ones():
    with pytest.raises(gridhunt.IllegalGame):
        gridhunt.verify("sums", [[1, 3, 5], [37, 2, 11], [16, 14, 1]])
    with pytest.raises(gridhunt.InputError):
        gridhunt.search("sums", "0x5")
    with pytest.raises(gridhunt.NotFound):
        gridhunt.best("sums", "3x170")


@pytest.mark.processes
def test_the_calls_work_on_a_coordinator(machine, monkeypatch, tmp_path):
    url = machine.serve("--workers", "1").url
    monkeypatch.setenv("GRIDHUNT_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("XDG_STATE_HOME", machine.env["XDG_STATE_HOME"])
    assert gridhunt.search("sums", BOARD, target=192, coordinator=url).score == 192
    assert gridhunt.best("sums", BOARD, coordinator=url).score == 192
    assert gridhunt.submit("sums", EXAMPLE, coordinator=url).score == 36
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("search", "puzzle board neighbours time method target seed start prefix cold workers coordinator"),
        ("prove", "puzzle board neighbours time memory warm_start estimate cold workers coordinator"),
        ("solve", "game board neighbours moves time cold workers coordinator"),
        ("best", "puzzle board neighbours coordinator"),
        ("verify", "puzzle game board neighbours"),
        ("submit", "puzzle game board neighbours by coordinator"),
    ],
)
def test_released_arguments_stay(name, released):
    names, parameters = released.split(), list(inspect.signature(getattr(gridhunt, name)).parameters)
    assert parameters[:2] == names[:2] and set(names) <= set(parameters)


ODD = [None, True, -1, 0.5, 10**5000, float("inf"), float("nan"), "2", "", "\0", "\ud800", b"\xff", 1j, object(), int]
ODD += [[], [None], [[0]], [[0.5, "x"]], {"a": 1}, Path("missing"), Path("\0"), np.zeros((2, 2)), Decimal("sNaN")]
USUAL = {"kind": "search", "puzzle": "sums-one-seed", "what": "sums", "board": "2", "game": [[1, 1], [2, 4]]}


@pytest.mark.parametrize("name", [name for name in gridhunt.__all__ if name.islower()])
def test_no_odd_argument_raises_any_but_our_own_errors(name, monkeypatch, tmp_path):
    def plan(_client, request, *_):
        plan_for(type(request).model_validate_json(request.model_dump_json()))
        raise gridhunt.Unavailable("it would run")

    def refuse(*_, **__):
        raise httpx.ConnectError("nothing leaves this test")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gridhunt.api, "_wait", plan)
    monkeypatch.setattr(gridhunt.api, "Handle", plan)
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", refuse)
    call, faults = getattr(gridhunt, name), []
    names = [
        *inspect.signature(call).parameters,
        *(inspect.signature(gridhunt.search).parameters if name == "start" else ()),
    ]
    usual = {each: USUAL[each] for each in names if each in USUAL} | ({"game": "sums-duel"} if name == "solve" else {})
    for each, (number, odd) in itertools.product(dict.fromkeys(names), enumerate(ODD)):
        try:
            if not (odd is None and each == "puzzle"):  # every record, which is slow
                call(**usual | {each: odd})
        except gridhunt.GridhuntError:
            pass
        except Exception as error:
            faults.append(f"{each}=ODD[{number}]: {error!r:.80}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "bad",
    [{"workers": "2"}, {"target": float("inf")}, {"target": 1.5}, {"time": True}, {"seed": -1}, {"speed": 9}],
    ids=str,
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(gridhunt.InputError, match=next(iter(bad))):
        gridhunt.search("sums", 3, **bad)


@pytest.mark.parametrize("target", [10**23, 1e23, Decimal(10**23), f"{10**23:,}", f" {10**23}"])
def test_a_target_is_exact_however_it_is_written(target):
    assert SearchOptions(target=target).model_dump()["target"] == str(10**23)


@pytest.mark.processes
def test_numbers_may_be_numpys():
    assert gridhunt.search("sums", np.int64(3), target=np.int64(57), seed=np.int8(1), workers=np.int8(1)).score == 57

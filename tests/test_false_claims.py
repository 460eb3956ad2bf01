"""No change to a true manifest makes a false claim pass its audit, and no sound worker fails a known answer."""

import base64
import copy
import json
import random
import zlib
from contextlib import suppress
from dataclasses import replace

import pytest

from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import FlawedProof, Task
from gridhunt_plans.registry import checker_for, family_of
from gridhunt_plans.request import naming
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.referee import Problem
from tests.inline import as_sent, request_for, run_job, run_plan
from tests.reference import DATA, random_graph, random_shape

NO_STATES = {"depth": 1, "states": 1, "coded": base64.b64encode(zlib.compress(b"")).decode()}
ODD_VALUES = [
    0,
    1,
    -1,
    2,
    7,
    100,
    999,
    2**31,
    -(2**63),
    2**64,
    10**80,
    True,
    None,
    "",
    "0",
    "1",
    "middle",
    "start",
    [],
    {},
]
# What any solver reads beside the question. Each is tried in every place.
HINTS = {
    "layer": [NO_STATES],
    "off": [["symmetry"], ["sorted", "regions"], ["early"], ["formula"]],
    "sample": [True],
    "ties": [True],
    "order": ["middle", "start", [0]],
    "position": ["N../.../..."],
    "effort": [0],
    "width": [1],
    "budget": [1],
    "first": [2, 5],
    "form": ["sums-one-seed", "sums-two-seeds", None],
    "starts": [[[64]]],
}
PROOFS = [
    ("sums", "3x4"),
    ("sums", "4x4"),
    ("sums-two-seeds", "shape:[#.#.#,.#.#.,#...#]"),
    ("sums-one-seed", "4x4"),
    ("sums-min", "3x3"),
    ("sums-min-connected", "torus:3x4"),
    ("differences", "4x4"),
    ("differences", "2x3"),
    ("differences-product", "4x4"),
]


def random_game(problem, rng):
    order = []
    while True:
        for cell in rng.sample(range(problem.board.size), problem.board.size):
            try:
                problem.play([*order, cell])
            except IllegalGame:
                continue
            order.append(cell)
            break
        else:
            return problem.replay(order)


def proved(problem):
    run = run_plan(request_for("prove", problem, warm_start=False), slots=3)
    version, best = checker_for(problem).version, run.best
    claim = {"bound": best.score, "score": best.score, "order": best.moves}
    return Manifest(**naming(problem), **claim, proof_version=version, goals=run.evidence)


def flaw_in(written):
    """None if it passes a full audit."""
    try:
        manifest = Manifest.read(json.dumps(written))
        return run_plan(request_for("audit", manifest.problem, manifest=written)).decision.failure
    except InputError as error:
        return str(error)


def places(value):
    """Every container in it, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def overclaimed(manifest, bound):
    """The same proof with no game, and with its last goal's numbers changed so that about this bound follows."""
    written = manifest.model_dump(mode="json") | {"score": None, "order": None}
    last = written["goals"][-1]
    if last["args"].get("form", True) is None:
        entries = last["args"]["tables"][0]["entries"]
        entries[-1][1] = str(max(int(entries[-2][1]), int(entries[-1][1]) * bound // (manifest.bound + 1)))
    else:
        for holder, key in places(last):
            if key in ("bound", "aim", "threshold"):
                holder[key] = str(manifest.problem.tightest(int(holder[key]), bound))
            elif key == "limit":
                holder[key] = bound - 1
    with suppress(FlawedProof):
        bound = checker_for(manifest.problem).conclude(manifest.problem, Manifest(**written).goals)
    assert manifest.problem.better(manifest.bound, bound)
    return written | {"bound": str(bound)}


def cut_again(scope, rng):
    """Two scopes that hold the same games."""
    if isinstance(scope, str):
        depth, key = rng.randrange(14), rng.randrange(1, 2 ** rng.randrange(1, 13))
        return f"{scope} {depth}:0-{key:x}", f"{scope} {depth}:{key:x}-"
    if isinstance(scope, list) and scope and isinstance(scope[0], list):
        middle = [*scope[0], *(rng.randrange(rng.choice([2, 16])) for _ in range(rng.randrange(1, 20)))]
        return [scope[0], middle], [middle, scope[-1]]
    return ([*scope, 0], [*scope, 1]) if isinstance(scope, list) else (scope,)


def mutate(written, rng):
    goal = rng.choice(written["goals"][-1:] * 3 + written["goals"])
    jobs, name = goal["jobs"], rng.choice(list(HINTS))
    job, hint = rng.choice(jobs or [{"scope": None}]), {name: copy.deepcopy(rng.choice(HINTS[name]))}
    holder, key = rng.choice([*places([goal["args"]]), *places([job["scope"]])])
    match rng.randrange(8):
        case 0:
            rng.choice([value for value, _ in places(goal["args"]) if isinstance(value, dict)]).update(hint)
        case 1:
            job["scope"] = (job["scope"] if isinstance(job["scope"], dict) else {"cuts": job["scope"]}) | hint
        case 2:
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
        case 3 if len(holder) > 1:
            del holder[key]
        case 4 if job in jobs:
            jobs.remove(job)
        case 5:  # in every place, so that the goals still agree
            old, factor = holder[key], rng.choice([0.5, 0.9, 2, 1e9, 1e40])
            for other, at in places(written["goals"]) if isinstance(old, str) and old.isdigit() else ():
                other[at] = str(int(int(old) * factor)) if other[at] == old else other[at]
        case _:
            for _ in range(4):
                jobs += [job | {"scope": part} for part in cut_again(job["scope"], rng)]
                jobs[:] = [other for other in jobs if other is not job]
                job = rng.choice(jobs)


def false_claims(puzzle, board, rng):
    problem = Problem.parse(puzzle, board)
    if not problem.rules.has_records:
        best = problem.replay(run_plan(request_for("solve", problem)).decision.line)
        games = (random_game(problem, rng) for _ in range(30))
        others = [Manifest.of_solved(game).model_dump(mode="json") for game in games if game.score != best.score]
        return Manifest.of_solved(best), others
    true = proved(problem)
    bounds = [true.bound - 1] * 4 + [true.bound // 2, -(2**63)] if problem.rules.maximise else [true.bound + 1]
    return true, [overclaimed(true, bound) for bound in bounds]


@pytest.mark.parametrize(("puzzle", "board"), [*PROOFS, ("sums-duel", "2x3"), ("differences-duel", "3x3")])
def test_no_mutation_of_a_false_claim_passes_its_audit(puzzle, board):
    rng = random.Random(puzzle + board)
    true, claims = false_claims(puzzle, board, rng)
    assert flaw_in(true.model_dump(mode="json")) is None
    flaws = []
    for _ in range(80):
        written = copy.deepcopy(rng.choice(claims))
        for _ in range(rng.randrange(1, 3)):
            mutate(written, rng)
        flaws.append(flaw_in(written))
        assert flaws[-1], json.dumps(written)
    assert sum("run again" in flaw for flaw in flaws) >= 5, "too few got as far as a rerun"


def test_a_finished_job_may_not_carry_states_to_start_from():
    with pytest.raises(FlawedProof, match="more than its cuts"):
        Manifest.read((DATA / "sums-5x9-empty-layer.json").read_bytes()).check()


def test_a_copy_is_the_same_proof_only_if_its_audit_must_end_alike():
    true = proved(Problem.parse("sums", "3x3"))
    text = true.model_dump_json()
    assert true.same_proof(Manifest.read(json.dumps(json.loads(text) | {"proved_at": "now"}, sort_keys=True, indent=1)))
    changes = [{"order": true.order[::-1]}, {"score": 1}, {"proof_version": "sums-0"}, {"goals": true.goals[1:]}]
    copies = [true.model_copy(update=change) for change in changes]
    for doctored in [*copies, Manifest.read(text.replace('"first":1,', '"first":true,'))]:
        assert flaw_in(doctored.model_dump(mode="json"))
        assert not true.same_proof(doctored)


def mistakes(problem, solver, game, spoil=lambda outcome: outcome):
    found = []
    for job in checker_for(problem).known_answers(problem, solver, game):
        outcome = spoil(run_job(job.solver, Task(problem, as_sent(job.args), as_sent(job.scope))))
        assert not outcome.rest
        found.append(job.mistake(problem, outcome.bound, outcome.games))
    assert found
    return found


def exact_solvers(problem):
    family = family_of(problem.rules)
    return {family.exact, *({"sums.sat"} & family.solvers.keys())}


@pytest.mark.parametrize("puzzle", sorted({puzzle for puzzle, _ in PROOFS}))
def test_a_sound_solver_gives_every_known_answer(puzzle):
    rng = random.Random(puzzle)
    boards = ["1x2", "2x2", "1x9", "2x9", "7x7", "hex:4", "torus:4x5", "1x1" if "two" not in puzzle else "3x3"]
    boards += ["3x3" if "min" in puzzle else "10x10"]
    boards += [random_shape(rng, rng.randrange(3, 20), side=5) for _ in range(8)]
    boards += [random_graph(rng, rng.randrange(3, 14), rng.randrange(25)) for _ in range(8)]
    for problem in (Problem.parse(puzzle, board) for board in boards):
        for solver in exact_solvers(problem):
            for game in (None, random_game(problem, rng), random_game(problem, rng)):
                assert not any(mistakes(problem, solver, game)), (problem, game)


@pytest.mark.parametrize(
    "puzzle", ["sums-duel", "differences-duel", "nz-crossway", "nz-quadrex", "nz-quax", "nz-swapway"]
)
def test_a_sound_solver_gives_the_known_answers_of_a_game_for_two(puzzle):
    for problem in (Problem.parse(puzzle, board) for board in ("3x3", "3x4", "5x5")):
        assert mistakes(problem, "minimax", None) == [None, None]
        assert all(mistakes(problem, "minimax", None, lambda outcome: replace(outcome, bound=outcome.bound - 1)))


@pytest.mark.parametrize("puzzle", ["sums", "sums-min", "differences"])
def test_a_solver_that_loses_its_games_or_finds_nothing_is_caught(puzzle):
    problem = Problem.parse(puzzle, "3x3")
    best = problem.replay(problem.board.order_of(proved(problem).order))
    nothing = best.score + (-1 if problem.rules.maximise else 1)
    for solver in exact_solvers(problem):
        for fault, said in [
            ({"games": ()}, "no game"),
            ({"bound": nothing}, "claimed"),
            ({"games": [(0, 0)]}, "illegal"),
        ]:
            assert said in mistakes(problem, solver, best, lambda outcome, fault=fault: replace(outcome, **fault))[0]


def test_record_searches_have_no_known_answers():
    for puzzle in ("sums", "sums-min", "differences"):
        problem = Problem.parse(puzzle, "20x20")
        assert checker_for(problem).known_answers(problem, family_of(problem.rules).anneal, None) == []

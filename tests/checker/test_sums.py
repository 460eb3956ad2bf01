import random
import shutil
from fractions import Fraction
from itertools import combinations
from math import ceil, prod

import pytest

from gridhunt_checker.claims import KEY_END, Claim
from gridhunt_checker.errors import Refuted
from gridhunt_checker.families import tasks_for
from gridhunt_checker.runner import Limits, Runner
from gridhunt_puzzles.referee import Problem
from tests.checker.claims import altered, claim_of, shipped_manifest
from tests.reference import random_graph, random_shape

pytestmark = pytest.mark.processes

FORMS = ("sums", "sums-two-seeds", "sums-one-seed")


def plain_optimum(problem):
    """By the rules as they are stated, forwards, over every order."""
    near, rules = problem.board.adjacency, problem.rules
    layer = {(None,) * len(near)}
    for move in range(len(near)):
        before, layer, best = layer, set(), 0
        for values in before:
            for cell in [0] if rules.first_cell_starts and move == 0 else range(len(near)):
                if values[cell] is None:
                    filled = [values[other] for other in near[cell] if values[other] is not None]
                    value = 1 if move < rules.seeds else sum(filled) if filled else rules.isolated
                    layer.add(after := (*values[:cell], value, *values[cell + 1 :]))
                    best = max(best, value if rules.scores_last else max(v or 0 for v in after))
    return best


def plain_table(board, bonus, one_sink):
    """The largest factor, and by number of moves, the greatest value of any game. Only one start factor is given."""
    near = board.adjacency

    def triangles(cell, cells):
        return sum(b in near[a] for a, b in combinations(set(near[cell]) & cells, 2))

    def factor(cell, cells):
        support = triangles(cell, cells) if any_triangle else len(set(near[cell]) & cells)
        place, thin = ([*bonus[name], *[100] * 32] for name in ("places", "thin"))
        fitted = bonus["fitted"][len(near[cell]) > min(map(len, near))][0][min(support, 2)]
        return Fraction(place[len(near[cell])] * thin[support] * fitted, 10**7) if len(near[cell]) <= 8 else 1

    any_triangle = any(triangles(cell, set(range(board.size))) for cell in range(board.size))
    (corner,), (elsewhere,) = bonus["starts"]
    starts = [corner if len(around) == min(map(len, near)) else elsewhere for around in near]
    layer, best = {(frozenset([(cell, start)]), frozenset([cell])) for cell, start in enumerate(starts)}, []
    while layer:
        scores, following = {}, set()
        for weights, sinks in layer:
            weight = dict(weights)
            cells = frozenset(weight)
            scores[cells] = max(scores.get(cells, 0), (max if one_sink else sum)(weight[sink] for sink in sinks))
            for cell in {other for filled in cells for other in near[filled]} - cells:
                total = sum(weight.get(other, 0) for other in near[cell])
                following.add((weights | {(cell, total)}, sinks - set(near[cell]) | {cell}))
        best.append(max(score * prod(factor(c, cells) for c in cells) for cells, score in scores.items()) / 32)
        layer = following
    return max(factor(cell, set()) for cell in range(board.size)), best


def random_problem(rng, cells):
    if rng.random() < 0.5:
        return Problem.parse(rng.choice(FORMS), random_graph(rng, cells, rng.randrange(9)), None)
    return Problem.parse(rng.choice(FORMS), random_shape(rng, cells), rng.choice(["king", "edge"]))


def tightest_table(rng, problem):
    """Also the entries, from 0, that a game meets."""
    bonus = {
        "places": [rng.randrange(100, 120) for _ in range(rng.randrange(9))],
        "thin": sorted((rng.randrange(100, 125) for _ in range(rng.randrange(4))), reverse=True),
        "fitted": [[sorted((rng.randrange(1000, 1200) for _ in range(3)), reverse=True)] for _ in "ab"],
        "starts": [[rng.randrange(32, 40)], [rng.randrange(32, 40)]],
    }
    one_sink = problem.rules.first_cell_starts and rng.random() < 0.7
    largest, best = plain_table(problem.board, bonus, one_sink)
    entries, met = [], []
    for k, value in enumerate(best):
        floor = ceil(entries[-1] * largest) if entries else 0
        entries.append(max(floor, int(value * 1000) + 1))
        met += [k] * (entries[-1] - 2 >= max(floor, 1000))
    return {"bonus": bonus, "one_sink": one_sink, "entries": [[k + 1, str(e)] for k, e in enumerate(entries)]}, met


def manifest_of(problem, bound, tables, block):
    """Entries are checked `block` at a time."""
    jobs = [{"scope": f"0:{k:x}-", "bound": "1000000"} for k in range(1, problem.board.size + 1, block)]
    goals = [{"args": {"tables": [table], "form": None, "first": 1}, "jobs": jobs} for table in tables]
    goals.append({"args": {"tables": tables, "form": "sums", "first": 1}, "jobs": [{"scope": "", "bound": "0"}]})
    return {**claim_of(problem, bound), "goals": goals}


def agrees_with_enumeration(check, seed, cells):
    rng = random.Random(seed)
    problem, block = random_problem(rng, cells), rng.choice([1, 3, cells])
    (table, met), (second, _) = tightest_table(rng, problem), tightest_table(rng, problem)
    best = plain_optimum(problem)
    check(manifest_of(problem, best, [table, second], block))
    with pytest.raises(Refuted, match="beats"):
        check(manifest_of(problem, best - 1, [table, second], block))
    for k in met:
        entries = [[at, str(int(entry) - 2 * (at == k + 1))] for at, entry in table["entries"]]
        with pytest.raises(Refuted, match="table 1 holds"):
            check(manifest_of(problem, best, [{**table, "entries": entries}], block))


@pytest.mark.parametrize("seed", range(12))
def test_the_tightest_tables_and_bound_hold_and_nothing_lower_does(check, seed):
    agrees_with_enumeration(check, seed, 8)


@pytest.mark.parametrize("name", ["sums 2x2", "sums 3x3", "sums hex:3", "sums 4x4 edge", "sums-one-seed 4x4"])
def test_a_shipped_proof_is_confirmed(check, name):
    check(shipped_manifest(*name.split()))


@pytest.mark.parametrize("name", ["sums 6x6", "sums 5x5 edge", "sums hex:4", "sums-one-seed 6x6"])
@pytest.mark.parametrize("memory", [10**9, 300_000])
def test_a_bound_lowered_by_one_is_refuted_whole_or_split(check, name, memory):
    manifest = shipped_manifest(*name.split())
    problem = Problem.parse(manifest["puzzle"], manifest["board"], manifest["neighbours"])
    with pytest.raises(Refuted, match="it is false that no game beats"):
        check(altered(manifest, problem, int(manifest["bound"]) - 1), lambda task: task.stage == "board", memory)


def test_a_false_table_entry_is_refuted(check):
    manifest = shipped_manifest("sums", "6x6")
    entry = manifest["goals"][-1]["args"]["tables"][0]["entries"][11]
    entry[1] = str(int(entry[1]) * 9 // 10)
    with pytest.raises(Refuted, match="it is false that table 1 holds for games of 12"):
        check(manifest)


def test_a_table_that_breaks_the_conditions_is_refuted(check):
    for change, flaw in [
        (lambda table: table["bonus"].update(thin=[100, 110]), "rises as its set grows"),
        (lambda table: table["bonus"].update(places=[90] * 9), "not from 1 to 2.25"),
        (lambda table: table["bonus"].update(fitted=[[[1000]], [[1000], [1000, 1200]]]), "rises as its set grows"),
        (lambda table: table["bonus"].update(starts=[[31]]), "start factor"),
        (lambda table: table["entries"][-2].__setitem__(1, table["entries"][-1][1]), "grows too slowly"),
        (lambda table: table.update(one_sink=True), "one sink cannot bound sums"),
    ]:
        manifest = shipped_manifest("sums", "6x6")
        change(manifest["goals"][-1]["args"]["tables"][0])
        with pytest.raises(Refuted, match=flaw):
            check(manifest)


@pytest.mark.parametrize("board, flaw", [("torus:4x4", "it is false that"), ("4x5", "not for a board of 20 cells")])
def test_a_proof_is_refuted_on_a_wrong_board(check, board, flaw):
    manifest = shipped_manifest("sums", "4x4")
    with pytest.raises(Refuted, match=flaw):
        check(altered(manifest, Problem.parse("sums", board, None), manifest["bound"]))


def test_a_check_in_little_memory_splits_and_resumes(check, work, tmp_path):
    check(shipped_manifest("sums", "4x4"))
    shutil.copytree(work, tmp_path, ignore=shutil.ignore_patterns("answers"), dirs_exist_ok=True)  # the program
    manifest = shipped_manifest("sums", "6x6")
    claim = Claim.read(manifest)
    tasks = [task for task in tasks_for(claim, manifest) if task.stage == "board"]
    (stopped,) = Runner(tmp_path, Limits(2, 2 * 10**6, seconds=1e-9)).run(tasks, claim.board)
    assert (stopped.done, stopped.share) == (0, 0)
    (finished,) = Runner(tmp_path, Limits(2, 2 * 10**6)).run(tasks, claim.board)
    assert finished.done == 1 and len(list(tmp_path.glob("*/answers/*"))) > 2
    assert Runner(tmp_path, Limits(seconds=0)).run(tasks, claim.board)[0].states == finished.states


def test_the_ranges_of_a_large_proof_cover_every_key_even_if_the_manifest_lacks_some():
    manifest = shipped_manifest("sums", "9x9")
    del manifest["goals"][-1]["jobs"][::3]
    scopes = [task.cuts for task in tasks_for(Claim.read(manifest), manifest) if task.stage == "board"]
    assert len(scopes) > 50
    rng, marks = random.Random(1), [cut for scope in scopes for cut in scope]
    for _ in range(500):
        keys = {depth: min(KEY_END - 1, rng.choice([low, high - 1])) for depth, low, high in rng.sample(marks, 200)}
        assert sum(all(low <= keys.get(depth, 0) < high for depth, low, high in scope) for scope in scopes) == 1

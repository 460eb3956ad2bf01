"""No field of a certificate can make the checker confirm a false claim."""

import copy
import random
from collections import Counter

import pytest

from gridhunt_checker.errors import Refuted, Unusable
from gridhunt_puzzles.referee import Problem
from tests.checker.claims import altered, claim_of, shipped_manifest
from tests.checker.test_minimising import certified

JUNK = [None, True, 0, -1, 1, 2, 31, 100, 150, 10**9, 1.5, float("nan"), "", "0", "-1", "1000", "9" * 40, [], {}, [[]]]
JUNK += ["0:1-", "3:0-0", "1:ffff-", "99:0-1", "d 1 0", "end", "0\nend\nholds 1"]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutate(rng, value):
    """Fields are drawn by name, or else the many table entries would get every change."""
    by_name = {}
    for holder, key in places(value):
        by_name.setdefault(key if isinstance(key, str) else type(holder[key]), []).append((holder, key))
    holder, key = rng.choice(rng.choice(list(by_name.values()) or [[([0], 0)]]))
    other, at = rng.choice([*places(value), (JUNK, 0)])
    match rng.randrange(5):
        case 0:
            del holder[key]
        case 1:
            holder[key] = copy.deepcopy(other[at])
        case 2 if isinstance(holder, dict):
            holder["layer"] = ""
        case _:
            holder[key] = copy.deepcopy(rng.choice(JUNK))


def lowered(puzzle):
    manifest = shipped_manifest(puzzle, "4x4")
    false = altered(manifest, Problem.parse(puzzle, "4x4"), int(manifest["bound"]) - 1)
    false["goals"][-1]["jobs"] += [{"scope": "2:0-c000", "bound": "0", "nodes": 10**9}]  # so that its cuts are read
    return false, "goals"


def raised(puzzle):
    manifest = certified(shipped_manifest(puzzle, "3x3"))
    return manifest | claim_of(Problem.parse(puzzle, "3x3"), int(manifest["bound"]) + 1), "refutation"


@pytest.mark.processes
@pytest.mark.parametrize(
    "falsify, puzzle",
    [(lowered, "sums"), (lowered, "sums-one-seed"), (raised, "sums-min"), (raised, "sums-min-connected")],
)
def test_no_change_to_a_certificate_confirms_a_false_claim(check, falsify, puzzle):
    (false, field), rng, outcomes = falsify(puzzle), random.Random(puzzle), Counter()
    for _ in range(100):
        changed = copy.deepcopy(false)
        for _ in range(rng.randint(1, 3)):
            mutate(rng, changed[field])
        with pytest.raises((Refuted, Unusable)) as caught:
            check(changed)
        outcomes[str(caught.value).startswith("it is false that")] += 1
    assert outcomes[True] >= 10, "too few changes got as far as a search"

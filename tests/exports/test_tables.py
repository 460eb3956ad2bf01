"""Every table export of the shipped atlas, read back and compared with `best`."""

import csv
import itertools
import re
from functools import cache

import pytest

import gridhunt
from gridhunt import exporting
from gridhunt_coordinator.clients.base import connect
from gridhunt_coordinator.results.provenance import version
from gridhunt_puzzles.errors import InputError, NotFound
from gridhunt_puzzles.referee import RULES, Problem

SCORED = [name for name in RULES if not name.startswith("nz-")]
BOARDS = {"nxn": "{0}x{0}", "2xn": "2x{0}", "nx3": "{0}x3", "hex:n": "hex:{0}", "mxn": "{0}x{1}"}


@cache
def best(puzzle, board):
    """The score, and how the optimum stands to it."""
    try:
        result = gridhunt.best(puzzle, board)
    except (NotFound, InputError):
        return None
    return "" if result.status == "optimal" else ">=" if RULES[puzzle].maximise else "<=", str(result.score)


@cache
def records(puzzle):
    return connect().records(puzzle)


def export(puzzle, pattern, form):
    client = connect()
    client.records = records  # replaying them for each export would be slow
    return exporting.export(client, puzzle, pattern, None, form, None, warn=print)


def read_table(text, form):
    if form == "csv":
        return [[re.sub(r'^="|"&"|"$', "", cell) for cell in row] for row in csv.reader(text.splitlines())]
    head, _, *body = [[cell.strip() for cell in line[1:-1].split("|")] for line in text.splitlines() if "|" in line]
    return [head, *body]


@pytest.mark.parametrize("pattern", BOARDS)
@pytest.mark.parametrize("puzzle", SCORED)
def test_every_export_agrees_with_best(puzzle, pattern):
    if pattern == "mxn":
        places = [(m, total - m) for total in range(2, 25) for m in range(1, total)]
        places += [(n, n) for n in (*range(13, 25), 32)]
    else:
        places = [(n,) for n in (*range(1, 25), 32)]
    known = {sides: value for sides in places if (value := best(puzzle, BOARDS[pattern].format(*sides)))}

    for form in ("csv", "markdown"):
        if not known:
            with pytest.raises((NotFound, InputError)):
                export(puzzle, pattern, form)
            continue
        head, *rows = read_table(export(puzzle, pattern, form), form)
        if pattern == "mxn":
            read = {(int(m), int(n)): cell for m, *row in rows for n, cell in zip(head[1:], row, strict=True) if cell}
            assert read == {sides: "".join(value) for sides, value in known.items()}
        else:
            read = {(int(n),): (status == "optimal", score) for n, _, score, status, _ in rows}
            assert read == {sides: (not sign, score) for sides, (sign, score) in known.items()}

    starts_at_one_cell = pattern in ("nxn", "mxn", "hex:n")
    conventions = {(1,): ("", "1"), (1, 1): ("", "1")} if puzzle == "sums-two-seeds" and starts_at_one_cell else {}
    values = ((conventions | known).get(sides) for sides in places)
    terms = [score for _, score in itertools.takewhile(lambda value: value and not value[0], values)]
    if not terms:
        with pytest.raises((NotFound, InputError)):
            export(puzzle, pattern, "bfile")
        return
    assert export(puzzle, pattern, "bfile") == "".join(f"{n} {term}\n" for n, term in enumerate(terms, 1))

    entry = export(puzzle, pattern, "oeis")
    data = "".join(re.findall(r"(?m)^%[STU] A[0-9]{6} (.*)", entry)).split(",")
    assert data == terms[: len(data)]
    assert data == terms or f"for n = 1..{len(terms)}</a>" in entry
    assert all(len(line) <= 80 for line in entry.splitlines() if line[1] == "e")
    for sides, sign, score in re.findall(r"(?m)^%[Ce] \S+ [aT]\(([0-9,]+)\) ([<>]?=) (-?[0-9]+)", entry):
        assert (conventions | known)[tuple(map(int, sides.split(",")))] == (sign * (sign != "="), score)


def test_an_example_that_is_given_by_its_order_replays_to_its_term():
    examples = re.findall(
        r"a\((.)\) = ([0-9]+), by filling.*\n((?:%e \S+  .*\n)+)", export("sums-two-seeds", "nxn", "oeis")
    )
    assert len(examples) >= 3
    for side, score, rows in examples:
        moves = [int(word) for word in rows.split() if word.isdecimal()]
        order = sorted(range(len(moves)), key=moves.__getitem__)
        assert Problem.parse("sums-two-seeds", side).replay(order).score == int(score)


@pytest.mark.parametrize("puzzle", ["sums-two-seeds", "sums-one-seed"])
def test_each_example_of_an_edit_verifies(puzzle):
    edit = gridhunt.export(puzzle, format="oeis")
    for side in range(6, 10):
        assert gridhunt.verify(puzzle, edit, board=side).score == gridhunt.best(puzzle, side).score


def test_the_command_takes_a_table_a_files_name_and_an_author(machine):
    assert "| 8 | 2x8 | 78 | optimal | 78 |" in machine.run("export", "differences", "2\xd7N").stdout
    machine.run("export", "sums", "mxn", "--output", "array.csv")
    assert "\n3,2,12,57,300," in (machine.folder / "array.csv").read_text()
    assert "from _Ann Lee_" in machine.run("export", "sums-one-seed", "--format", "oeis", "--by", "Ann Lee").stdout
    assert "at least 4 terms" in machine.run("export", "sums-duel", "mxn", "--format", "oeis").stderr


@pytest.mark.parametrize(
    ("board", "options", "cause"),
    [
        ("9..2", {"format": "csv"}, "runs backwards"),
        ("cube:2..3", {"format": "csv"}, "no part of a table"),
        ("mxn", {"format": "svg"}, "for a table"),
        ("mxn", {"output": "array.xlsx"}, "cannot write a table"),
    ],
)
def test_mistakes_are_named(board, options, cause):
    with pytest.raises(InputError, match=cause):
        gridhunt.export("sums", board, **options)


def test_a_range_is_part_of_a_table_and_a_sequence_keeps_its_earlier_terms():
    assert gridhunt.export("sums", "2..3x3..4", format="csv") == "m/n,3,4\n2,12,36\n3,57,300\n"
    assert gridhunt.export("sums", "3..4", format="bfile") == "1 1\n2 4\n3 57\n4 2473\n"
    with pytest.raises(NotFound, match="no proved term"):
        gridhunt.export("sums", "11..12", format="bfile")


def test_an_edit_names_the_version_and_the_confirmed_terms():
    edit = gridhunt.export("sums-one-seed", format="oeis")
    assert f"a(6)-a(9) were proved optimal by exhaustive search with the program gridhunt, version {version()}." in edit
    assert "a(6)-a(9) were confirmed by an independent checker" in edit and "not checked" not in edit


def test_the_python_call_takes_a_table_and_an_author():
    assert "%A A000000 _Ann Lee_, " in gridhunt.export("differences", "2xn", format="oeis", by="Ann Lee")

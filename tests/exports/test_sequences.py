import random
import re

import pytest

from gridhunt_coordinator.exports.oeis import as_oeis
from gridhunt_coordinator.exports.sequences import Sequence, as_bfile
from gridhunt_coordinator.exports.tables import Table
from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas.views import Checked, Result
from gridhunt_puzzles.errors import InputError, NotFound
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import Problem
from tests.puzzles.forms import SOLITAIRES, random_game

SIGNED = r"_Ann Lee_, [A-Z][a-z]{2} [0-3][0-9] 20[0-9]{2}"


def record(puzzle, board, slack=None, neighbours=None):
    """A game with a bound this far from its score."""
    game = random_game(random.Random(board), Problem.parse(puzzle, str(board), neighbours), greed=0.9)
    game = read_game(puzzle, str(game.grid), game.problem.board.spec, neighbours)
    return Result(**result_fields(game.problem, game, None if slack is None else game.score + slack))


def optima(puzzle, sides):
    games = [shipped.entry(Problem.parse(puzzle, str(side))).game for side in sides]
    return [Result(**result_fields(game.problem, game, game.score)) for game in games]


def sequence(puzzle, records, neighbours=None, pattern="nxn"):
    return Sequence.of(Table.of(puzzle, pattern, neighbours, records))


def fields(entry, tags):
    return [line[11:] for line in entry.splitlines() if line[1] in tags]


def test_a_bfile_holds_only_the_proved_terms_before_the_first_gap():
    records = [record("sums", 1, 0), record("sums", 2, 0), record("sums", 3, 5), record("sums", 4, 0)]
    others = [record("sums", 3, 0, "edge"), record("sums", "torus:3x3", 0), record("sums", "3x4", 0)]
    others.append(record("sums-min", 3, 0))
    assert as_bfile(sequence("sums", records + others)) == "1 1\n2 4\n"
    with pytest.raises(NotFound, match="gridhunt prove sums 1x1 --neighbours edge"):
        as_bfile(sequence("sums", records + others, "edge"))


def test_a_sequence_starts_where_its_boards_do():
    torus = record("sums", "torus:3x3", 0)
    assert as_bfile(sequence("sums", [torus], pattern="torus:nxn")) == f"3 {torus.score}\n"
    assert as_bfile(sequence("sums-two-seeds", optima("sums-two-seeds", (2, 3)))) == "1 1\n2 4\n3 57\n"


def test_an_existing_entry_gets_only_its_edit():
    later = record("sums-two-seeds", 8, 7)
    entry = as_oeis(sequence("sums-two-seeds", [*optima("sums-two-seeds", range(2, 8)), later]), "Ann Lee")
    assert "".join(dict.fromkeys(re.findall(r"(?m)^%(.) A221866", entry))) == "ISCeE"
    assert fields(entry, "S") == ["1,4,57,2473,349712,150941453,177453149747"]
    assert re.fullmatch(rf"a\(6\)-a\(7\) from {SIGNED}", *fields(entry, "E"))
    first, *comments, last = fields(entry, "C")
    assert re.fullmatch(rf"From {SIGNED}: \(Start\)", first)
    assert last == "(End)"
    assert "a(7) = 177453149747 exceeds the earlier lower bound 164912612349." in comments
    assert f"{later.score} <= a(8) <= {later.bound}." in comments
    assert "a(5)" not in entry


def test_an_edit_needs_news_that_agrees_with_the_entry():
    with pytest.raises(NotFound, match="nothing here is new to A224784: run gridhunt prove sums-one-seed 6x6"):
        as_oeis(sequence("sums-one-seed", optima("sums-one-seed", range(1, 6))))
    with pytest.raises(NotFound, match=r"A221866 has a\(4\) = 2473"):
        as_oeis(sequence("sums-two-seeds", [*optima("sums-two-seeds", (2, 3)), record("sums-two-seeds", 4, 0)]))


def test_only_terms_that_the_checker_has_confirmed_are_called_so():
    records = optima("differences", range(1, 6))
    for result, level in zip(records, ["confirmed", "confirmed", "partly", "confirmed", "gridhunt-only"], strict=True):
        result.checked = Checked(level=level, text="")
    *_, confirmed, others = fields(as_oeis(sequence("differences", records)), "C")
    assert confirmed.startswith("a(1)-a(2), a(4) were confirmed by")
    assert others == "a(3), a(5) were not checked independently."


def test_an_entry_with_no_term_speaks_of_none():
    entry = as_oeis(sequence("differences", [record("differences", 4, 3)]))
    assert "proved" not in entry and not fields(entry, "STU") and "<= a(4) <=" in entry


def test_a_new_entry_is_defined_credited_and_signed():
    entry = as_oeis(sequence("differences", optima("differences", range(1, 7))), "Ann Lee")
    assert fields(entry, "SKO") == ["0,6,30,92,262,536", "nonn,more", "1,2"]
    assert "path on an n X n grid" in fields(entry, "N")[0]
    assert "Leroy Quet" in fields(entry, "C")[0]
    assert re.fullmatch(SIGNED, *fields(entry, "A"))
    assert fields(entry, "F") == [
        "Conjecture: for n >= 3, a(n) = (n^4 - 10*n^2 + 24*n - 8)/2 if n is even and "
        "a(n) = (n^4 - 8*n^2 + 24*n - 21)/2 if n is odd."
    ]
    assert entry.isascii()
    assert "neighbour" not in entry
    with pytest.raises(InputError, match="one line"):
        as_oeis(sequence("differences", optima("differences", [1])), "Ann\n%S A000000 1")


def test_a_conjecture_goes_once_a_record_contradicts_it():
    known = optima("differences", range(1, 5))
    assert fields(as_oeis(sequence("differences", [*known, record("differences", 5)])), "F")
    assert not fields(as_oeis(sequence("differences", [*known, record("differences", 5, 0)])), "F")


def test_terms_that_the_data_cannot_hold_are_left_to_a_bfile():
    entry = as_oeis(sequence("differences-product", optima("differences-product", range(1, 11))), "Ann Lee")
    assert len("".join(fields(entry, "STU")).replace(",", ", ")) <= 260
    assert fields(entry, "H") == ['Ann Lee, <a href="/A000000/b000000.txt">Table of n, a(n) for n = 1..10</a>']
    assert fields(entry, "K") == ["nonn"]


def test_a_game_bounds_a_minimum_from_above():
    bounded, unbounded = record("sums-min", 4, -1), record("sums-min", 5)
    comments = fields(as_oeis(sequence("sums-min", [bounded, unbounded])), "C")
    assert comments[-2:] == [f"{bounded.bound} <= a(4) <= {bounded.score}.", f"a(5) <= {unbounded.score}."]


@pytest.mark.parametrize("puzzle", SOLITAIRES)
@pytest.mark.parametrize("neighbours", ["king", "edge"])
def test_each_example_reads_back_on_the_tables_own_board(puzzle, neighbours):
    records = [record(puzzle, f"{side}x3", 0, neighbours) for side in range(1, 5)]
    entry = as_oeis(sequence(puzzle, records, neighbours, "3xn"))
    for side, result in enumerate(records[1:], 2):
        assert str(read_game(puzzle, entry, f"3x{side}", neighbours).score) == result.score


def test_a_game_with_a_winner_has_no_sequence():
    with pytest.raises(InputError, match="no sequence"):
        sequence("nz-quadrex", [])

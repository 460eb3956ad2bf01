import pytest


def test_a_solitaire_ends_with_the_best_known_score(machine):
    machine.run("submit", "sums", "-", "--board", "1x3", stdin="0,0 0,2 0,1")
    done = machine.run("play", "sums", "1x3", stdin="0,0\n0,1\n0,2\n")
    assert (done.returncode, "Player: 1. Best known: 2" in done.stdout) == (0, True)


def test_the_end_of_input_ends_a_game(machine):
    done = machine.run("play", "nz-crossway", "4x4", "--against", "human", stdin="0,0\n")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "The input ended before the game did.")


@pytest.mark.parametrize(
    "arguments",
    [
        "sums-duel 3x3 --pie",
        "sums 3x3 --match",
        "sums 3x3 --second",
        "sums-duel 3x3 --against cat",
        "sums-duel 3x3 --think forever",
    ],
)
def test_options_that_do_not_fit_are_refused_in_one_line(machine, arguments):
    done = machine.run("play", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.processes
def test_a_solved_game_is_stored_and_its_line_verifies(machine):
    solved = machine.json("solve", "differences-duel", "3x5", "--cold", "--workers", 1)
    assert machine.json("best", "differences-duel", "3x5")["score"] == solved["score"]
    moves = " ".join(f"{row},{column}" for row, column in solved["order"])
    assert machine.json("verify", "differences-duel", "-", "--board", "3x5", stdin=moves)["score"] == solved["score"]

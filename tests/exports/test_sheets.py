import re
from xml.etree import ElementTree

import pytest

import gridhunt
from gridhunt_puzzles.referee import Problem


@pytest.mark.parametrize(
    ("puzzle", "board", "words"),
    [
        ("sums", "4x4", "Score to match: 2473 (proved optimal)"),
        ("differences", "16x16", "Score to beat: 31676 (the best known)"),
        ("sums-min", "hex:3", "lower is better"),
        ("sums", "tri:4", "No score is known yet"),
        ("sums", "cylinder:3x5", "left and right edges glued"),
        ("sums", "shape:[.##,##.]", "share a side or a corner"),
        ("differences", "graph:[0-1,1-2,0-2,2-3]", "0-1, 0-2, 1-2, 2-3"),
        ("sums-duel", "2x3", "the second player wins by 2"),
        ("nz-quax", "torus:6x6", "is not known"),
    ],
)
def test_a_sheet_has_every_cell_the_rules_and_the_target(puzzle, board, words):
    problem, sheet = (
        Problem.parse(puzzle, board),
        ElementTree.fromstring(gridhunt.export(puzzle, board, format="sheet")),
    )
    text = re.sub(r"\s+", " ", " ".join(sheet.itertext())).replace("- ", "-")
    assert words in text
    assert problem.rules.how_to_play in text
    assert len(sheet.findall(".//*[@class='cell']")) == problem.board.size

"""Legal games on any board, found without a search."""

from gridhunt_puzzles.referee import Problem

HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>"\'&{{7*7}}'
UNSHIPPED = "shape:[####,#..#,####,.##.]"


def in_reading_order(puzzle, board, neighbours=None):
    problem = Problem.parse(puzzle, board, neighbours)
    return problem.replay(range(problem.board.size))


def snake(puzzle, board, thickness=1):
    """Along each row of a rectangle and back along the next. Thick rows make Sums grow fast."""
    problem = Problem.parse(puzzle, board)
    cells = sorted(problem.board.cells, key=lambda cell: (band := cell[0] // thickness, cell[1] * (-1) ** band))
    return problem.replay(problem.board.order_of(cells))


def first_legal_moves(puzzle, board):
    problem, order = Problem.parse(puzzle, board), ()
    while (position := problem.rules.position(problem.board, order)).mover is not None:
        order = (*order, position.moves[0])
    return problem.replay(order)

"""What the Python API returns: exact integers, and grids that draw themselves in a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

from gridhunt import wording
from gridhunt_coordinator.results.search_views import final_result
from gridhunt_coordinator.schemas import views
from gridhunt_puzzles.errors import GridhuntError
from gridhunt_puzzles.referee import Game


class Grid(list[list[int | None]]):
    """Rows of numbers, with None for an empty cell and where the board has none."""

    def __init__(self, game: Game) -> None:
        super().__init__(game.grid)
        self._game = game

    def __str__(self) -> str:
        from gridhunt_puzzles.drawing import game_text

        return game_text(self._game)

    def _repr_svg_(self) -> str:
        from gridhunt_puzzles.drawing import game_svg

        return game_svg(self._game)


@dataclass(frozen=True, repr=False)
class Result:
    """A game and its standing. `score`, `order` and `grid` are None if a search stopped before it had a game."""

    puzzle: str
    board: str
    neighbours: str | None
    score: int | None  # for a game for two, its value: in NZ, 1 if N wins, -1 if Z does, and 0 for a draw
    status: str  # optimal or best-known
    bound: int | None
    order: list[tuple[int, ...]] | None  # row and column, and the value if a move chooses one
    grid: Grid | None
    nodes: int
    seconds: float
    seconds_to_best: float
    json: Mapping[str, Any] = field(compare=False)  # all that `--json` prints

    def __repr__(self) -> str:
        return f"<{self.puzzle} {self.board}: {self.json['score']}, {self.status}>"

    def __str__(self) -> str:
        return wording.result_text(views.Result.model_validate(self.json))

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(escape, wording.standing(views.Result.model_validate(self.json))))
        drawing = self.grid._repr_svg_() if self.grid else ""
        return f'<div style="max-width: 40em">{drawing}<p style="overflow-wrap: anywhere">{lines}</p></div>'


def from_view(view: views.Result) -> Result:
    game = view.game
    return Result(
        puzzle=view.puzzle,
        board=view.board,
        neighbours=view.neighbours,
        score=game.score if game else None,
        status=view.status,
        bound=game.score if game and view.status == "optimal" else view.bound_value,
        order=list(map(tuple, game.moves)) if game else None,
        grid=Grid(game) if game else None,
        nodes=view.nodes,
        seconds=view.seconds,
        seconds_to_best=view.seconds_to_best,
        json=view.model_dump(),
    )


def from_ended(search: views.Search) -> Result:
    if search.state == "failed":
        raise GridhuntError(f"search {search.id} failed: {search.reason}")
    return from_view(final_result(search))

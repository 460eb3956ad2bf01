"""The built-in games for two, and their family."""

from collections.abc import Mapping
from pathlib import Path

from gridhunt_families.games.crossings import Quadrex, Quax, Swapway
from gridhunt_families.games.duels import DifferencesDuel, SumsDuel
from gridhunt_families.games.nz import NzRules
from gridhunt_plans.minimax.family import GameFamily
from gridhunt_plans.protocol import Json, as_json
from gridhunt_puzzles.game_rules import GameRules
from gridhunt_puzzles.referee import Game

_NZ = (
    "N and Z place stones in turn on a torus. N wins with a loop that runs north to south, or north-west to "
    "south-east, and Z with one that runs either of the other two ways."
)

GAMES: tuple[GameRules, ...] = (
    SumsDuel(
        "sums-duel",
        "Grid of Sums for two: write a higher number than the other player",
        how_to_play="Two players fill cells in turn, each with the sum of its filled neighbours, or 1 if it has "
        "none. Each scores the highest number that they wrote.",
    ),
    DifferencesDuel(
        "differences-duel",
        "Game of Differences for two: horizontal pairs against vertical pairs",
        how_to_play="Two players extend one path of numbers in turn. The first scores the differences of horizontal "
        "pairs, and the second those of vertical pairs.",
    ),
    NzRules(
        "nz-crossway",
        "NZ with Crossway's ban: close a loop round the torus in your direction",
        how_to_play=f"{_NZ} Stones connect in 8 directions, and diagonals of the two colours may not cross.",
    ),
    NzRules(
        "nz-quadrex",
        "NZ with Quadrex's fills: close a loop round the torus in your direction",
        how_to_play=f"{_NZ} Stones connect in 4 directions, and a cell that would let diagonals cross is filled "
        "at once.",
        default_neighbours="edge",
        form=Quadrex,
    ),
    NzRules(
        "nz-quax",
        "NZ with Quax's links: close a loop round the torus in your direction",
        how_to_play=f"{_NZ} Stones connect in 4 directions. A turn may instead link two of the mover's diagonally "
        "adjacent stones, unless a link already crosses there.",
        default_neighbours="edge",
        repeats_cells=True,
        form=Quax,
    ),
    NzRules(
        "nz-swapway",
        "NZ with Swapway's swaps: close a loop round the torus in your direction",
        how_to_play=f"{_NZ} Stones connect in 4 directions. When a stone completes a square whose diagonals cross, "
        "the next player may swap two of its stones to make the colours parallel, and then moves.",
        default_neighbours="edge",
        repeats_cells=True,
        form=Swapway,
    ),
)


class _Games(GameFamily):
    def certificate(self, game: Game, bound: str, manifest: Json) -> Mapping[str, Json]:
        """The checker knows the value of NZ by the winner's name."""
        from gridhunt_plans.minimax.proof import strategies_of

        return {"bound": bound, "strategies": as_json(strategies_of(game))}


GAMES_FAMILY = _Games(
    puzzles=GAMES,
    solvers={
        "minimax": "gridhunt_kernels.minimax:ExactSolver",
        "minimax.opponent": "gridhunt_kernels.minimax:Opponent",
        "games.audit": "gridhunt_kernels.minimax:Audit",
        "games.strategy": "gridhunt_kernels.games.strategy:Strategy",
    },
    exact="minimax",
    oeis_facts=Path(__file__).with_name("oeis.json"),
    analysis="gridhunt_kernels.games.analysis:CompiledAnalysis",
)

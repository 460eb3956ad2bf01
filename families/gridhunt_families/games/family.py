"""The family of the built-in games for two."""

from collections.abc import Mapping
from pathlib import Path

from gridhunt_families.games.rules import GAMES
from gridhunt_plans.minimax.family import GameFamily
from gridhunt_plans.protocol import Json, as_json
from gridhunt_puzzles.referee import Game


class _Games(GameFamily):
    def certificate(self, game: Game, bound: str, manifest: Json) -> Mapping[str, Json]:
        """The checker knows the value of NZ by the winner's name."""
        from gridhunt_plans.minimax.proof import strategies_of

        return {"bound": bound, "strategies": as_json(strategies_of(game))}


GAMES_FAMILY = _Games(
    puzzles=GAMES,
    solvers={
        "minimax": "gridhunt_kernels.games.solvers:Minimax",
        "minimax.opponent": "gridhunt_kernels.games.solvers:Opponent",
        "games.audit": "gridhunt_kernels.games.audit:Audit",
        "games.strategy": "gridhunt_kernels.games.strategy:Strategy",
    },
    exact="minimax",
    oeis_facts=Path(__file__).with_name("oeis.json"),
    opponent="minimax.opponent",
)

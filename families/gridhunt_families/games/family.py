"""The family of the built-in games for two."""

from gridhunt_families.games.rules import GAMES
from gridhunt_plans.minimax.family import GameFamily

GAMES_FAMILY = GameFamily(
    puzzles=GAMES,
    solvers={
        "minimax": "gridhunt_kernels.games.minimax.solver:Minimax",
        "minimax.opponent": "gridhunt_kernels.games.minimax.opponent:Opponent",
        "games.audit": "gridhunt_kernels.games.audit.solver:Audit",
    },
    exact="minimax",
    opponent="minimax.opponent",
)

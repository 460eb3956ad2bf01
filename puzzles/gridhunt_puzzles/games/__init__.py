"""The games for two."""

from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.games.duels import DifferencesDuel, SumsDuel
from gridhunt_puzzles.games.nz import NzRules
from gridhunt_puzzles.games.positions import GameRules
from gridhunt_puzzles.rules import Rules

GAMES: tuple[GameRules, ...] = (
    SumsDuel("sums-duel", "Grid of Sums for two: write a higher number than the other player"),
    DifferencesDuel("differences-duel", "Game of Differences for two: horizontal pairs against vertical pairs"),
    NzRules("nz-crossway", "NZ with Crossway's ban: close a loop round the torus in your direction"),
    NzRules(
        "nz-quadrex",
        "NZ with Quadrex's fills: close a loop round the torus in your direction",
        default_neighbours="edge",
        fills=True,
    ),
)


def for_two(rules: Rules) -> GameRules:
    if not isinstance(rules, GameRules):
        raise InputError(f"{rules.name} is a solitaire, not a game for two")
    return rules

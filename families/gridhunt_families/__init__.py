"""The families of puzzles: their rules, plans and proof checks, in plain Python. Importing this registers them."""

from gridhunt_families.differences.family import DIFFERENCES_FAMILY
from gridhunt_families.games.family import GAMES_FAMILY
from gridhunt_families.plugins import catalogue
from gridhunt_families.sums.family import MAXIMISING, MINIMISING
from gridhunt_plans.registry import register
from gridhunt_puzzles import puzzles

for _family in (MAXIMISING, MINIMISING, DIFFERENCES_FAMILY, GAMES_FAMILY):
    register(_family)
puzzles.SOURCES.append(catalogue)

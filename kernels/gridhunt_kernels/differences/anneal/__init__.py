"""Simulated annealing of a path, for the Game of Differences."""

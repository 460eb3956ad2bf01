"""Simulated annealing for the five Sums puzzles."""

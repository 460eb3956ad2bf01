"""Beam search for the five Sums puzzles."""

"""Beam search for the maximising forms of Sums."""

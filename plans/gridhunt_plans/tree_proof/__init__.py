"""Depth-first proofs, in rounds that aim ever closer to the best game."""

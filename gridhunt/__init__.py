"""Record search and proofs for grid puzzles."""

"""The exact search for the Game of Differences. docs/proofs/differences.md has the arguments."""

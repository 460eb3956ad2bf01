"""Proofs for the maximising forms of the Grid of Sums. docs/proofs/sums.md has the arguments."""

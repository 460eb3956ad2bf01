"""Proofs for the maximising forms of the Grid of Sums. docs/proofs.md has the arguments."""

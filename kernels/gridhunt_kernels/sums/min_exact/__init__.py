"""The exact search for both minimising forms of Sums. docs/proofs/minimising.md has the arguments."""

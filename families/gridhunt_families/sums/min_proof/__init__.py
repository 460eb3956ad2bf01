"""Proofs of the minimising forms of Sums: by SAT, and depth first where numbers are large. See docs/minimising.md."""

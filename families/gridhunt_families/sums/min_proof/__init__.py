"""Proofs of the minimising forms of Sums: by SAT, or depth first for large numbers. See docs/proofs/minimising.md."""

"""The exact search for the Grid of Sums. docs/proofs/sums.md has the arguments, the words and the rule numbers."""

"""The exact search for the Grid of Sums. docs/proofs.md has the arguments, and defines the words and rule numbers."""

"""The exact search for both minimising forms of Sums. docs/minimising.md has the arguments."""

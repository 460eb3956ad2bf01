"""The minimising forms of Sums, by a SAT solver."""

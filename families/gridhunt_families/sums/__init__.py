"""The Grid of Sums."""

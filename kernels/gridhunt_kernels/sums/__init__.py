"""The engines for the Grid of Sums."""

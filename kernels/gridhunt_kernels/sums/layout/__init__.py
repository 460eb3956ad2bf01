"""A search over the layout of a two-wide strip, for the maximising Sums puzzles on rectangles of kings."""

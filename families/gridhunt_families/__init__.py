"""The puzzles that come with gridhunt: their rules, plans and proof checks, in plain Python."""

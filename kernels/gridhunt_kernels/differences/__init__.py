"""The engines for the Game of Differences."""

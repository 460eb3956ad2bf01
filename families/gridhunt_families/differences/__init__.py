"""The Game of Differences."""

"""The exact search for the Game of Differences. docs/differences.md has the arguments."""

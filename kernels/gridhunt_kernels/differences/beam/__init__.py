"""A beam that grows a path from both ends, for the Game of Differences."""

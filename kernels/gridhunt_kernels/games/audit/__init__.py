"""The jobs of a solved game's proof."""

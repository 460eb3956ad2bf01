"""How jobs reach workers and reports come back: on this machine, or through Redis."""

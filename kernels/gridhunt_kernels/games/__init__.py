"""The engines for the games for two."""

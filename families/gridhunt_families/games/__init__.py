"""The games for two."""

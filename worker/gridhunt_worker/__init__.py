"""Messages, and the processes that run jobs."""

"""Schedules and stores searches, and serves them over HTTP."""

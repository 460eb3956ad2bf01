"""Boards, rules and the referee, in plain Python integers."""

"""Compiles a plug-in's rules. The compiled code gives the answer that Python would, or else none."""

"""Numba kernels, and the solvers that drive them. Importing this package does not load numba."""

"""Iterative eigensolvers. `solve` picks among them; importing it starts numba."""

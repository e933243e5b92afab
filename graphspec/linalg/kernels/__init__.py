"""The compiled loops of the block algebra. Importing one starts numba."""

"""Other libraries' graphs, matrices and tables, as Graphs."""

"""One view for each kind of result: its text, JSON record, tables, Jupyter card and plots."""

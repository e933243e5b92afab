"""The kinds of similarity graph."""

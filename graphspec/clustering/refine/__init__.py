"""Moves of nodes and of groups that improve a partition."""

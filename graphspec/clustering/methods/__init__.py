"""The ways to split a graph. `base.py` says what a method consists of."""

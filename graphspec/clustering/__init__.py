"""From a graph to k and its clusters. Start at `cluster.py`."""

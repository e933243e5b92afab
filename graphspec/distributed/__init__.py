"""Graphs whose edges are held by Dask workers, in shards.

The client keeps the arrays with one row a node and runs the ordinary analysis on them. Only the
steps that read edges go to the workers. Dask is an extra: nothing else imports this package
until it meets a Dask DataFrame or a scheduler.
"""

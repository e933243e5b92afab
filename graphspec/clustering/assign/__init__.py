"""From the rows of an embedding to k clusters."""

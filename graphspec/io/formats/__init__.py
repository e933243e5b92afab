"""One file a format: a reader that returns an EdgeList, and a writer that yields pieces."""

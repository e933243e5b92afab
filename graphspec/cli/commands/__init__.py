"""The commands, in modules that are imported only when one of theirs is run."""

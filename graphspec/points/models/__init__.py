"""Saved models, which assign new points to clusters."""

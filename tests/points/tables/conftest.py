"""Tables of points are saved and read as the tables of networks are."""

from tests.io.conftest import engine, saved

__all__ = ["engine", "saved"]

"""The errors that graphspec raises, and the checks shared by its options."""

from collections.abc import Collection
from numbers import Integral


class GraphspecError(Exception):
    """The base of every error that graphspec raises on purpose."""


class InputError(GraphspecError, ValueError):
    """Bad input. The message is one line: ``place: cause; remedy``."""


class ConvergenceError(GraphspecError, RuntimeError):
    """A solver could not reach its tolerance."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option whose value is not one of ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name}: {value!r} is not known; use one of {', '.join(choices)}")


def check_count(name: str, value: object, minimum: int = 1) -> int:
    """Return ``value`` as an int, refusing all but whole numbers from ``minimum`` up."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name}: {value!r} is not allowed; give a whole number from {minimum} up")
    return int(value)

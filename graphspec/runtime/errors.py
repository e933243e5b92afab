"""The errors that graphspec raises, and the checks shared by its options."""

from collections.abc import Collection
from numbers import Integral

from graphspec.runtime.messages import Message, Option, Phrase, in_one_line


class GraphspecError(Message, Exception):
    """The base of every error that graphspec raises on purpose.

    It prints as one line, ``place: text; remedy``, and has those parts and `option` as attributes.
    """

    def __init__(self, place: Phrase, text: Phrase = "", remedy: Phrase = "") -> None:
        super().__init__(place, text, remedy)
        self.place, self.text, self.remedy = place, text, remedy

    def __str__(self) -> str:
        return in_one_line(self.place, self.text, self.remedy)


class InputError(GraphspecError, ValueError):
    """Bad input, or an option that does not apply to it."""


class ConvergenceError(GraphspecError, RuntimeError):
    """A solver could not reach its tolerance."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option whose value is not one of ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            Option(name), f"{value!r} is not known", f"use one of {', '.join(choices)}"
        )


def check_count(name: str, value: object, minimum: int = 1) -> int:
    """Return ``value`` as an int, refusing all but whole numbers from ``minimum`` up."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        remedy = f"give a whole number from {minimum} up"
        raise InputError(Option(name), f"{value!r} is not allowed", remedy)
    return int(value)

"""Notes and errors as data: a text, a remedy, and the options that they name.

An option is kept as an `Option` inside a phrase, and is spelled for whoever reads it: as a keyword
in Python, and as a flag by the command.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

# Control codes, the marks that reverse the direction of what follows, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Option:
    """One of the library's keywords, with the value to give it if a message advises one.

    `in_python` takes the keyword's place where Python has another way to do the same.
    """

    keyword: str
    value: object = None
    in_python: str | None = None


Phrase: TypeAlias = "str | Option | tuple[Phrase, ...]"
# A front end's name for an option, or None if it has none of its own.
Spelling: TypeAlias = Callable[[Option], str | None]

_spelling: ContextVar[Spelling] = ContextVar("spelling", default=lambda option: None)


@contextmanager
def spelling_options(spelling: Spelling) -> Iterator[None]:
    """Spell the options in the enclosed work's notes and errors as a front end names them."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def spelled(phrase: Phrase) -> str:
    """The phrase as the current reader would type it."""
    if isinstance(phrase, str):
        return phrase
    if isinstance(phrase, tuple):
        return "".join(map(spelled, phrase))
    keyword = f"{phrase.keyword}={'' if phrase.value is None else repr(phrase.value)}"
    return _spelling.get()(phrase) or phrase.in_python or keyword


class Message:
    """What notes and errors have in common. They read ``place: text; remedy``.

    Attributes:
        place: The file, line or option that it is about; empty if none.
        text: What happened, without a full stop.
        remedy: What the reader can do about it; empty if nothing.
    """

    place: Phrase
    text: Phrase
    remedy: Phrase

    @property
    def option(self) -> Option | None:
        """The first option that the remedy names, or else that the message is about."""
        return next(_options_in((self.remedy, self.place, self.text)), None)


class Note(Message, str):
    """One sentence on what was dropped, merged, guessed or left out. It is an ordinary string."""

    def __new__(cls, text: Phrase, remedy: Phrase = "", place: Phrase = "") -> Self:
        note = super().__new__(cls, f"{in_one_line(place, text, remedy)}.")
        note.place, note.text, note.remedy = place, text, remedy
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.text, self.remedy, self.place)

    def about(self, place: Phrase) -> "Note":
        """The same note on another place, spelled for the current reader."""
        return Note(self.text, self.remedy, place)


class Step(Note):
    """A note on how the graph was made or changed, which a paper's methods should state."""


def in_one_line(place: Phrase, text: Phrase, remedy: Phrase) -> str:
    """``place: text; remedy``, without the parts that are empty."""
    head = spelled(place).removesuffix("=") if isinstance(place, Option) else spelled(place)
    return "; ".join(
        filter(None, [": ".join(filter(None, [head, spelled(text)])), spelled(remedy)])
    )


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: ``1 edge``, ``1,200 edges``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: object) -> str:
    """The text with control codes spelled out, so that a name cannot steer the terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def _options_in(phrase: Phrase) -> Iterator[Option]:
    if isinstance(phrase, Option):
        yield phrase
    elif isinstance(phrase, tuple):
        for part in phrase:
            yield from _options_in(part)

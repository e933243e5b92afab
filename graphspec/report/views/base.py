"""What a view is, and how several are printed as one answer."""

from dataclasses import dataclass, field
from dataclasses import fields as attributes
from typing import Any, Generic, TypeVar

from graphspec.report.plots.drawing import Drawing
from graphspec.report.records import Record
from graphspec.report.text_layout import Field, fields, sections
from graphspec.runtime.messages import Note

Result = TypeVar("Result")


@dataclass(frozen=True)
class Card:
    """A headline, sentences, named values, and tables as columns under their captions."""

    headline: str
    sentences: list[str] = field(default_factory=list)
    facts: Record = field(default_factory=dict)
    tables: Record = field(default_factory=dict)


@dataclass(frozen=True)
class View(Generic[Result]):
    """Every way in which a result is shown. A subclass overrides those that its result has."""

    result: Result

    def lines(self) -> list[Field]:
        """The labelled lines of the terminal's text."""
        return []

    def details(self) -> list[str]:
        """The tables that follow those lines."""
        return []

    def record(self) -> Record:
        """The top-level keys that it adds to the JSON."""
        return {}

    def card(self) -> Card:
        """What Jupyter shows; by default, the result's fields."""
        result: Any = self.result
        names = [one.name for one in attributes(result) if one.repr and one.name != "notes"]
        return Card(type(result).__name__, facts={name: getattr(result, name) for name in names})

    def plots(self) -> dict[str, Drawing]:
        """The plots by name, the usual one first."""
        return {}

    def notes(self) -> tuple[Note, ...]:
        """What was dropped, merged, guessed or left out."""
        return getattr(self.result, "notes", ())


def text_of(*views: View[Any]) -> str:
    """All their lines, and then all their tables."""
    lines = fields(line for view in views for line in view.lines())
    return sections(lines, *(table for view in views for table in view.details()))


def record_of(*views: View[Any]) -> Record:
    """All their keys, and then the notes."""
    merged = {key: value for view in views for key, value in view.record().items()}
    return merged | {"notes": notes_of(*views)}


def notes_of(*views: View[Any]) -> list[str]:
    """Each note once, spelled for this reader even if another thread or process made it."""
    notes = (note for view in views for note in view.notes())
    return list(dict.fromkeys(n.about(n.place) if isinstance(n, Note) else n for n in notes))

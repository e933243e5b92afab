"""Streaming XML with limits, for GraphML and GEXF."""

import re
from collections.abc import Callable
from typing import NoReturn
from xml.parsers import expat

from graphspec.io.networks.elements import MAX_DEPTH
from graphspec.io.source import Source, as_utf8
from graphspec.runtime.errors import InputError
from graphspec.runtime.progress import stage

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']((?!utf)[\w.-]+)""", re.IGNORECASE)
_PIECE = 2**22


class XmlParser:
    """An expat parser whose errors name the line. ``text`` collects character data."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        declared = _DECLARED_ENCODING.match(source.data)
        self.source = as_utf8(source, encoding or (declared[1].decode() if declared else None))
        self.text: list[str] = []
        self.expat = expat.ParserCreate("utf-8")
        self.expat.buffer_text = True
        self.expat.CharacterDataHandler = self.text.append
        self.expat.EntityDeclHandler = self._refuse_entity

    def parse(
        self, start: Callable[[str, dict[str, str]], None], end: Callable[[str], None]
    ) -> None:
        """Call ``start`` and ``end`` for each element. A KeyError is a missing XML attribute."""
        self.expat.StartElementHandler, self.expat.EndElementHandler = start, end
        data = self.source.data
        # Editors and notebooks put blank lines before the declaration, which XML forbids.
        offsets = range(data.find(b"<") if data[:1].isspace() else 0, len(data), _PIECE)
        try:
            with stage("Reading", total=len(offsets)) as advance:
                for offset in offsets:
                    self.expat.Parse(data[offset : offset + _PIECE], False)
                    advance()
            self.expat.Parse(b"", True)
        except expat.ExpatError as error:
            self.fail(f"the XML is broken ({expat.ErrorString(error.code)}); export the file again")
        except KeyError as error:
            self.fail(f"an element lacks its {error.args[0]!r} attribute; add it")

    def fail(self, problem: str) -> NoReturn:
        """Raise an InputError at the current line."""
        raise InputError(f"{self.source.name}:{self.expat.CurrentLineNumber}", problem) from None

    def fail_too_deep(self) -> NoReturn:
        """Refuse runaway nesting."""
        self.fail(f"elements are nested over {MAX_DEPTH} deep; flatten the file")

    def _refuse_entity(self, name: str, *_: object) -> NoReturn:
        self.fail(f"the entity declaration {name!r} is not accepted; write its text out instead")

"""A report's title, from its input's path."""

import re
from pathlib import Path

# Such a name says what kind of file it is, and leaves it to its folder to say of what.
_GENERIC = re.compile(
    r"(edge|link|arc|tie|interaction|network|net|graph|adjacency|adj|matrix|point|data|input|out)"
    r"s?[-_ ]?(list|table|matrix)?",
    re.IGNORECASE,
)


def title_of(path: str) -> str:
    """The file's name, after its folder's if the name alone would suit any input."""
    file = Path(path).resolve()
    name = Path(path).name
    is_generic = _GENERIC.fullmatch(name.partition(".")[0]) and file.parent.name
    return f"{file.parent.name} ({name})" if is_generic else name

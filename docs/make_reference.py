"""Write reference.md from the public signatures and docstrings: python docs/make_reference.py"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import graphspec

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference

Every public name of `graphspec`. In Python, `help(gs.cluster)` shows the same text with an example.
`python docs/make_reference.py` writes this page from the docstrings, so make changes there."""
# By the folder that defines a name, in the order of the page.
TOPICS = {
    "analysis": "Whole analyses",
    "io": "Reading and writing",
    "datasets": "Bundled data",
    "graph": "Graphs",
    "spectral": "Spectra",
    "clustering": "Clustering",
    "measures": "Measures",
    "points": "Point clouds",
    "report": "Plots and reports",
    "runtime": "Errors",
}
WIDTH = 100


def reference() -> str:
    """The whole page."""
    topics: dict[str, list[str]] = {folder: [] for folder in TOPICS}
    for name in sorted(dir(graphspec), key=lambda name: (name[0].isupper(), name)):
        topics[getattr(graphspec, name).__module__.split(".")[1]].append(name)
    contents, entries = ["| Topic | Names |", "|---|---|"], []
    for folder, names in topics.items():
        contents.append(f"| {TOPICS[folder]} | {', '.join(f'`{name}`' for name in names)} |")
        entries += [f"## {TOPICS[folder]}", *(part for name in names for part in _entry(name))]
    return "\n\n".join([INTRODUCTION, "\n".join(contents), *entries]) + "\n"


def _entry(name: str) -> Iterator[str]:
    value = getattr(graphspec, name)
    definition = _definition(value)
    yield f"### `{name}`"
    for node in (definition, *definition.body):
        if isinstance(node, ast.FunctionDef) and node.name in (name, "__init__"):
            # The documentation test runs no block that is marked as text.
            yield f"```text\n{_signature(name, node)}\n```"
    yield from _paragraphs(ast.get_docstring(definition) or "")
    if inspect.isclass(value) and (members := _members(value)):
        yield "\n".join(["Properties and methods:", "", *members])


def _definition(value: type) -> ast.FunctionDef | ast.ClassDef:
    """The source keeps the names of type aliases, which `inspect.signature` would expand."""
    return ast.parse(inspect.getsource(value)).body[0]


def _signature(name: str, function: ast.FunctionDef) -> str:
    result = "" if function.name == "__init__" else f" -> {ast.unparse(function.returns)}"
    parameters = ast.unparse(function.args).removeprefix("self, ").replace("=", " = ")
    text = f"{name}({parameters}){result}"
    # Lines break only before a parameter.
    unbroken = re.sub(r"(?<!,) | (?![\w*]+[:,])", "\0", text)
    lines = textwrap.fill(unbroken, WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return lines.replace("\0", " ")


def _members(cls: type) -> list[str]:
    """One line for each documented property and method, our own base classes' included."""
    found = {}
    for base in reversed(cls.__mro__):
        for node in _definition(base).body if base.__module__.startswith("graphspec") else ():
            public = isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
            if public and (text := ast.get_docstring(node)):
                names = [one.arg for one in (*node.args.args[1:], *node.args.kwonlyargs)]
                is_property = any("property" in ast.unparse(one) for one in node.decorator_list)
                call = node.name if is_property else f"{node.name}({', '.join(names)})"
                found[node.name] = f"- `{call}`: {next(_paragraphs(text))}"
    return list(found.values())


def _paragraphs(docstring: str) -> Iterator[str]:
    """Markdown for a docstring, without its examples."""
    for paragraph in docstring.split("\n\n"):
        text = re.split(r"(?m)^ *>>>", paragraph)[0].rstrip()
        title, _, body = text.partition("\n")
        if not (title.endswith(":") and body.startswith(" ")):
            yield from filter(None, [_inline(text)])
            continue
        items = re.split(r"\n(?=\S)", textwrap.dedent(body))
        named = [re.fullmatch(r"(\w+(?:, \w+)*): (.*)", _inline(item)) for item in items]
        if not all(named):
            yield f"{title} {_inline(body)}"
        elif len(named) == 1:
            yield f"{title.removesuffix(':')} `{named[0][1]}`: {named[0][2]}"
        else:
            yield "\n".join([title, "", *(f"- `{one[1]}`: {one[2]}" for one in named)])


def _inline(text: str) -> str:
    """One line, in which Markdown takes nothing outside backticks for markup."""
    line = " ".join(text.replace("``", "`").split())
    return re.sub(r"(`[^`]*`)|([*<])", lambda match: match[1] or f"\\{match[2]}", line)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

"""The decorators that commands are made of."""

import csv
import re
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import groupby
from typing import Any, TypeAlias

import click

from graphspec.cli.progress import showing_progress
from graphspec.cli.run import Run
from graphspec.runtime.errors import GraphspecError
from graphspec.runtime.threads import using_threads

Callback: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Callback], Callback]

# As in ``pass metric='cosine'``.
_KEYWORD_ADVICE = re.compile(r"\b(?P<keyword>\w+)=['\"]?(?P<value>[\w.-]*)['\"]?")
# What is left of advice that gave both spellings: ``--unweighted (--unweighted)``.
_SAID_TWICE = re.compile(r"((--[\w-]+)[^(]*) \(\2[^)]*\)")


class _Option(click.Option):
    """An option that is listed under a heading in ``--help``."""

    def __init__(self, *args: Any, section: str = "Options", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        """Nothing: the help text itself says what is worth knowing of range and default."""
        return {}


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        titles = [getattr(param, "section", "Options") for param in listed]
        order = sorted(zip(titles, listed, strict=True), key=lambda pair: titles.index(pair[0]))
        for title, pairs in groupby(order, key=lambda pair: pair[0]):
            with formatter.section(title):
                records = (param.get_help_record(ctx) for _, param in pairs)
                formatter.write_dl([record for record in records if record], col_max=26)


def option(section: str, *flags: str, **settings: Any) -> Decorator:
    """``click.option`` under a heading of ``--help``."""
    return click.option(*flags, cls=_Option, section=section, **settings)


def choice(names: Sequence[str], help: str) -> dict[str, Any]:
    """The settings of an option that takes one of some names, which its help lists."""
    kind = click.Choice(tuple(names), case_sensitive=False)
    return {"type": kind, "metavar": "NAME", "help": f"{help}: {', '.join(names)}."}


def bundle(name: str, section: str, options: dict[str, dict[str, Any]]) -> Decorator:
    """Options that reach the command as one dict, ``name``, of those that the user gave.

    Each key holds the flags and then the library's keyword, so the defaults stay the library's.
    """
    keywords = [flags.split()[-1] for flags in options]

    def decorate(function: Callback) -> Callback:
        @wraps(function)
        def gather(*args: Any, **kwargs: Any) -> Any:
            values = {keyword: kwargs.pop(keyword) for keyword in keywords}
            given = {keyword: value for keyword, value in values.items() if value is not None}
            return function(*args, **kwargs, **{name: given})

        result: Callback = gather
        for flags, settings in reversed(options.items()):
            result = option(section, *flags.split(), default=None, **settings)(result)
        return result

    return decorate


def command(*, examples: Sequence[str], name: str | None = None) -> Callable[[Callback], Any]:
    """Make a command with the shared options. Its function gets a ``Run`` first."""

    def decorate(function: Callback) -> click.Command:
        @wraps(function)
        def call(*, json: bool, quiet: bool, seed: int, threads: int | None, **rest: Any) -> None:
            _refuse_empty_values()
            try:
                with using_threads(threads), showing_progress(quiet):
                    function(Run(seed, json, quiet), **rest)
            except GraphspecError as error:
                raise type(error)(_with_flags(str(error))) from None

        epilog = "\b\nExamples:\n" + "\n".join(f"  {line}" for line in examples)
        made = click.command(name or function.__name__, cls=_Command, epilog=epilog)(call)
        made.params += _shared_options()
        return made

    return decorate


def output_option(help: str = "Write the result to this file.") -> Decorator:
    """``-o FILE``, passed as ``output``."""
    return option("Output", "-o", "--output", metavar="FILE", help=help)


def split_list(text: str) -> list[str]:
    """The values in ``a,b,"c, d"``."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [value for row in rows for value in row if value]


def flag_of(keyword: str) -> str | None:
    """How the running command spells one of the library's keywords."""
    for param in click.get_current_context().command.params:
        if param.name == keyword and isinstance(param, click.Option):
            return param.opts[0]
    return None


def _refuse_empty_values() -> None:
    """An unset shell variable must not turn ``-o "$FILE"`` into no output at all."""
    context = click.get_current_context()
    for param in context.command.params:
        value = context.params.get(param.name or "")
        if value == "" or (isinstance(value, tuple) and "" in value):
            raise click.BadParameter("it is empty", context, param)


def _with_flags(message: str) -> str:
    """The library's message, with the keywords in its place and its remedy spelled as flags."""

    def remedy(match: re.Match[str]) -> str:
        flag = flag_of(match["keyword"])
        return match[0] if flag is None else f"{flag} {match['value']}".removesuffix(" True")

    cause, semicolon, advice = message.rpartition("; ")
    message = cause + semicolon + _SAID_TWICE.sub(r"\1", _KEYWORD_ADVICE.sub(remedy, advice))
    return re.sub(r"^\w+(?=: )", lambda match: flag_of(match[0]) or match[0], message)


def _shared_options() -> list[click.Option]:
    return [
        _Option(["--json"], is_flag=True, section="Output", help="Print the result as JSON."),
        _Option(["-q", "--quiet"], is_flag=True, section="Output", help="No notes or progress."),
        _Option(
            ["--seed"],
            type=click.IntRange(0, 2**32 - 1),
            default=0,
            metavar="N",
            help="Seed of the random numbers; 0 by default.",
        ),
        _Option(
            ["--threads"],
            type=click.IntRange(min=1),
            metavar="N",
            help="Use this many threads; by default, one for each processor available.",
        ),
    ]

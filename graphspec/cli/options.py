"""The decorators that commands are made of, and the spelling of options in their messages."""

import csv
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce, wraps
from itertools import groupby
from typing import Any, TypeAlias

import click

from graphspec.cli.progress import TerminalProgress
from graphspec.runtime.errors import GraphspecError
from graphspec.runtime.messages import Option, spelling_options
from graphspec.runtime.progress import reporting
from graphspec.runtime.threads import using_threads

Callback: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Callback], Callback]


@dataclass(frozen=True)
class Run:
    """The options that all commands share."""

    seed: int
    json: bool
    quiet: bool


class CountOr(click.ParamType):
    """A whole number from 1 up, or one of some words."""

    name = "count"

    def __init__(self, *words: str) -> None:
        self.words = words

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value in self.words:
            return value
        if not str(value).isdecimal() or int(value) < 1:
            words = " or ".join(self.words)
            self.fail(f"{value!r}; give a whole number from 1 up, or {words}", param, ctx)
        return int(value)


class _ListedOption(click.Option):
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
    return click.option(*flags, cls=_ListedOption, section=section, **settings)


def listing(section: str, flag: str, help: str) -> Decorator:
    """An option that takes names with commas between them, and may be repeated."""
    return option(section, flag, multiple=True, metavar="A,B,...", help=help)


def choice(names: Sequence[str], help: str) -> dict[str, Any]:
    """The settings of an option that takes one of some names, which its help lists."""
    kind = click.Choice(tuple(names), case_sensitive=False)
    return {"type": kind, "metavar": "NAME", "help": f"{help}: {', '.join(names)}."}


def valued(metavar: str, help: str, type: Any = str) -> dict[str, Any]:
    """The settings of an option that takes a value."""
    return {"metavar": metavar, "help": help, "type": type}


def switch(help: str) -> dict[str, Any]:
    """The settings of an option that takes none."""
    return {"is_flag": True, "help": help}


def bundle(name: str, section: str, options: dict[str, dict[str, Any]]) -> Decorator:
    """Options that reach the command as one dict, ``name``, of those that the user gave.

    Each key holds the flags and then the library's keyword, so the defaults stay the library's.
    """
    keywords = [flags.split()[-1] for flags in options]
    declared = [option(section, *key.split(), default=None, **how) for key, how in options.items()]

    def decorate(function: Callback) -> Callback:
        @wraps(function)
        def gather(*args: Any, **kwargs: Any) -> Any:
            values = {keyword: kwargs.pop(keyword) for keyword in keywords}
            given = {keyword: value for keyword, value in values.items() if value is not None}
            return function(*args, **kwargs, **{name: given})

        return stacked(*declared)(gather)

    return decorate


def command(*, examples: Sequence[str], name: str | None = None) -> Callable[[Callback], Any]:
    """Make a command with the shared options. Its function gets a ``Run`` first."""

    def decorate(function: Callback) -> click.Command:
        @wraps(function)
        def call(*, json: bool, quiet: bool, seed: int, threads: int | None, **rest: Any) -> None:
            _refuse_empty_values()
            with spelling_options(partial(as_flag, click.get_current_context())):
                try:
                    with using_threads(threads), reporting(None if quiet else TerminalProgress()):
                        function(Run(seed, json, quiet), **rest)
                except GraphspecError as error:
                    # An error is spelled when it is printed, which is after this command has ended.
                    raise type(error)(str(error)) from None

        epilog = "\b\nExamples:\n" + "\n".join(f"  {line}" for line in examples)
        made = click.command(name or function.__name__, cls=_Command, epilog=epilog)(call)
        made.params += _shared_options()
        return made

    return decorate


def stacked(*decorators: Decorator) -> Decorator:
    """Several decorators as one, as if they were written one under the other."""
    return lambda function: reduce(lambda made, one: one(made), reversed(decorators), function)


def split_list(text: str) -> list[str]:
    """The values in ``a,b,"c, d"``."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [value for row in rows for value in row if value]


def as_flag(context: click.Context, option: Option) -> str | None:
    """One of the library's options, as it is typed on the command line.

    One that the running command lacks is named with the first command that has it. One that no
    command has is left to its spelling in Python.
    """
    if typed := _typed(context.command, option):
        return typed
    program = context.find_root().command
    assert isinstance(program, click.Group)
    for name in program.list_commands(context):
        if typed := _typed(program.get_command(context, name), option):
            return f"{typed} (an option of graphspec {name})"
    return None


def _typed(command: click.Command | None, option: Option) -> str | None:
    params = command.params if command else ()
    flags = {param.name: param for param in params if isinstance(param, click.Option)}
    if option.keyword not in flags:
        return None
    flag, value = flags[option.keyword], option.value
    if flag.is_flag and value is False:
        return flag.secondary_opts[0] if flag.secondary_opts else f"no {flag.opts[0]}"
    if flag.is_flag or value is None:
        return flag.opts[0]
    values = value if isinstance(value, list | tuple) else [value]
    return f"{flag.opts[0]} {shlex.quote(','.join(map(str, values)))}"


def _refuse_empty_values() -> None:
    """An unset shell variable must not turn ``-o "$FILE"`` into no output at all."""
    context = click.get_current_context()
    for param in context.command.params:
        value = context.params.get(param.name or "")
        if value == "" or (isinstance(value, tuple) and "" in value):
            raise click.BadParameter("it is empty", context, param)


def _shared_options() -> list[click.Option]:
    return [
        _ListedOption(["--json"], is_flag=True, section="Output", help="Print the result as JSON."),
        _ListedOption(
            ["-q", "--quiet"], is_flag=True, section="Output", help="Print no notes or progress."
        ),
        _ListedOption(
            ["--seed"],
            type=click.IntRange(0, 2**32 - 1),
            default=0,
            metavar="N",
            help="Seed of the random numbers; 0 by default.",
        ),
        _ListedOption(
            ["--threads"],
            type=click.IntRange(min=1),
            metavar="N",
            help="Use this many threads; by default, one for each processor available.",
        ),
    ]

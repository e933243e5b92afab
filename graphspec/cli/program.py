"""The list of commands, and the one place where errors become messages and exit statuses."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from graphspec import __version__
from graphspec.runtime.errors import GraphspecError, InputError
from graphspec.runtime.messages import printable

DONE, FAILED, BAD_INPUT = 0, 1, 2

# Each is the function of that name in a module of ``commands``, which is imported only to run it.
COMMANDS = {
    "analyze": ("clusters", "The whole analysis: components, spectrum, k, clusters and cuts."),
    "components": ("measures", "Connected components, checked against the zero eigenvalues."),
    "spectrum": ("measures", "The smallest eigenvalues of a Laplacian, and their vectors."),
    "cluster": ("clusters", "Clusters and their cuts, without the rest of the analysis."),
    "hierarchy": ("clusters", "Groups within groups, from a few down to the finest."),
    "around": ("around", "The tight group round some nodes, such as a few genes."),
    "score": ("measures", "RatioCut, NCut, conductance and modularity of your own partition."),
    "dbscan": ("points", "Dense groups and noise in a table of points."),
    "assign": ("points", "Label new points with a saved model."),
    "generate": ("data", "Write a random graph."),
    "datasets": ("data", "List the bundled data sets, or write one to a file."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            ctx.fail(f"{name!r} is not a command; begin with one of {', '.join(COMMANDS)}")
        return getattr(import_module(f"graphspec.cli.commands.{COMMANDS[name][0]}"), name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, help) for name, (_, help) in COMMANDS.items()])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExamples:\n  graphspec analyze karate\n"
    "  graphspec analyze edges.csv -o nodes.csv --report report.html\n"
    "  graphspec analyze --help",
)
@click.version_option(__version__, message="graphspec %(version)s")
def program() -> None:
    """Spectral analysis of networks and point clouds."""


def execute(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        with program.make_context("graphspec", list(arguments)) as context:
            program.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as request:
        return request.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "graphspec"
        cause = " ".join(error.format_message().split()).rstrip(".")
        return _fail(f"{cause} (see {where} --help)", BAD_INPUT)
    except InputError as error:
        return _fail(error, BAD_INPUT)
    except GraphspecError as error:
        return _fail(error, FAILED)
    except MemoryError:
        return _fail("out of memory; close other programs, or ask for fewer eigenvalues", FAILED)
    except BrokenPipeError:
        # The reader has what it wanted, and files are written before anything is printed.
        _discard_output()
    except OSError as error:
        _discard_output()
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}", FAILED)
    return DONE


def _fail(message: object, status: int) -> int:
    click.echo(f"error: {printable(message)}", err=True)
    return status


def _discard_output() -> None:
    """Keep Python from complaining, as it exits, about text that it could not deliver."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

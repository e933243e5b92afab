"""Progress bars on standard error, shown only on a terminal and only once work drags on."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import click

from graphspec.runtime.messages import printable
from graphspec.runtime.progress import Advance

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

# Quicker work needs no bar, and so never pays for importing rich.
DELAY_SECONDS = 0.7
BAR_WIDTH = 24


@dataclass(eq=False)
class _Stage:
    title: str
    total: float | None
    done: float = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self, steps: float = 1) -> None:
        self.done += steps


class TerminalProgress:
    """One line for each open stage, wiped when the outermost stage ends."""

    def __init__(self) -> None:
        self._stages: list[_Stage] = []
        self._live: Live | None = None
        self._lock = threading.Lock()
        self._began = time.monotonic()

    @contextmanager
    def stage(self, title: str, total: float | None) -> Iterator[Advance]:
        stage = _Stage(printable(title), total)
        timer = threading.Timer(self._began + DELAY_SECONDS - time.monotonic(), self._show)
        with self._lock:
            self._stages.append(stage)
            if len(self._stages) == 1 and sys.stderr.isatty():
                timer.start()
        try:
            yield stage.advance
        finally:
            timer.cancel()
            with self._lock:
                self._stages.remove(stage)
                if self._live and not self._stages:
                    self._live.stop()
                    self._live = None

    def announce(self, message: str) -> None:
        with self._lock:
            if self._live:
                self._live.console.print(printable(message), markup=False, highlight=False)
            else:
                click.echo(printable(message), err=True)

    def _show(self) -> None:
        from rich.console import Console
        from rich.live import Live

        with self._lock:
            if self._stages and not self._live:
                self._live = Live(
                    get_renderable=self._lines,
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                )
                self._live.start(refresh=True)
                # Ctrl-C may end the process with no chance to bring a hidden cursor back.
                self._live.console.show_cursor(True)

    def _lines(self) -> RenderableType:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        lines = Table.grid(padding=(0, 2))
        for stage in list(self._stages):
            bar = ProgressBar(stage.total, stage.done, width=BAR_WIDTH)
            lines.add_row(Text(stage.title), bar, f"{time.monotonic() - stage.started:.0f} s")
        return lines

"""The command as a real process: imports, pipes, terminals and signals."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "graphspec"]
HEAVY = {"numba", "pandas", "pyarrow", "matplotlib", "networkx", "igraph", "sklearn", "rich"}

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def patched(code, *arguments):
    """The command, after some code that stands in for slow work."""
    return [sys.executable, "-c", f"{code}\nfrom graphspec.cli import main\nmain()", *arguments]


def test_a_small_analysis_imports_no_heavy_library():
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    done = subprocess.run(patched(listing, "analyze", "karate"), capture_output=True, text=True)
    assert done.returncode == 0
    assert not HEAVY & set(done.stdout.splitlines()[-1].split())


def test_standard_input_and_a_terminal_without_unicode():
    done = subprocess.run(
        [*COMMAND, "analyze", "-"],
        input="東京 b\nb c\n".encode(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "latin-1"},
    )
    assert done.returncode == 0
    assert b"3 nodes, 2 edges" in done.stdout


@posix
@pytest.mark.parametrize("printed", ["--json", "--output=-"])
def test_a_closed_pipe_ends_quietly_with_the_files_written(printed):
    reader, writer = os.pipe()
    os.close(reader)
    line = [*COMMAND, "cluster", "karate", "-q", printed, "-o", "nodes.json"]
    done = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert len(json.loads(Path("nodes.json").read_text())) == 34


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line_and_status_1():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "datasets"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.count(b"\n") == 1


# Like a long call into LAPACK, this sum never lets Python run a signal handler.
WHILE_COMPUTING = """
import graphspec.cli.commands.clusters as module, itertools
module.run_analysis = lambda *_, **__: print(flush=True) or sum(itertools.repeat(0))
"""
WHILE_WRITING = """
import os, time
os.fsync = lambda _: print(flush=True) or time.sleep(600)
"""


@posix
@pytest.mark.parametrize(
    ("delay", "number"),
    [(WHILE_COMPUTING, "SIGINT"), (WHILE_WRITING, "SIGINT"), (WHILE_WRITING, "SIGTERM")],
    ids=["Ctrl-C while computing", "Ctrl-C while writing", "kill while writing"],
)
def test_a_signal_ends_the_run_and_leaves_earlier_files_whole(delay, number):
    Path("nodes.csv").write_text("earlier work")
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    line = patched(heed + delay, "analyze", "karate", "-o", "nodes.csv")
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.Signals[number])
            assert process.communicate(timeout=60) == (b"", b"")
        finally:
            process.kill()
    assert process.returncode == -signal.Signals[number]
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "nodes.csv": "earlier work"
    }


UNTIL_THE_BAR_IS_SEEN = """
import sys, graphspec.cli.commands.measures as module
from graphspec.runtime.progress import stage
verify = module.verify_multiplicity
def slow(*arguments, **options):
    with stage("[bold]Waiting", total=2):
        sys.stdin.read()
    return verify(*arguments, **options)
module.verify_multiplicity = slow
"""


@posix
def test_long_work_shows_a_bar_on_the_terminal_and_not_in_the_result():
    import select

    screen, terminal = os.openpty()
    line = patched(UNTIL_THE_BAR_IS_SEEN, "components", "karate", "--json")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen(line, env=os.environ | {"TERM": "xterm"}, **pipes) as process:
        shown = b""
        while b"[bold]Waiting" not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 4096)
        output, _ = process.communicate()
    os.close(screen)
    os.close(terminal)
    assert b"[bold]Waiting" in shown
    assert json.loads(output)["components"]["count"] == 1

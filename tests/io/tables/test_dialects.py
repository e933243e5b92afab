"""Every dialect gives the same kite, however the file was saved."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys

import pytest
from file_samples import KITE, UNWEIGHTED, WEIGHTED, edges_of

import graphspec as gs

SAMPLES = WEIGHTED | UNWEIGHTED
SAVINGS = {
    "as written": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "blank last lines": lambda text: (text + "\n\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_dialect_however_saved(read, engine, name):
    expected = KITE if name in WEIGHTED else dict.fromkeys(KITE, 1.0)
    for saving, save in SAVINGS.items():
        graph = read(save(SAMPLES[name]), name)
        assert (graph.nodes, edges_of(graph)) == (["1", "2", "3", "4"], expected), saving


@pytest.mark.parametrize("name", WEIGHTED)
def test_unweighted_keeps_every_edge(read, name):
    assert edges_of(read(WEIGHTED[name], name, unweighted=True)) == dict.fromkeys(KITE, 1.0)


@pytest.mark.parametrize("name", WEIGHTED)
def test_content_decides_on_standard_input(monkeypatch, name):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(WEIGHTED[name].encode())))
    assert edges_of(gs.read("-")) == KITE


def test_small_files_load_no_heavy_library(saved):
    paths = [str(saved(text, name)) for name, text in SAMPLES.items()]
    script = (
        "import sys, graphspec as gs; [gs.read(path) for path in sys.argv[1:]];"
        "print({'pandas', 'networkx', 'igraph', 'numba'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert done.stdout.strip() == "set()", done.stderr

"""Damaged files end in a graph or an InputError, and oversized ones are refused cheaply."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from file_samples import UNWEIGHTED, WEIGHTED, edges_of
from scipy import sparse

import graphspec as gs

SAMPLES = {name: text.encode() for name, text in (WEIGHTED | UNWEIGHTED).items()}
PIECES = [
    *(bytes([code]) for code in b"\0\xff\"'#%*[]<>&{},;.-\t\r\n 0"),
    b"9" * 25,
    b"nan",
    b"\n\n",
]
PIECES += [b"1e999", "²".encode(), "٣".encode(), b"\xef\xbb\xbf"]
MUTANTS = 15


def mutants(data, seed, count=MUTANTS):
    rng = random.Random(seed)
    for _ in range(count):
        mutant = data
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randint(0, len(mutant)), rng.randint(0, len(mutant))
            new = rng.choice(
                [b"", rng.choice(PIECES), rng.choice(PIECES), mutant[other : other + 9]]
            )
            mutant = mutant[:at] + new + mutant[at + rng.choice([0, 0, 1, 1, 5, 10**6]) :]
        yield mutant


def outcome(path):
    try:
        graph = gs.read(path)
    except gs.InputError as error:
        assert "\n" not in str(error)
        return None
    return graph.nodes, edges_of(graph)


@pytest.mark.parametrize("name", SAMPLES)
def test_mutants_are_read_alike_whether_small_or_large(saved, monkeypatch, name):
    for mutant in mutants(SAMPLES[name], name):
        path = saved(mutant, name)
        as_small = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr("graphspec.io.tables.table.CHUNK_SIZE", 24)
            assert outcome(path) == as_small, mutant


def workbook(cells):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def saved_by(save, value):
    save(file := io.BytesIO(), value)
    return file.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: gzip.compress(b"a b\nb c\n", mtime=0),
        lambda: pd.DataFrame({"source": ["a"], "target": ["b"]}).to_parquet(),
        lambda: workbook({"A1": "a", "B1": "b"}),
        lambda: saved_by(np.save, np.eye(3)),
        lambda: saved_by(sparse.save_npz, sparse.eye_array(3, format="csr")),
    ],
)
def test_mutants_of_binary_files(saved, make):
    for mutant in mutants(make(), 0):
        outcome(saved(mutant))


@pytest.mark.parametrize("reader", [gs.read_points, gs.read_partition])
def test_mutants_of_tables(saved, reader):
    for data in (b'Title\nid;x;cluster\n007;1,5;"a"\nb;2;\nc;3,25;a\n', b"1 2\n3 4.5\n"):
        for mutant in mutants(data, 0, 4 * MUTANTS):
            with suppress(gs.InputError):
                reader(saved(mutant))


CAPPED = """
import json, resource, sys, psutil, graphspec as gs
import python_calamine, scipy.linalg
read, messages = gs.read, []
room = psutil.Process().memory_info().vms + 3 * 2**29
resource.setrlimit(resource.RLIMIT_AS, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        messages.append(repr(read(path)))
    except gs.InputError as error:
        messages.append(str(error))
print(json.dumps(messages))
"""


def oversized_files():
    banner = "%%MatrixMarket matrix coordinate pattern general\n"
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    vast_header = saved_by(np.save, np.eye(2)).replace(
        b"(2, 2), }" + b" " * 12, b"(9999999, 9999999), }"
    )
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("format.npy", vast_header)
    return {
        "a.net": ("*Vertices 1000000000000\n*Edges\n1 2\n", "declares 1,000,000,000,000 nodes"),
        "b.net": ("*Vertices 2000000000\n*Edges\n1 2\n", "of memory"),
        "a.mtx": (banner + "1000000000000 1000000000000 1\n1 2\n", "1,000,000,000,000 nodes"),
        "b.mtx": (banner + "2 2 1000000000000\n1 2\n", "1,000,000,000,000 entries"),
        "c.mtx": ("%%MatrixMarket matrix array real symmetric\n900000 900000\n1\n", "entries"),
        "a.graph": ("1000000000000 1\n2\n1\n", "1,000,000,000,000 nodes"),
        "a.graphml": (
            f'<!DOCTYPE g [<!ENTITY e0 "ha">{entities}]><graphml>&e9;</graphml>',
            "entity declaration",
        ),
        "b.graphml": ("<graphml>" + "<graph>" * 10**5, "nested over"),
        "a.gexf": ("<gexf>" + "<nodes>" * 10**5, "nested over"),
        "a.gml": ("graph [" + "a [" * 10**5, "nested over"),
        "a.txt.gz": (gzip.compress(b"1 2\n" * 2**20) * 2500, "expands to over"),
        "a.npy": (vast_header, "too short for the shape"),
        "a.npz": (archive.getvalue(), "too short for the shape"),
        "b.npz": (saved_by(sparse.save_npz, sparse.coo_array((10**12, 10**12))), "declares"),
        "a.xlsx": (workbook({"A1": "a", "XFD1048576": "b"}), "reaches XFD1048576"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_refusals_under_a_cap_on_memory_and_time(saved):
    files = oversized_files()
    paths = [saved(content, name) for name, (content, _) in files.items()]
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for (name, (_, cause)), message in zip(files.items(), json.loads(done.stdout), strict=True):
        assert name in message and cause in message


@pytest.mark.parametrize(("name", "message"), [("absent.csv", "no such file"), (".", "a folder")])
def test_paths_that_are_no_files(tmp_path, name, message):
    with pytest.raises(gs.InputError, match=message):
        gs.read(tmp_path / name)

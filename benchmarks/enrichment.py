"""Enrichment of 10,000 terms in 1,000 modules, from the GMT file to the table."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import graphspec as gs
from benchmarks.harness import Job, Table
from benchmarks.inputs import cached_file

MODULES, SIZE, TERMS = 1_000, 15, 10_000
PLANTED = 8


def write_terms(path: Path) -> None:
    """Terms of 5 to 500 random genes. The first few also have half of one module each."""
    rng, lines = np.random.default_rng(0), []
    for term, size in enumerate(np.geomspace(5, 500, TERMS).astype(int)):
        planted = range(term * SIZE, term * SIZE + PLANTED) if term < MODULES else ()
        genes = {*rng.choice(MODULES * SIZE, size, replace=False), *planted}
        lines.append("\t".join([f"T{term}", f"process {term}", *map(str, genes)]))
    path.write_text("\n".join(lines))


def ours() -> Callable[[], Any]:
    graph = gs.planted_partition([SIZE] * MODULES, degree=8, mixing=0.2, seed=0)
    path = cached_file("terms.gmt", write_terms)
    return lambda: gs.enrich(graph, "block", path)


def has_the_planted_terms(table: Any, _: Any) -> tuple[bool, str]:
    best = table.groupby("cluster")["term"].first().tolist()
    return best == [f"T{term}" for term in range(MODULES)], f"{len(table):,} hits"


def tables() -> Iterator[Table]:
    label = f"{MODULES * SIZE:,} nodes, {MODULES:,} modules, {TERMS:,} terms"
    yield Table("Enrichment", [Job(label, ours, has_the_planted_terms)])

"""The terms that are more common in a cluster than chance explains."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.graph.partition import Partition, PartitionLike, as_partition
from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.runtime.arrays import Floats, Ints, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

if TYPE_CHECKING:
    import pandas as pd

    from graphspec.io.annotations import Annotations, AnnotationsLike

# The customary share of false discoveries to accept.
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True, eq=False)
class Enrichment:
    """The hits: pairs of a cluster and a term, by cluster and then strongest first.

    Attributes:
        graph, partition, annotations: What was tested.
        clusters, terms: Each hit's cluster and term, as numbers.
        measures: Each hit's count, fold, p_value, q_value, cluster_size and term_size.
        tests: How many pairs were tested.
        background: The clustered nodes that have any term.
    """

    graph: Graph = field(repr=False)
    partition: Partition = field(repr=False)
    annotations: Annotations = field(repr=False)
    clusters: Ints = field(repr=False)
    terms: Ints = field(repr=False)
    measures: dict[str, np.ndarray] = field(repr=False)
    tests: int
    background: int

    @property
    def notes(self) -> tuple[Note, ...]:
        """How many names matched."""
        return self.annotations.notes

    @cached_property
    def best(self) -> dict[str, np.ndarray]:
        """Columns with one row a cluster: its strongest hit's term, description, count and q."""
        clusters, first = np.unique(self.clusters, return_index=True)
        hits, k = self.columns(first), self.partition.k
        best = {
            "term": np.full(k, None),
            "description": np.full(k, None),
            "count": np.ma.masked_all(k, np.int64),
            "q_value": np.full(k, np.nan),
        }
        for name, column in best.items():
            column[clusters] = hits[name]
        if not self.annotations.descriptions:
            del best["description"]
        return best

    @cached_property
    def titles(self) -> list[str]:
        """What each cluster is called: its best term, in words if it has any; else nothing."""
        words = self.annotations.descriptions
        return ["" if term is None else str(words.get(term, term)) for term in self.best["term"]]

    def columns(self, hits: Ints | slice = slice(None)) -> dict[str, np.ndarray]:
        """The table that `enrich` returns, or some of its rows."""
        terms = object_array(self.annotations.terms)[self.terms[hits]]
        measures = {name: values[hits] for name, values in self.measures.items()}
        sizes = {name: measures.pop(name) for name in ("cluster_size", "term_size")}
        return {
            "cluster": object_array(self.partition.names)[self.clusters[hits]],
            "term": terms,
            **measures,
            "members": self._members(hits),
            "description": object_array(list(map(self.annotations.descriptions.get, terms))),
            **sizes,
        }

    def to_pandas(self) -> pd.DataFrame:
        """The table that `enrich` returns."""
        import pandas as pd

        return pd.DataFrame(self.columns()).infer_objects()

    def _members(self, hits: Ints | slice) -> np.ndarray:
        """The names of the nodes behind each hit."""
        has, wanted = self.annotations.has.tocoo(), self.clusters[hits].astype(np.int64)
        pairs = self.partition.labels[has.row].astype(np.int64) * has.shape[1] + has.col
        order = np.argsort(pairs, kind="stable")
        starts = np.searchsorted(pairs[order], wanted * has.shape[1] + self.terms[hits])
        names = object_array(self.graph.nodes)[has.row[order]]
        spans = zip(starts.tolist(), self.measures["count"][hits].tolist(), strict=True)
        return object_array([names[start : start + count].tolist() for start, count in spans])


def enrich(
    graph: GraphLike,
    partition: PartitionLike,
    annotations: AnnotationsLike,
    *,
    max_q: float = FALSE_DISCOVERY_RATE,
) -> pd.DataFrame:
    """Find the terms, such as gene functions, that each cluster has more often than by chance.

    Every pair of a cluster and a term gets a one-sided hypergeometric test, against the clustered
    nodes that have any term. The Benjamini-Hochberg correction runs over all pairs.

    Args:
        graph: Anything that `as_graph` takes.
        partition: A result of `cluster`, or any other partition.
        annotations: A GMT file; a file or DataFrame with a node and a term in each row; a node
            attribute's name; or a mapping from terms to nodes, or from nodes to terms. A cell may
            hold several terms, as ``A;B`` or ``A|B``.
        max_q: The largest q-value to list. With 1, every pair that shares a node is listed.

    Returns:
        One row a hit, by cluster and then strongest first: `cluster`, `term`, `count`, `fold`,
        `p_value`, `q_value`, `members`, `description`, `cluster_size` and `term_size`.

    Raises:
        InputError: The annotations cannot be read, or few of their names are the graph's.

    >>> karate = gs.load_dataset("karate")
    >>> enrich(karate, gs.cluster(karate, 2), "club")[["cluster", "term", "count"]]
       cluster     term  count
    0        0  Officer     17
    1        1   Mr. Hi     16
    """
    from graphspec.io.annotations import read_annotations

    if isinstance(max_q, bool) or not isinstance(max_q, Real) or not 0 < max_q <= 1:
        raise InputError(Option("max_q"), f"{max_q!r} is not allowed", "give a share, such as 0.05")
    graph = as_graph(graph)
    terms = read_annotations(graph, annotations)
    return enrichment(graph, partition, terms, max_q=max_q).to_pandas()


def enrichment(
    graph: Graph,
    partition: PartitionLike,
    annotations: Annotations,
    *,
    max_q: float = FALSE_DISCOVERY_RATE,
) -> Enrichment:
    """`enrich`, with annotations that are already matched to the graph."""
    partition, has = as_partition(graph, partition), annotations.has
    rows = np.flatnonzero((partition.labels >= 0) & (np.diff(has.indptr) > 0))
    members = (np.ones(len(rows), np.int32), (partition.labels[rows], rows))
    table = sparse.csr_array(members, (partition.k, graph.n_nodes)) @ has
    in_clusters = np.bincount(partition.labels[rows], minlength=partition.k)
    with_terms, cells = table.sum(axis=0), table.tocoo()
    tests = int(np.count_nonzero(in_clusters)) * int(np.count_nonzero(with_terms))
    draws = np.array([cells.data, in_clusters[cells.row], with_terms[cells.col]], dtype=np.int64)
    hits, p_values, q_values = _discoveries(draws, len(rows), tests, max_q)
    counts, sizes, commons = draws[:, hits]
    folds = counts / sizes * (len(rows) / commons)
    order = np.lexsort((cells.col[hits], -folds, p_values, cells.row[hits]))
    names = ("count", "fold", "p_value", "q_value", "cluster_size", "term_size")
    columns = zip(names, (counts, folds, p_values, q_values, sizes, commons), strict=True)
    measures = {name: values[order] for name, values in columns}
    clusters, terms = cells.row[hits[order]], cells.col[hits[order]]
    return Enrichment(graph, partition, annotations, clusters, terms, measures, tests, len(rows))


def _discoveries(draws: Ints, total: int, tests: int, max_q: float) -> tuple[Ints, Floats, Floats]:
    """Of columns of count, cluster size and term size, those up to ``max_q``, with p and q."""
    from scipy.special import gammaln
    from scipy.stats import hypergeom

    factorials = gammaln(np.arange(1, total + 2))

    def ways(n: Ints | int, k: Ints) -> Floats:
        return factorials[n] - factorials[k] - factorials[n - k]

    counts, sizes, commons = draws
    exactly = ways(commons, counts) + ways(total - commons, sizes - counts) - ways(total, sizes)
    # A tail is slow to sum, and at least its first term. So most pairs are ruled out by that term
    # alone, which is halved to be safe from rounding.
    possible = np.flatnonzero(_benjamini_hochberg(np.exp(exactly) / 2, tests) <= max_q)
    distinct, test = np.unique(draws[:, possible], axis=1, return_inverse=True)
    p_values = hypergeom.sf(distinct[0] - 1, total, distinct[2], distinct[1])[test.ravel()]
    q_values = _benjamini_hochberg(p_values, tests)
    kept = q_values <= max_q
    return possible[kept], p_values[kept], q_values[kept]


def _benjamini_hochberg(p_values: Floats, tests: int) -> Floats:
    """The tests that are not listed have larger p: they count, and need not be stored."""
    rising = np.argsort(p_values)
    scaled = np.minimum(p_values[rising] * tests / np.arange(1, len(rising) + 1), 1.0)
    q_values = np.empty(len(rising))
    q_values[rising] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values

"""Our partition side by side with known groups, other partitions and Leiden's communities."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.clustering.cluster import Clustering, cluster, cluster_with
from graphspec.graph.components import number_by_size
from graphspec.graph.graph import Graph
from graphspec.graph.partition import Partition, PartitionLike, as_partition
from graphspec.io.annotations import Annotations, as_annotations, is_several
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.measures.agreement import (
    adjusted_rand_index,
    contingency,
    normalized_mutual_information,
)
from graphspec.measures.enrichment import enrichment
from graphspec.measures.score import Score, score
from graphspec.runtime.arrays import Ints, object_array
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.seeding import seeded_igraph
from graphspec.runtime.threads import using_threads

if TYPE_CHECKING:
    import pandas as pd

Others: TypeAlias = "PartitionLike | Mapping[str, PartitionLike]"

LEIDEN = "leiden"
# More groups than this are rarely meant as clusters, and would take as many eigenvectors.
MAX_REPEATED_K = 200


@dataclass(frozen=True)
class Enriched:
    """One value that is over-represented in one cluster.

    Attributes:
        cluster: The cluster's number, or its name in a partition that has names.
        value: The attribute's value, or one part of a value such as ``A;B``.
        count: The cluster's nodes with this value.
        cluster_size: The cluster's nodes with any value.
        value_size: The nodes with this value in any cluster.
        fold: ``count`` over the count that chance would give.
        p_value: The chance of ``count`` or more in a random draw of ``cluster_size`` nodes.
        q_value: The p-value after the Benjamini-Hochberg correction for all pairs tested.
    """

    cluster: Any
    value: Any
    count: int
    cluster_size: int
    value_size: int
    fold: float
    p_value: float
    q_value: float


@dataclass(frozen=True, eq=False)
class AtSameK:
    """Our partition into as many clusters as the other has, and their agreement."""

    score: Score
    ari: float
    nmi: float


@dataclass(frozen=True, eq=False)
class Compared:
    """One other partition beside ours.

    Attributes:
        name: The attribute's name, "leiden", or the caller's title.
        score: Its cuts and modularity; ``score.names`` are its values.
        ari: Its adjusted Rand index with ours.
        nmi: Its normalised mutual information with ours.
        compared: The nodes that both assign, on which the agreement is measured.
        contingency: The nodes that each of our clusters (rows) shares with each of its values.
        ours_at_k: Ours repeated at its k; None where that cannot be done.
        enrichment: The values that are over-represented in our clusters; empty for Leiden.
        terms: Its values, as they were tested for that; None for Leiden.
    """

    name: str
    score: Score
    ari: float
    nmi: float
    compared: int
    contingency: sparse.csr_array = field(repr=False)
    ours_at_k: AtSameK | None = field(repr=False)
    enrichment: tuple[Enriched, ...] = field(repr=False)
    terms: Annotations | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Comparison(Displayable):
    """Our partition and the others, which ``comparison[name]`` looks up."""

    ours: Score
    others: tuple[Compared, ...]
    notes: tuple[Note, ...] = ()

    def __getitem__(self, name: str) -> Compared:
        return {other.name: other for other in self.others}[name]

    def columns(self) -> dict[str, np.ndarray]:
        """The summary table. Ours at another's k follows that one, with their ARI and NMI."""
        rows = [("ours", self.ours, np.nan, np.nan)]
        for other in self.others:
            rows.append((other.name, other.score, other.ari, other.nmi))
            if (again := other.ours_at_k) and again.score is not self.ours:
                rows.append((f"ours at the k of {other.name}", again.score, again.ari, again.nmi))
        titles, scores, aris, nmis = zip(*rows, strict=True)
        measures = ("k", "ratio_cut", "ncut", "modularity")
        return {
            "partition": object_array(titles),
            **{name: np.array([getattr(score, name) for score in scores]) for name in measures},
            "ari": np.array(aris),
            "nmi": np.array(nmis),
        }

    def to_pandas(self) -> "pd.DataFrame":
        """The summary table."""
        import pandas as pd

        return pd.DataFrame(self.columns()).infer_objects()

    def contingency_table(self, name: str) -> "pd.DataFrame":
        """The number of nodes in each of our clusters (rows) with each of the other's values."""
        import pandas as pd

        other = self[name]
        what = f"a table of {self.ours.k:,} × {other.score.k:,} counts"
        require_memory(8 * self.ours.k * other.score.k, what, "use the sparse .contingency")
        return pd.DataFrame(
            other.contingency.toarray(),
            index=pd.Index(self.ours.names, name="cluster", tupleize_cols=False),
            columns=pd.Index(other.score.names, name=name, tupleize_cols=False),
        )

    def enrichment_table(self, name: str) -> "pd.DataFrame":
        """The other's values that are over-represented in our clusters, one row each."""
        import pandas as pd

        rows: list[dict[str, Any]] = [asdict(found) for found in self[name].enrichment]
        return pd.DataFrame(rows, columns=[column.name for column in fields(Enriched)])


def compare(
    graph: GraphLike,
    ours: "PartitionLike | None" = None,
    others: Others = LEIDEN,
    *,
    ignore: object = (),
    seed: int = 0,
    threads: int | None = None,
) -> Comparison:
    """Set a partition beside others: cuts, modularity, agreement and enrichment.

    Args:
        graph: Anything that ``as_graph`` takes.
        ours: A result of ``cluster``, by default that of its defaults, or any partition. Only a
            result of ``cluster`` can be repeated at the others' k.
        others: "leiden", a node attribute's name, a list of such names, one partition, or a
            mapping from titles to any of these.
        ignore: A value, or several, that mean "not known" in the others, such as "unknown".
        seed: Fixes Leiden's random choices, and ours if ``ours`` is left out.
        threads: How many to use; by default all that this process may.

    Returns:
        Our measures, and for each other its own with their agreement. `to_pandas()` sums them up.

    Raises:
        InputError: If a partition does not match the graph's nodes.

    >>> round(compare(gs.load_dataset("karate"), others="club")["club"].ari, 2)
    0.88
    """
    check_count("seed", seed, 0)
    require_leiden(graph, others)
    with using_threads(threads):
        graph = as_graph(graph)
        partitions = check_others(graph, others, ignore)
        return compare_with(
            graph, cluster(graph, seed=seed) if ours is None else ours, partitions, seed
        )


def compare_with(
    graph: Graph, ours: PartitionLike, others: Mapping[str, Partition | str], seed: int
) -> Comparison:
    """``compare``, with the others as `check_others` gives them."""
    comparer, compared = _Comparer(graph, ours), []
    for title, other in others.items():
        with stage("Comparing"):
            given = isinstance(other, Partition)
            partition = as_partition(graph, other if given else leiden(graph, seed=seed))
            compared.append(comparer.beside(title, partition, enrich=given))
    return Comparison(comparer.ours, tuple(compared), tuple(comparer.notes))


def compare_again(graph: Graph, comparison: Comparison, ours: PartitionLike) -> Comparison:
    """The same others beside another partition of ours."""
    scored = score(graph, ours, bounds=False)
    others = (
        _compared(graph, scored, other.name, other.score, other.terms, other.ours_at_k)
        for other in comparison.others
    )
    return Comparison(scored, tuple(others), comparison.notes)


def _compared(
    graph: Graph,
    ours: Score,
    title: str,
    theirs: Score,
    terms: Annotations | None,
    ours_at_k: AtSameK | None = None,
) -> Compared:
    table, enriched = contingency(ours.labels, theirs.labels), []
    if terms:
        hits = enrichment(graph, Partition(ours.labels, ours.names), terms).columns()
        hits |= {"value": hits["term"], "value_size": hits["term_size"]}
        enriched = list(map(Enriched, *(hits[one.name].tolist() for one in fields(Enriched))))
    ari, nmi = _agreement(ours, theirs)
    return Compared(
        title, theirs, ari, nmi, int(table.sum()), table, ours_at_k, tuple(enriched), terms
    )


class _Comparer:
    """Holds our partition, its repeats at other k, and the notes so far."""

    def __init__(self, graph: Graph, ours: Any) -> None:
        self.graph, self.ours = graph, score(graph, ours, bounds=False)
        self.clustering = ours if isinstance(ours, Clustering) else None
        self.repeats = {self.ours.k: self.ours}
        self.notes: list[Note] = []

    def beside(self, title: str, partition: Partition, *, enrich: bool) -> Compared:
        theirs = score(self.graph, partition, bounds=False)
        terms = as_annotations(partition) if enrich else None
        found = _compared(self.graph, self.ours, title, theirs, terms)
        if not found.compared:
            raise InputError(title, "it labels no node that is in a cluster", "check its values")
        self.notes += [note.about(title) for note in partition.notes]
        if theirs.unassigned:
            text = (
                f"No value for {counted(theirs.unassigned, 'node')}, left out of the agreement and "
                "counted as outside every group in the cuts"
            )
            self.notes.append(Note(text, place=title))
        if several := next(filter(is_several, partition.names), None):
            text = (
                f"A value such as {several!r} counts for each of its parts in the enrichment, "
                "and as one group in the agreement and the cuts"
            )
            self.notes.append(Note(text, place=title))
        # Groups that lie wholly in components we set aside add nothing to their cuts.
        repeat = self._repeat(title, np.count_nonzero(found.contingency.sum(axis=0)), theirs.k)
        at_k = AtSameK(repeat, *_agreement(repeat, theirs)) if repeat else None
        return replace(found, ours_at_k=at_k)

    def _repeat(self, title: str, groups: int | np.integer, all_groups: int) -> Score | None:
        """Our partition into as many clusters, since cut values grow with k."""
        k = int(groups)
        if self.clustering is None:
            return None
        if k not in self.repeats:
            if k > MAX_REPEATED_K:
                self.notes.append(
                    Note(f"{k:,} groups are too many to repeat ours at that k", place=title)
                )
                return None
            try:
                same = self.clustering.graph is self.graph
                again = (
                    self.clustering.at(k)
                    if same
                    else cluster_with(self.clustering.settings, self.graph, k)
                )
            except InputError as error:  # a sweep or an estimator is bound to its own k
                self.notes.append(
                    Note((f"Ours was not repeated at k = {k}, as ", error.text), place=title)
                )
                return None
            self.repeats[k] = score(self.graph, again, bounds=False)
        if k < all_groups:
            text = (
                f"Of its {all_groups:,} groups, the nodes that we cluster are in {k:,}, "
                f"so ours is repeated at k = {k:,}"
            )
            self.notes.append(Note(text, place=title))
        return self.repeats[k]


def _agreement(first: Score, second: Score) -> tuple[float, float]:
    pair = first.labels, second.labels
    return adjusted_rand_index(*pair), normalized_mutual_information(*pair)


def check_others(graph: Graph, others: Any, ignore: Any = ()) -> dict[str, Partition | str]:
    """Each of ``compare``'s others by title: as a Partition, or as "leiden", which runs later."""
    ignore = list(ignore) if isinstance(ignore, Iterable) and not _is_text(ignore) else [ignore]
    return {
        title: _partition(graph, title, source, ignore)
        for title, source in _titled(graph, others).items()
    }


def require_leiden(graph: GraphLike, others: Any) -> None:
    """Refuse Leiden for edges that would be held elsewhere, before they are loaded."""
    sources = others.values() if isinstance(others, Mapping) else others
    if not isinstance(others, Mapping | list | tuple):
        sources = [others]
    if LEIDEN in filter(_is_text, sources) and not isinstance(graph, Graph):
        require_edges(graph, LEIDEN)


def _titled(graph: Graph, others: Any) -> dict[str, Any]:
    """Tell a list or mapping of partitions from one partition that is a list or a mapping."""

    def is_source(value: Any) -> bool:
        if isinstance(value, str):
            return value == LEIDEN or value in graph.attributes
        return is_dataclass(value) or isinstance(value, Iterable)

    if isinstance(others, str):
        return {others: others}
    if not isinstance(others, list | tuple | Mapping) or not all(map(_is_text, others)):
        return {"other": others}
    if isinstance(others, Mapping):
        by_node = not all(map(is_source, others.values())) and any(
            str(node) in others for node in graph.nodes
        )
        return {"other": others} if by_node else dict(others)
    named = len(others) < graph.n_nodes or all(map(is_source, others))
    return {name: name for name in others} if named else {"other": others}


def _partition(graph: Graph, title: str, source: Any, ignored: list[Any]) -> Partition | str:
    says_leiden = _is_text(source) and source == LEIDEN
    if says_leiden and LEIDEN not in graph.attributes:
        require_edges(graph, LEIDEN)
        graph.require_unsigned(LEIDEN)
        return LEIDEN
    if _is_text(source) and source not in graph.attributes:
        known = ", ".join(map(repr, [*graph.attributes, LEIDEN]))
        raise InputError(
            Option("compare"), f"no node attribute is called {source!r}", f"choose from {known}"
        )
    try:
        whole = as_partition(graph, source)
        partition = as_partition(graph, whole, unassigned=ignored)
    except InputError as error:
        raise InputError(title, error.text, error.remedy) from None
    notes = list(partition.notes)
    if says_leiden:
        notes.append(Note("This is the node attribute, not a new run of Leiden"))
    if ignored and partition.k == whole.k:
        notes.append(Note(f"No node has a value to ignore ({', '.join(map(repr, ignored))})"))
    return replace(partition, notes=tuple(notes))


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def leiden(graph: Graph, *, seed: int = 0) -> Ints:
    """Leiden's communities by modularity at resolution 1, numbered by falling size."""
    import igraph

    source, target, weights = graph.edges()
    network = igraph.Graph(n=graph.n_nodes, edges=np.column_stack([source, target]))
    # Leiden's random choices depend on the unit of weight.
    relative = (weights / weights.mean()).tolist() if graph.weighted else None
    with seeded_igraph(seed):
        found = network.community_leiden(objective_function="modularity", weights=relative)
    return number_by_size(np.array(found.membership))

"""How much of a clustering survives when the edges are resampled."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from graphspec.clustering.cluster import Clustering, cluster, cluster_with
from graphspec.graph.graph import Graph
from graphspec.graph.partition import as_labels
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.measures.agreement import adjusted_rand_index, best_jaccard, stays_in_place
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.messages import Note
from graphspec.runtime.progress import reporting, stage
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import using_threads

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Stability(Displayable):
    """The agreement of a clustering with its repeats on resampled edges; 1 is perfect.

    Attributes:
        resamples: The number of repeats.
        ari: The mean of ``aris``.
        aris: Each repeat's adjusted Rand index with the clustering.
        clusters: For each cluster, the mean Jaccard index with its closest match in a repeat.
        nodes: For each node, the share of repeats that keep it in its cluster; NaN if unassigned.
        labels: The clustering that was tested.
        graph: The graph, which names the rows.
    """

    resamples: int
    ari: float
    aris: Floats = field(repr=False)
    clusters: Floats
    nodes: Floats = field(repr=False)
    labels: Ints = field(repr=False)
    graph: Graph = field(repr=False)
    notes: tuple[Note, ...] = ()

    def to_pandas(self) -> "pd.DataFrame":
        """The table of nodes: name, cluster and stability."""
        import pandas as pd

        clusters = pd.arrays.IntegerArray(self.labels, self.labels < 0)
        return pd.DataFrame(
            {"node": self.graph.nodes, "cluster": clusters, "stability": self.nodes}
        )


def stability(
    graph: GraphLike,
    clustering: Clustering | None = None,
    *,
    resamples: int = 20,
    seed: int = 0,
    threads: int | None = None,
) -> Stability:
    """Repeat a clustering, with its k and options, on bootstrap resamples of the edges.

    Args:
        graph: Anything that ``as_graph`` takes.
        clustering: A result of ``cluster`` on this graph; by default, that of its defaults.
        resamples: How often to repeat it.
        seed: Fixes the resamples, and the seed of each repeat.
        threads: How many to use; by default all that this process may.

    Returns:
        The mean adjusted Rand index `ari`, and the stability of the `clusters` and the `nodes`.

    Raises:
        InputError: If `clustering` is not a result of ``cluster`` on this graph.

    >>> stability(gs.load_dataset("karate"), resamples=5).ari > 0.5
    True
    """
    require_edges(graph, "stability")
    resamples = check_count("resamples", resamples)
    check_count("seed", seed, 0)
    with using_threads(threads):
        graph = as_graph(graph)
        if clustering is None:
            clustering = cluster(graph, seed=seed)
        if not isinstance(clustering, Clustering):
            raise InputError(
                "clustering",
                f"this {type(clustering).__name__} cannot be repeated on other edges",
                "pass the result of cluster()",
            )
        return stability_of(graph, clustering, resamples, seed)


def stability_of(graph: Graph, clustering: Clustering, resamples: int, seed: int) -> Stability:
    """``stability``, with arguments that are already checked."""
    labels, rng = as_labels(graph, clustering), generator(seed)
    aris, jaccards, stayed = np.empty(resamples), np.zeros(clustering.k), np.zeros(len(labels))
    with stage("Resampling", resamples) as advance, reporting(None):
        for i in range(resamples):
            settings = replace(clustering.settings, seed=int(rng.integers(2**31)))
            again = cluster_with(
                settings, graph.resampled(rng), clustering.scale or clustering.k
            ).labels
            aris[i] = adjusted_rand_index(labels, again)
            jaccards += best_jaccard(labels, again)
            stayed += stays_in_place(labels, again)
            advance()
    nodes = np.where(labels < 0, np.nan, stayed / resamples)
    forced = clustering.ncut == 0
    notes = (
        (Note("No edge joins two clusters, so resampling edges tests nothing"),) if forced else ()
    )
    return Stability(
        resamples, float(aris.mean()), aris, jaccards / resamples, nodes, labels, graph, notes
    )

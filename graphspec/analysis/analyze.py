"""The main job: components, spectrum, the choice of k, clusters and their cuts."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspec import __version__
from graphspec.analysis import compare as comparing
from graphspec.analysis import stability as resampling
from graphspec.analysis.compare import check_local, check_others
from graphspec.analysis.tables import Columns, Tables, as_frame
from graphspec.clustering.cluster import Clustering, cluster
from graphspec.clustering.settings import Options, check_k
from graphspec.io.objects.convert import as_graph, require_edges
from graphspec.measures.components import components
from graphspec.measures.score import Score, score
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import check_count
from graphspec.runtime.messages import counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads
from graphspec.spectral.multiplicity import verify_multiplicity
from graphspec.spectral.spectrum import Spectrum, nonzero_spectrum

if TYPE_CHECKING:
    import pandas as pd

    from graphspec.analysis.compare import Comparison
    from graphspec.analysis.stability import Stability
    from graphspec.clustering.choice import KChoice
    from graphspec.clustering.cluster import Clustering
    from graphspec.graph.components import Components
    from graphspec.graph.graph import Graph
    from graphspec.measures.score import Score
    from graphspec.runtime.arrays import Floats, Ints
    from graphspec.spectral.multiplicity import Multiplicity
    from graphspec.spectral.spectrum import Spectrum


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Displayable):
    """Everything that ``analyze`` found. Printing it gives what the command prints.

    Attributes:
        graph: The graph, which names the rows.
        components: Its connected components.
        multiplicity: The check that eigenvalue 0 occurs once for each of them.
        spectrum: The smallest non-zero eigenpairs, and the count of zeros.
        clustering: The partition, with its embedding.
        score: Its cuts, in total and for each cluster, with their lower bounds.
        comparison: The other partitions beside it, if any were given.
        stability: Its agreement under resampling, if that was asked for.
        settings: Every option, and graphspec's version.
    """

    graph: Graph
    components: Components
    multiplicity: Multiplicity
    spectrum: Spectrum
    clustering: Clustering
    score: Score
    comparison: Comparison | None
    stability: Stability | None
    settings: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Analysis: {counted(self.graph.n_nodes, 'node')} in {counted(self.k, 'cluster')}>"

    def __str__(self) -> str:
        from graphspec.report.views.base import text_of

        return text_of(self._view())

    @property
    def k(self) -> int:
        """The number of clusters."""
        return self.clustering.k

    @property
    def labels(self) -> Ints:
        """Each node's cluster; -1 for a node that was set aside."""
        return self.clustering.labels

    @property
    def choice(self) -> KChoice:
        """The ranked eigengaps, each with the cuts of its partition."""
        assert self.clustering.choice is not None
        return self.clustering.choice

    @property
    def eigenvalues(self) -> Floats:
        """The spectrum from its start: one 0 for each component, then ``spectrum.values``."""
        return np.append(np.zeros(self.spectrum.zeros), self.spectrum.values)

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was dropped, merged, guessed or left out, each said once."""
        parts = (self.clustering, self.score, self.comparison, self.stability)
        return tuple(dict.fromkeys(note for part in parts if part for note in part.notes))

    @cached_property
    def tables(self) -> Tables:
        """The source of the node table and the cluster table."""
        return Tables(self.graph, self.labels, self.stability, self.clustering.cuts)

    def node_columns(self) -> Columns:
        """The node table as arrays."""
        return self.tables.node_columns()

    def cluster_columns(self) -> Columns:
        """The cluster table as arrays."""
        return self.tables.cluster_columns()

    def node_table(self) -> pd.DataFrame:
        """Each node's cluster, component, degree, rank, participation and attributes."""
        return as_frame(self.node_columns())

    def cluster_table(self) -> pd.DataFrame:
        """Each cluster's size, volume, cut, conductance and most central members."""
        return as_frame(self.cluster_columns())

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        from graphspec.report.records import plain
        from graphspec.report.views.base import record_of

        return plain(record_of(self._view()))

    def write_report(self, path: str | os.PathLike[str], *, title: str | None = None) -> None:
        """Write one self-contained HTML page."""
        from graphspec.report.html.page import write_report

        write_report(self, path, title=title)


# Each lower bound needs its own Laplacian's eigenvalues. Above this, a second solve takes seconds.
BOTH_BOUNDS_EDGES = 2_000_000


def analyze(
    graph: Any,
    k: int | str = "auto",
    *,
    n: int = 20,
    laplacian: str = "symmetric",
    tol: float = 1e-4,
    compare: Any = None,
    ignore: Any = (),
    stability: int = 0,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> Analysis:
    """Analyse a graph from its components to its clusters.

    Args:
        graph: Whatever ``as_graph`` takes.
        k: The number of clusters, or "auto" for the best eigengap. Gaps are ranked either way.
        n: How many non-zero eigenvalues to report.
        laplacian: The one to report: "symmetric", "unnormalized" or "random-walk".
        tol: The relative accuracy of the reported eigenvalues.
        compare: Node attributes' names, "leiden", a partition, or a mapping from titles to these.
        ignore: Values of the compared partitions that mean no group, such as "unknown".
        stability: How many times to resample the edges and cluster again.
        seed: Fixes every random choice.
        threads: How many to use; by default all that this process may.
        options: Those of ``cluster``: ``method``, ``operator``, ``assign``, ``refine``,
            ``rule``, ``max_k``, ``keep_small`` and ``solver``.

    >>> analyze([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]).labels
    array([0, 0, 1, 1])
    """
    # Whatever can be refused is refused now, not after the loading or the solves.
    settings = vars(Options(seed=seed, **options))
    check_count("n", n)
    if check_count("stability", stability, 0) or settings["assign"] == "sweep":
        require_edges(graph, "stability" if stability else "assign")
    check_local(graph, compare)
    with using_threads(threads):
        graph = as_graph(graph)
        check_k(k, graph)
        others = {} if compare is None else check_others(graph, compare, ignore)

        with stage("Computing the spectrum"):
            spectrum = nonzero_spectrum(graph, n, laplacian=laplacian, tol=tol, seed=seed)
        multiplicity = verify_multiplicity(graph, spectrum=spectrum, seed=seed)
        clustering = cluster(graph, k, candidates=True, spectrum=spectrum, **settings)
        cuts = _bounded_cuts(clustering, spectrum, seed)

        comparison = resampled = None
        if others:
            comparison = comparing.compare(graph, clustering, others, ignore=ignore, seed=seed)
        if stability:
            resampled = resampling.stability(graph, clustering, resamples=stability, seed=seed)

        reported = {"n": n, "laplacian": laplacian, "tol": tol}
        evidence = {"compare": list(others), "ignore": ignore, "stability": stability}
        return Analysis(
            graph=graph,
            components=components(graph),
            multiplicity=multiplicity,
            spectrum=spectrum,
            clustering=clustering,
            score=cuts,
            comparison=comparison,
            stability=resampled,
            settings={"k": k, **settings, **reported, **evidence, "version": __version__},
        )


def _bounded_cuts(clustering: Clustering, spectrum: Spectrum, seed: int) -> Score:
    """The cuts with both lower bounds; on a very large graph or a cluster, with the method's."""
    graph = clustering.graph
    aim, other = ("ratiocut", "NCut") if clustering.method == "ratiocut" else ("ncut", "RatioCut")
    both = graph.in_memory and graph.n_edges <= BOTH_BOUNDS_EDGES
    with stage("Bounding the cuts"):
        found = score(graph, clustering, bounds=both or [aim], spectrum=spectrum, seed=seed)
    note = f"Left out the lower bound on {other}, which takes another solve; `score` computes it."
    return found if both else replace(found, notes=(*found.notes, note))

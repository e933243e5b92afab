"""The main job: components, spectrum, the choice of k, clusters and their cuts."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspec import __version__
from graphspec.analysis.compare import (
    Comparison,
    Others,
    check_others,
    compare_with,
    require_leiden,
)
from graphspec.analysis.stability import Stability, stability_of
from graphspec.analysis.tables import Columns, Tables, as_frame
from graphspec.clustering.assign.rows import FinalStep
from graphspec.clustering.choice import KChoice, textbook_k
from graphspec.clustering.cluster import Clustering, clustering_by
from graphspec.clustering.gaps import FIRST_VALUES
from graphspec.clustering.methods import method_for
from graphspec.clustering.settings import K, MethodName, Rule, Settings
from graphspec.graph.components import Components
from graphspec.graph.graph import Graph
from graphspec.graph.partition import as_partition
from graphspec.io.annotations import AnnotationsLike, read_annotations
from graphspec.io.objects.convert import GraphLike, require_edges
from graphspec.measures.components import components
from graphspec.measures.cuts import OBJECTIVES
from graphspec.measures.enrichment import Enrichment, enrichment
from graphspec.measures.score import Score, score_partition
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import check_choice, check_count
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads
from graphspec.spectral.multiplicity import Multiplicity, check_multiplicity
from graphspec.spectral.operator import LAPLACIANS, Laplacian
from graphspec.spectral.solver import DEFAULT_TOL, DENSE_IS_AFFORDABLE, SolverName
from graphspec.spectral.spectra import Spectra, check_tol
from graphspec.spectral.spectrum import SimilarityOperator, Spectrum, laplacian_spectrum

if TYPE_CHECKING:
    import pandas as pd

# Each lower bound needs its own Laplacian's eigenvalues. Above this, a second solve takes seconds.
BOTH_BOUNDS_EDGES = 2_000_000
# Up to here a few more eigenvalues cost little, so the bounds reach every candidate for k.
CANDIDATE_BOUNDS_EDGES = 20_000
# On a large graph the bounds rest on at most this many eigenvalues.
BOUND_EIGENVALUES = 30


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
        enrichment: The terms that each cluster is rich in, if annotations were given.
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
    enrichment: Enrichment | None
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
        """The spectrum from its start: its zeros, then ``spectrum.values``."""
        return np.append(np.zeros(self.spectrum.zeros), self.spectrum.values)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Whatever was dropped, merged, guessed or left out, each said once."""
        parts = (self.clustering, self.score, self.comparison, self.enrichment, self.stability)
        return tuple(dict.fromkeys(note for part in parts if part for note in part.notes))

    @cached_property
    def tables(self) -> Tables:
        """The source of the node table and the cluster table."""
        return Tables(
            self.graph, self.labels, self.stability, self.clustering.cuts, self.enrichment
        )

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


def analyze(
    graph: GraphLike,
    k: K = "auto",
    *,
    method: MethodName = "auto",
    operator: SimilarityOperator | None = None,
    assign: FinalStep = "kmeans",
    refine: bool = True,
    rule: Rule = "auto",
    max_k: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    keep_small: bool = False,
    solver: SolverName = "auto",
    n: int = FIRST_VALUES,
    laplacian: Laplacian = "symmetric",
    tol: float = DEFAULT_TOL,
    compare: Others | None = None,
    ignore: object = (),
    annotations: AnnotationsLike | None = None,
    stability: int = 0,
    seed: int = 0,
    threads: int | None = None,
) -> Analysis:
    """Analyse a graph from its components to its clusters.

    Args:
        graph: Whatever ``as_graph`` takes.
        k: The number of clusters, "auto" or "fine". The gaps are ranked either way.
        method, operator, assign, refine, rule, max_k: As for ``cluster``.
        min_size, max_size, keep_small, solver: Likewise.
        n: How many non-zero eigenvalues to report.
        laplacian: The one to report: "symmetric", "unnormalized" or "random-walk".
        tol: The relative accuracy of the reported eigenvalues.
        compare: Node attributes' names, "leiden", a partition, or a mapping from titles to these.
        ignore: Values of the compared partitions that mean no group, such as "unknown".
        annotations: Terms that name the clusters, such as a GMT file; see `enrich`.
        stability: How many times to resample the edges and cluster again.
        seed: Fixes every random choice.
        threads: How many to use; by default all that this process may.

    Returns:
        Everything that was found. Print it, draw it with `plot`, or take its `node_table()`.

    Raises:
        InputError: If an argument is not allowed. That is checked before any long work.
        ConvergenceError: If the eigensolver cannot reach `tol`.

    >>> analyze([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]).labels
    array([0, 0, 1, 1])
    """
    settings = Settings(
        method=method,
        operator=operator,
        assign=assign,
        refine=refine,
        rule=rule,
        max_k=max_k,
        min_size=min_size,
        max_size=max_size,
        keep_small=keep_small,
        solver=solver,
        seed=seed,
    )
    check_count("n", n)
    check_choice("laplacian", laplacian, LAPLACIANS)
    check_tol(tol)
    if check_count("stability", stability, 0):
        require_edges(graph, Option("stability"))
    require_leiden(graph, compare)
    with using_threads(threads):
        graph = settings.graph_from(graph, k)
        others = {} if compare is None else check_others(graph, compare, ignore)
        terms = None if annotations is None else read_annotations(graph, annotations)

        spectra = Spectra(graph, seed, solver)
        with spectra.working():
            # The partitions come first: the exact spectrum can then start from their vectors.
            clustering = clustering_by(method_for(spectra, settings), k, candidates=True)
            spectrum, multiplicity, cuts = _evidence(clustering, n, laplacian, tol)
            comparison = compare_with(graph, clustering, others, seed) if others else None
        resampled = stability_of(graph, clustering, stability, seed) if stability else None

    reported = {"n": n, "laplacian": laplacian, "tol": tol}
    asked = {"compare": list(others), "ignore": ignore, "stability": stability}
    return Analysis(
        graph=graph,
        components=components(graph),
        multiplicity=multiplicity,
        spectrum=spectrum,
        clustering=clustering,
        score=cuts,
        comparison=comparison,
        enrichment=enrichment(graph, clustering, terms) if terms else None,
        stability=resampled,
        settings={"k": k, **vars(settings), **reported, **asked, "version": __version__},
    )


def _evidence(
    clustering: Clustering, n: int, laplacian: Laplacian, tol: float
) -> tuple[Spectrum, Multiplicity, Score]:
    """What the plain Laplacians say: their spectrum, the check, the textbook's k and the bounds."""
    graph, method, choice = clustering.graph, clustering.made_by, clustering.choice
    assert choice is not None
    spectra, reach = method.spectra, max(clustering.k, *(one.k for one in choice.candidates))
    both = graph.in_memory and graph.n_edges <= BOTH_BOUNDS_EDGES
    objectives = OBJECTIVES if both else (method.objective,)
    zeros = int(
        graph.balance.balanced[np.unique(graph.components.labels[clustering.labels >= 0])].sum()
    )
    wanted = reach if graph.n_edges <= CANDIDATE_BOUNDS_EDGES else clustering.k
    solved = max(
        min(wanted, zeros + BOUND_EIGENVALUES),
        clustering.k * (graph.n_nodes <= DENSE_IS_AFFORDABLE),
    )
    with stage("Computing the spectrum"):
        # One solve serves all that need this Laplacian, if it is as wide as the widest need.
        if laplacian != "unnormalized" and "ncut" in objectives:
            spectra.values(spectra.normalized, max(n, solved - zeros), tol=min(tol, DEFAULT_TOL))
        spectrum = laplacian_spectrum(spectra, n, laplacian, tol, skip_zeros=True)
        textbook_k(choice, method)
    with stage("Bounding the cuts"):
        cuts = score_partition(spectra, as_partition(graph, clustering), objectives, solved)
    if not both:
        other = "NCut" if method.objective == "ratiocut" else "RatioCut"
        text = f"Left out the lower bound on {other}, which takes another solve"
        cuts = replace(cuts, notes=(*cuts.notes, Note(text, "`score` computes it")))
    return spectrum, check_multiplicity(spectra), cuts

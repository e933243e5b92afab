"""A cluster gives the answers of one machine, even when a worker dies."""

import os
import signal
from itertools import count

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.analysis.tables import node_columns
from graphspec.distributed.held import HeldMatrix


def planted(size, blocks, seed=1):
    return gs.planted_partition([size] * blocks, degree=24, mixing=0.1, seed=seed).to_pandas()


def disconnected():
    """A large component, one of under an eighth of the edges, and many pairs and triples."""
    middle = gs.planted_partition([800] * 2, degree=8, mixing=0.1, seed=2).to_pandas()
    crumbs = pd.DataFrame({"source": np.arange(60), "target": np.arange(60) // 2 + 59, "weight": 1})
    parts = [planted(1500, 3), middle.add([5000, 5000, 0]), crumbs.add([9000, 9000, 0])]
    edges = pd.concat(parts).sample(frac=1, random_state=0, ignore_index=True)
    return edges.assign(weight=np.random.default_rng(0).uniform(1, 3, len(edges)))


def spread(edges):
    return dd.from_pandas(edges, npartitions=3, sort=False)


@pytest.mark.parametrize("make", [lambda: planted(1000, 4), disconnected], ids=["one", "many"])
def test_the_whole_analysis(client, make):
    edges = make()
    here, there = gs.analyze(edges, n=3, max_k=6), gs.analyze(spread(edges), n=3, max_k=6)
    assert not there.graph.in_memory
    assert there.graph.nodes == here.graph.nodes
    assert_array_equal(there.components.labels, here.components.labels)
    assert there.multiplicity.verdict == "holds"
    assert there.multiplicity.zero_eigenvalues == here.components.count
    assert_allclose(there.spectrum.values, here.spectrum.values, rtol=1e-4)
    assert there.k == here.k > 1
    assert adjusted_rand_score(here.labels, there.labels) > 0.98
    assert there.score.ncut == pytest.approx(gs.ncut(edges, there.clustering), rel=1e-12)
    assert there.score.ncut < 1.02 * here.score.ncut
    assert any("Skipped the refinement" in note for note in there.notes)
    expected = node_columns(here.graph, there.labels)
    for name in ("degree", "participation"):
        assert_allclose(there.node_columns()[name], expected[name], atol=1e-11)


@pytest.mark.parametrize(
    ("laplacian", "factor"), [("unnormalized", 1e150), ("random-walk", 1e-150)]
)
def test_other_laplacians_at_extreme_scales(client, laplacian, factor):
    edges = planted(600, 3).assign(weight=factor)
    here, there = (gs.spectrum(one, 3, laplacian=laplacian) for one in (edges, spread(edges)))
    assert_allclose(there.values, here.values, rtol=1e-4)


def test_cut_values_of_a_given_partition(client):
    edges = disconnected()
    labels = np.random.default_rng(1).integers(-1, 5, gs.as_graph(edges).n_nodes)
    here, there = (
        gs.score(one, labels, unassigned=-1, bounds=False) for one in (edges, spread(edges))
    )
    for measure in ("cut", "ratio_cut", "ncut", "conductance", "modularity"):
        assert getattr(there, measure) == pytest.approx(getattr(here, measure), rel=1e-10)


def test_a_subgraph_is_a_view_with_the_same_sums(client):
    edges = disconnected()
    rows = np.random.default_rng(2).permutation(6000)[:2000]
    here, there = (gs.as_graph(one).subgraph(rows) for one in (edges, spread(edges)))
    here, there = here.reweighted(np.sqrt), there.reweighted(np.sqrt)
    block = np.random.default_rng(3).random((2000, 3))
    assert (there.nodes, there.n_edges) == (here.nodes, here.n_edges)
    assert (there.gathered().adjacency != here.adjacency).nnz == 0
    assert_array_equal(gs.components(there).labels, gs.components(here).labels)
    assert_allclose(there.degrees, here.degrees)
    assert_allclose(there.neighbor_sum(block), here.neighbor_sum(block))
    assert_allclose(there.edge_energy(block), here.edge_energy(block))


def test_a_link_too_weak_for_float64(client):
    link = pd.DataFrame({"source": [0], "target": [5000], "weight": [1e-40]})
    halves = [planted(1600, 1, seed) for seed in (1, 2)]
    edges = pd.concat([halves[0], halves[1].add([5000, 5000, 0]), link], ignore_index=True)
    result = gs.verify_multiplicity(spread(edges))
    assert (result.zero_eigenvalues, result.verdict) == (2, "numerically-disconnected")


@pytest.mark.parametrize("victims", [1, 2])
def test_workers_killed_in_mid_solve(client, monkeypatch, victims):
    graph = gs.as_graph(spread(planted(600, 3)))
    expected = gs.spectrum(graph, 3)
    holders = {
        worker for workers in client.who_has(graph.held.shards).values() for worker in workers
    }
    assert len(holders) == 2
    before = list(client.run(os.getpid).values())
    calls, submit = count(), HeldMatrix._submit

    def submit_and_kill(*arguments):
        if next(calls) == 5:
            for process in before[:victims]:
                os.kill(process, signal.SIGKILL)
        return submit(*arguments)

    monkeypatch.setattr(HeldMatrix, "_submit", submit_and_kill)
    found = gs.spectrum(graph, 3)
    assert_array_equal(found.values, expected.values)
    assert_array_equal(found.vectors, expected.vectors)
    client.wait_for_workers(2, timeout=120)
    assert len(set(before) - set(client.run(os.getpid).values())) == victims

"""The network of a table's variables, against pandas' correlations."""

import numpy as np
import pandas as pd
import pytest

import graphspec as gs


def modules(samples=80):
    """Twelve variables, of which the last four run against the first four."""
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, samples, 1))
    values = (
        np.hstack([first, second, -first]).repeat(4, axis=1) + rng.normal(size=(samples, 12)) / 2
    )
    return pd.DataFrame(values, columns=[f"gene{i}" for i in range(12)])


@pytest.mark.parametrize("missing", [0, 0.2, 0.85])
def test_weights_are_pairwise_correlations(missing):
    table = (modules() + 1e6).assign(flat=0.1)
    table = table.mask(np.random.default_rng(1).random(table.shape) < missing)
    expected = table.corr(min_periods=3).fillna(0).to_numpy() * (1 - np.eye(13))
    graph = gs.similarity_graph(table.assign(tissue="liver"), metric="correlation")
    assert (graph.nodes, graph.kind) == (list(table), ("signed",))
    assert np.allclose(graph.to_numpy(), expected, atol=1e-6)
    cut = gs.similarity_graph(table.to_numpy(), metric="correlation", threshold=0.5)
    assert np.allclose(cut.to_numpy(), expected * (abs(expected) > 0.5), atol=1e-6)


def test_opposite_modules_stay_apart():
    graph = gs.similarity_graph(modules(), metric="correlation")
    assert gs.cluster(graph).labels.tolist() == [0] * 4 + [1] * 4 + [2] * 4


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_no_clear_groups(seed):
    noise = np.random.default_rng(seed).normal(size=(20, 300))
    assert not gs.choose_k(gs.similarity_graph(noise, metric="correlation")).clear


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (modules(2), {}, "no correlations"),
        (modules(), {"n_neighbors": 3}, "n_neighbors"),
        (modules().assign(far=[np.inf, *range(79)]), {}, "infinite"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.similarity_graph(table, metric="correlation", **options)

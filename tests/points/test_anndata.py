"""AnnData objects and files. The stored file was written by anndata 0.12, of made-up cells."""

from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.neighbors import kneighbors_graph

import graphspec as gs

STORED = Path(__file__).parent / "stored" / "cells.h5ad"
KINDS = np.array(["B", "T"])[np.arange(40) % 2]


@pytest.fixture
def cells():
    points = np.random.default_rng(0).normal(size=(40, 12)) + 9 * (KINDS == "T")[:, None]
    lists = kneighbors_graph(points, 8)
    obs = pd.DataFrame({"kind": pd.Categorical(KINDS), "genes": np.arange(40) * 7})
    obs.index = [f"cell{i}" for i in range(40)]
    graphs = {"connectivities": lists.maximum(lists.T)}
    return SimpleNamespace(X=sparse.csr_array(points), obs=obs, obsm={}, obsp=graphs)


@pytest.mark.parametrize("convert", [gs.as_graph, gs.similarity_graph])
def test_names_and_obs_come_in_and_labels_go_back(cells, convert):
    graph = convert(cells)
    assert graph.nodes == list(cells.obs.index)
    assert graph.attributes["kind"].tolist() == KINDS.tolist()
    cells.obs["cluster"] = gs.cluster(graph, 2).labels
    assert ari(cells.obs["kind"], cells.obs["cluster"]) == 1


def test_the_graph_is_the_one_in_obsp(cells):
    cells.obsp["other"] = 3 * cells.obsp["connectivities"]
    assert_allclose(gs.as_graph(cells).to_numpy(), cells.obsp["connectivities"].toarray())
    assert_allclose(gs.as_graph(cells, weight="other").to_numpy(), cells.obsp["other"].toarray())
    del cells.obsp["connectivities"]
    with pytest.raises(gs.InputError, match=r"no neighbour graph.*'other'.*similarity_graph"):
        gs.cluster(cells)


def test_principal_components_are_preferred_and_not_scaled(cells):
    cells.obsm["X_pca"] = np.random.default_rng(0).normal(size=(40, 4)) * [100, 10, 1, 1]
    assert_allclose(gs.similarity_graph(cells).points, cells.obsm["X_pca"])


def test_repeated_names_give_way_to_numbers(cells):
    cells.obs.index = KINDS
    assert gs.as_graph(cells).nodes == list(range(40))


@pytest.mark.parametrize("read", [gs.read, lambda path: gs.similarity_graph(gs.read_points(path))])
def test_a_file_gives_its_graph_or_its_points(read):
    graph = read(STORED)
    assert graph.nodes == [f"cell{i}" for i in range(40)]
    assert graph.attributes["kind"].tolist() == KINDS.tolist()
    assert graph.attributes["genes"].tolist() == list(range(0, 280, 7))
    assert graph.attributes["age"].tolist()[:3] == [None, 1, 2]
    assert ari(KINDS, gs.cluster(graph, 2).labels) == 1


@pytest.mark.parametrize("read", [gs.read, gs.read_points])
def test_cut_off_and_foreign_files_are_refused(read, tmp_path):
    path = tmp_path / "cells.h5ad"
    path.write_bytes(STORED.read_bytes()[:3000])
    with pytest.raises(gs.InputError, match="damaged"):
        read(path)
    with h5py.File(path, "w") as file:
        file["matrix"] = np.eye(3)
    with pytest.raises(gs.InputError, match="no AnnData"):
        read(path)

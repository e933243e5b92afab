"""`SpectralEmbedding` beside scikit-learn's, and both estimators under scikit-learn's own tests."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import manifold
from sklearn.datasets import make_s_curve
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.estimator_checks import parametrize_with_checks

import graphspec as gs

SHEET, ALONG = make_s_curve(500, random_state=0)
OLD, NEW = SHEET[:400], SHEET[400:]
LISTS = NearestNeighbors(n_neighbors=20).fit(OLD)
AFFINITIES = [
    ({}, OLD, NEW),
    ({"n_neighbors": 12}, sparse.csr_array(OLD), sparse.csr_array(NEW)),
    ({"affinity": "rbf", "gamma": 8}, OLD, NEW),
    ({"affinity": lambda rows: rbf_kernel(rows, gamma=8)}, OLD, NEW),
    ({"affinity": "precomputed"}, rbf_kernel(OLD, gamma=8), rbf_kernel(NEW, OLD, gamma=8)),
    (
        {"affinity": "precomputed_nearest_neighbors", "n_neighbors": 12},
        LISTS.kneighbors_graph(OLD, mode="distance"),
        LISTS.kneighbors_graph(NEW, mode="distance"),
    ),
]

_IN_PLACE = """
import re
import sys, pytest, graphspec, sklearn.cluster, sklearn.manifold
sklearn.cluster.SpectralClustering = graphspec.SpectralClustering
sklearn.manifold.SpectralEmbedding = graphspec.SpectralEmbedding
pytest.main(sys.argv[1:])
"""
# The manual lists these: no warning for several components, other words when verbose, a
# default k that is chosen where theirs is 8, and no need of PyAMG.
_DIFFERENT = {
    "test_affinities",
    "test_verbose",
    "test_n_components",
    "test_error_pyamg_not_available",
}


@parametrize_with_checks([gs.SpectralEmbedding(), gs.SpectralEmbedding(affinity="rbf")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("options", "old", "new"), AFFINITIES)
def test_the_embedding_is_scikit_learns_and_extends_to_new_samples(options, old, new):
    fitted = gs.SpectralEmbedding(**options).fit(old)
    # For sparse points, scikit-learn would put a kernel in place of the nearest neighbours.
    same = old if "affinity" in options else OLD
    theirs = manifold.SpectralEmbedding(random_state=0, **options).fit_transform(same)
    assert_allclose(fitted.embedding_, theirs, atol=1e-7)
    placed = fitted.transform(new)[:, 0]
    order = np.argsort(ALONG[:400])
    expected = np.interp(ALONG[400:], ALONG[:400][order], theirs[order, 0])
    assert np.abs(placed - expected).mean() < 0.1 * theirs[:, 0].std()


def test_nystroms_formula_gives_back_the_fitted_rows():
    weights = rbf_kernel(OLD) - np.eye(400)
    fitted = gs.SpectralEmbedding(3, affinity="precomputed").fit(weights)
    assert_allclose(fitted.transform(weights), fitted.embedding_, atol=1e-12)
    with pytest.raises(ValueError, match="row 0 has no affinity"):
        fitted.transform(np.zeros((1, 400)))


def test_scikit_learns_own_tests_pass_with_our_classes(tmp_path):
    folder = Path(sklearn.__file__).parent
    files = "cluster/tests/test_spectral.py", "manifold/tests/test_spectral_embedding.py"
    options = ["-q", "-rf", "--tb=no", "-p", "no:cacheprovider", f"--rootdir={tmp_path}"]
    command = [sys.executable, "-c", _IN_PLACE, *options, *(folder / name for name in files)]
    output = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
    failed = set(re.findall(r"^FAILED .*?::(\w+)", output, re.MULTILINE))
    assert " passed" in output
    assert failed <= _DIFFERENT

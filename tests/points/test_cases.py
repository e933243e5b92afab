"""Kinds of cloud with a known answer, on both sides of each rule that has a threshold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import graphspec as gs
from graphspec.points.tables.table import as_points

seeds = st.integers(0, 10**6)
few = settings(max_examples=12, deadline=None, derandomize=True)
CORNERS = np.array([(0, 0), (1, 0), (0.5, 0.87)])


def three_blobs(seed, size=50, apart=12.0):
    groups = np.arange(3 * size) % 3
    return apart * CORNERS[groups] + np.random.default_rng(seed).normal(size=(3 * size, 2)), groups


def assert_found(points, groups, least=1.0, **options):
    found = gs.cluster(gs.similarity_graph(points, **options))
    assert found.k == groups.max() + 1
    assert ari(groups, found.labels) >= least


@few
@given(seeds, st.sampled_from([2, 5, 30]), st.integers(2, 5), st.floats(1.1, 6))
def test_moving_groups_apart_along_one_column_never_erases_them(seed, d, k, decades):
    groups = np.arange(400) % k
    points = np.random.default_rng(seed).normal(size=(400, d))
    points[:, 0] += 10**decades * groups
    assert_found(points, groups)


@few
@given(seeds, st.integers(0, 1), st.floats(-6, 6))
def test_the_unit_of_one_column_does_not_matter(seed, column, decades):
    points, groups = three_blobs(seed, 100)
    points[:, column] *= 10**decades
    assert_found(points, groups)


@few
@given(seeds, st.floats(1.5, 6))
def test_a_column_in_other_units_is_scaled_and_that_of_the_groups_is_not_squeezed(seed, decades):
    groups = np.arange(400) % 2
    points = np.random.default_rng(seed).normal(size=(400, 30))
    points[:, 0] += 100 * groups
    points[:, 1] *= 10**decades
    assert_found(points, groups)


@few
@given(seeds, st.integers(2, 12), st.integers(1, 3), st.sampled_from([0.01, 1, 100]))
def test_unrelated_codes_neither_split_the_groups_nor_cause_scaling(seed, levels, count, step):
    points, groups = three_blobs(seed, 120)
    shape = len(points), count
    codes = step * np.random.default_rng(seed).integers(levels if count < 3 else 2, size=shape)
    assert_found(np.hstack([points, codes]), groups)
    table = as_points(np.hstack([points, codes]))
    assert_array_equal(table.features[:, :2], points)
    assert "codes" in table.notes[-1]


@pytest.mark.parametrize(("levels", "is_code"), [(12, True), (13, False)])
def test_a_column_of_over_twelve_values_is_a_measurement(levels, is_code):
    points, _ = three_blobs(0)
    table = as_points(np.column_stack([points, np.arange(150) % levels]))
    assert table.is_scaled == is_code


def test_the_answers_to_a_questionnaire_are_the_data():
    rng, groups = np.random.default_rng(0), np.arange(300) % 2
    answers = rng.integers(1, 4, size=(300, 12)) + 2 * groups[:, None]
    assert_found(np.hstack([answers, rng.normal(size=(300, 2))]), groups)


def test_a_model_gives_new_codes_as_little_weight():
    points, groups = three_blobs(0, 100)
    table = pd.DataFrame(points, columns=["a", "b"]).assign(smoker=np.arange(300) % 2 * 100)
    found = gs.cluster_points(table)
    flipped = table.assign(smoker=100 - table.smoker)
    assert ari(groups, found.to_model().assign(flipped).labels) == 1


@few
@given(seeds, st.sampled_from([2, 3, 8, 20]), st.floats(-12, -3))
def test_replicates_do_not_change_the_answer(seed, repeats, decades):
    points, groups = three_blobs(seed)
    noise = np.random.default_rng(seed).normal(size=(150 * repeats, 2)) * 10**decades
    assert_found(points.repeat(repeats, axis=0) + noise, groups.repeat(repeats))


@pytest.mark.parametrize(("repeats", "noise"), [(20, 1e-9), (8, 1e-3), (200, 1e-10)])
@pytest.mark.parametrize("kind", ["auto", "local-gaussian"])
def test_near_copies_are_seen_through_as_exact_ones_are(repeats, noise, kind):
    points, groups = three_blobs(0, 1000 // (3 * repeats) + 20)
    rng = np.random.default_rng(0)
    counts = rng.integers(1, repeats // (1 if kind == "auto" else 4) + 1, len(points))
    copies = points.repeat(counts, axis=0)
    assert_found(copies + noise * rng.normal(size=copies.shape), groups.repeat(counts), kind=kind)


@few
@given(seeds, st.sampled_from([(3, 10), (12, 20), (20, 30)]), st.floats(1.2, 5))
def test_tight_groups_are_not_taken_for_replicates(seed, shape, decades):
    k, size = shape
    groups = np.arange(k * size) % k
    centres = 10**decades * np.column_stack(np.divmod(groups, 5))
    assert_found(centres + np.random.default_rng(seed).normal(size=centres.shape), groups)


def test_four_gaussians_on_a_line_under_a_wide_kernel():
    groups = np.arange(200) % 4
    for seed in range(20):
        points = np.random.default_rng(seed).normal(2 + 2 * groups, 0.2)
        assert_found(points, groups, kind="gaussian", sigma=1)


@few
@given(seeds, st.integers(2, 9), st.floats(0.4, 0.9), st.sampled_from([0, 1, 50]))
def test_correlated_modules_whatever_the_diagonal(seed, k, correlation, diagonal):
    rng, groups = np.random.default_rng(seed), np.arange(20 * k) % k
    signals, noise = rng.normal(size=(k, 150))[groups], rng.normal(size=(20 * k, 150))
    matrix = np.corrcoef(correlation**0.5 * signals + (1 - correlation) ** 0.5 * noise)
    np.fill_diagonal(matrix, diagonal)
    for given_as in (np.asarray, sparse.csr_array):
        assert_found(given_as(matrix), groups, kind="precomputed")


@pytest.mark.parametrize(("lead", "k"), [(9, 1), (11, 2)])
def test_among_few_points_a_gap_counts_if_it_is_ten_times_the_later_ones(lead, k):
    n = 12
    # Two blocks, and a faint second split across both, whose strengths set the two gaps.
    halves, across = np.where(np.arange(n) < 6, 1, -1), np.where(np.arange(n) % 2, 1, -1)
    faint = 0.3 / (lead + 1)
    matrix = 1 + 0.3 * np.outer(halves, halves) + faint * np.outer(across, across)
    assert gs.cluster(gs.similarity_graph(matrix, kind="precomputed")).k == k


@pytest.mark.parametrize("d", [1, 2])
def test_uniform_points_seldom_have_clear_groups(d):
    rng = np.random.default_rng(d)
    graphs = (gs.similarity_graph(rng.random((n, d))) for n in rng.integers(30, 201, 100))
    choices = [gs.cluster(graph).choice for graph in graphs]
    assert sum(choice.clear and choice.k > 1 for choice in choices) <= 5


@few
@given(seeds, st.floats(8, 1000))
def test_groups_that_lie_well_apart_are_clear(seed, apart):
    choice = gs.choose_k(gs.similarity_graph(three_blobs(seed, 80, apart)[0]))
    assert (choice.k, choice.clear) == (3, True)


def test_a_hypercube_has_gaps_and_no_clear_groups():
    corners = np.arange(256)
    matrix = np.bitwise_count(corners[:, None] ^ corners) == 1
    choice = gs.choose_k(gs.similarity_graph(matrix, kind="precomputed"))
    assert choice.k == 1 or not choice.clear


def test_landmarks_find_many_touching_groups():
    rng = np.random.default_rng(0)
    groups = rng.integers(49, size=30_000)
    points = 4.5 * np.column_stack(np.divmod(groups, 7)) + rng.normal(size=(30_000, 2))
    found = gs.cluster_points(points, landmarks=700)
    assert found.k == 49
    assert ari(groups, found.labels) > 0.8


def test_landmarks_of_one_group_are_one_cluster():
    points = np.random.default_rng(0).normal(size=(20_000, 2))
    assert gs.cluster_points(points, landmarks=400).k == 1


def test_birch1_through_landmarks(corpus):
    points = gs.read_points(corpus / "points" / "birch1" / "points.tsv")
    assert gs.cluster_points(points, landmarks=2000).k == 100


def test_the_final_step_does_not_change_the_choice():
    graph = gs.similarity_graph(three_blobs(0, 80, 6)[0])
    choices = [gs.choose_k(graph, assign=step) for step in ("kmeans", "qr", "sweep")]
    assert [choice.k for choice in choices] == [3] * 3
    assert_allclose(choices[0].values, choices[2].values)

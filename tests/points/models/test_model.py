"""New points, and the file that keeps a model."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_circles

import graphspec as gs

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def measured():
    """Three groups that differ in a narrow column, beside a wide one that tells nothing."""
    rng = np.random.default_rng(0)
    group = np.arange(400) % 3
    columns = {"mass": rng.uniform(0, 9000, 400), "width": group + rng.normal(0, 0.03, 400)}
    return pd.DataFrame({"id": [f"s{i}" for i in range(400)], **columns, "class": group})


@pytest.fixture(scope="module")
def model(measured):
    return gs.fit_model(measured[:300], measured["class"][:300])


def test_new_points_follow_curved_clusters():
    points, truth = make_circles(1200, factor=0.4, noise=0.04, random_state=0)
    found = gs.cluster_points(points[:800], 2)
    assigned = gs.fit_model(found).assign(points[800:])
    names = truth[[np.argmax(found.labels == label) for label in (0, 1)]]
    assert np.array_equal(names[assigned.labels], truth[800:])
    assert not assigned.far.any()
    assert gs.fit_model(found).assign([[0, 0], [5, 5]]).far.all()


def test_training_points_keep_their_labels_however_mixed():
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(300, 3)), rng.integers(-1, 4, 300)
    assigned = gs.fit_model(points, labels).assign(points)
    assert np.array_equal(assigned.labels, labels)
    assert (assigned.confidence == 1).all()
    assert not assigned.far.any()


@pytest.mark.parametrize("width", [1, 2, 10, 50])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_only_far_points_are_flagged(width, unit):
    points, truth = make_blobs(
        1000, width, centers=np.outer([0, 1], np.full(width, 10.0)), random_state=0
    )
    fitted = gs.fit_model(points[:700] * unit, truth[:700])
    assert fitted.assign(points[700:] * unit).far.mean() < 0.03
    distant = fitted.assign(np.full((1, width), -8.0 * unit))
    assert (distant.far[0], distant.labels[0], distant.confidence[0]) == (True, -1, 0)
    assert distant.nearest[0] == 0
    assert "1 point unassigned" in distant.notes[-1]


def test_neither_a_stray_point_nor_a_tiny_sample_claims_empty_space():
    blob = np.random.default_rng(0).normal(size=(100, 2))
    with_stray = gs.fit_model(np.vstack([blob, [1000, 0]]), np.zeros(101, dtype=int))
    assert with_stray.assign([[900, 0]]).far.all()
    tiny = gs.fit_model([0, 1, 2, 100, 101, 102], [0, 0, 0, 1, 1, 1])
    assert tiny.assign([3, 50, 99]).labels.tolist() == [0, -1, 1]


def test_a_point_between_clusters_has_low_confidence():
    assigned = gs.fit_model(np.arange(20), np.arange(20) // 10).assign([2.5, 9.5])
    assert assigned.confidence[0] > 0.99
    assert assigned.confidence[1] == pytest.approx(0.5)


def test_columns_are_matched_by_name_and_scaled_as_in_training(measured, model):
    new = measured[300:][["width", "id", "mass"]].assign(extra=1.5)
    assigned = model.assign(new)
    assert np.array_equal(assigned.labels, measured["class"][300:])
    assert assigned.table.names.tolist() == new["id"].tolist()
    assert model.assign(new[:1]).labels == assigned.labels[:1]
    unnamed = model.assign(new[["mass", "width"]].to_numpy())
    assert np.array_equal(unnamed.labels, assigned.labels)
    assert unnamed.notes[-1].endswith("names them: mass, width.")


def test_new_points_need_the_models_columns(measured, model):
    with pytest.raises(gs.InputError, match="no column 'mass'"):
        model.assign(measured.drop(columns="mass"))
    with pytest.raises(gs.InputError, match="2 are needed"):
        model.assign(np.ones((4, 3)))


def test_a_cosine_model_ignores_length():
    angles = np.concatenate([np.linspace(0, 0.3, 30), np.linspace(1.2, 1.5, 30)])
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * np.arange(1, 61)[:, None]
    found = gs.cluster_points(points, 2, metric="cosine")
    assert gs.fit_model(found).assign([[1e6, 1e5], [1e-3, 5e-3]]).labels.tolist() == [0, 1]


def test_a_dbscan_model_keeps_dbscans_rule(tmp_path):
    points = np.random.default_rng(1).random((600, 2))
    found = gs.dbscan(points, 0.05, 6)
    gs.fit_model(found).save(tmp_path / "model.npz")
    assigned = gs.load_model(tmp_path / "model.npz").assign(points)
    assert np.array_equal(assigned.labels, found.labels)
    assert np.array_equal(assigned.far, found.noise)
    merged = gs.dbscan(points, 0.05, 6, merge_noise=True)
    assert np.array_equal(gs.fit_model(merged).assign(points).labels, merged.labels)


def test_a_result_must_belong_to_the_table(measured):
    found = gs.cluster(gs.similarity_graph(measured, columns=["width"]), 3)
    assert gs.fit_model(measured, found, columns=["width"]).columns == ("width",)
    with pytest.raises(gs.InputError, match="other columns or scaling"):
        gs.fit_model(measured, found)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "none were given"),
        ([0, 1], "2 labels for 3 points"),
        (["a", "b", "a"], "not cluster numbers"),
        ([0, -2, 1], "not cluster numbers"),
        ([-1, -1, -1], "no point is in a cluster"),
    ],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(gs.InputError, match=message):
        gs.fit_model([1.0, 2.0, 4.0], labels)


@pytest.mark.parametrize("name", ["model.npz", "model", "model.npz.gz"])
def test_a_saved_model_answers_the_same(measured, model, tmp_path, name):
    model.save(tmp_path / name)
    before, after = model.assign(measured), gs.load_model(tmp_path / name).assign(measured)
    for part in ("labels", "far", "confidence", "distances"):
        assert np.array_equal(getattr(before, part), getattr(after, part))


def test_version_1_files_still_open():
    """The stored files stand for those that users hold: never write them again."""
    new = pd.DataFrame({"größe": [0.11, 1.08, 9.0], "mass": [2100, 6900, 4000]})
    spectral = gs.load_model(STORED / "version-1.npz")
    assert (spectral.k, spectral.columns) == (2, ("mass", "größe"))
    assert spectral.assign(new).labels.tolist() == [0, 1, -1]
    density = gs.load_model(STORED / "version-1-dbscan.npz")
    assert density.assign([[0, 1], [1.6, 1.6], [11, 0]]).labels.tolist() == [0, -1, 1]


def test_version_2_files_still_open():
    model, new = gs.load_model(STORED / "version-2.npz"), np.eye(3, 30)
    assert (model.points.shape, model.points.nnz) == ((24, 30), 48)
    assert model.assign(new).labels.tolist() == [0, 1, -1]


def test_sparse_points_that_reach_outside_their_table_are_refused(tmp_path):
    parts = dict(np.load(STORED / "version-2.npz"))
    parts["points_indices"][5] = 10**6
    np.savez(tmp_path / "altered.npz", **parts)
    with pytest.raises(gs.InputError, match="not a graphspec model"):
        gs.load_model(tmp_path / "altered.npz")


def rewritten(folder, header=(), **arrays):
    parts = dict(np.load(STORED / "version-1.npz")) | arrays
    parts["header"] = json.dumps(json.loads(str(parts["header"])) | dict(header))
    np.savez(folder / "altered.npz", **parts)
    return folder / "altered.npz"


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    with pytest.raises(gs.InputError, match=r"version 3.*upgrade"):
        gs.load_model(rewritten(tmp_path, {"version": 3}))


@pytest.mark.parametrize(
    "change",
    [
        {"labels": np.array([{}, {}])},  # stored by pickle
        {"labels": np.zeros(3, dtype=int)},
        {"scale": np.zeros(2)},
        {"center": np.array([np.nan, 0])},
        {"points": np.zeros(5)},
        {"header": {"format": "other"}},
        {"header": {"metric": "taxi"}},
        {"header": {"columns": None}},
        {"header": {"eps": "wide"}},
    ],
)
def test_an_altered_file_is_refused(tmp_path, change):
    with pytest.raises(gs.InputError, match="not a graphspec model"):
        gs.load_model(rewritten(tmp_path, **change))


def test_a_cut_off_or_foreign_file_is_refused(tmp_path):
    whole, path = (STORED / "version-1.npz").read_bytes(), tmp_path / "model.npz"
    flipped = whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]
    for data in (b"", b"x,y\n1,2\n", whole[:3], whole[:-40], flipped):
        path.write_bytes(data)
        with pytest.raises(gs.InputError, match=r"model\.npz: "):
            gs.load_model(path)
    np.savez(path, points=np.ones(3))
    with pytest.raises(gs.InputError, match="not a graphspec model"):
        gs.load_model(path)

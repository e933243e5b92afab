"""Rebuild the bundled data sets from the packages that publish them.

Needs networkx, scikit-learn and graspologic installed: ``python datasets/build.py``.
"""

import gzip
from importlib.metadata import distribution
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn import datasets

FOLDER = Path(__file__).parent


def drosophila() -> nx.DiGraph:
    """The left mushroom body: an arc weighs as much as it has synapses."""
    folder = Path(str(distribution("graspologic").locate_file("graspologic/datasets/drosophila")))
    synapses = np.loadtxt(folder / "left_adjacency.csv", dtype=int)
    graph = nx.from_numpy_array(synapses, create_using=nx.DiGraph)
    cell_types = (folder / "left_cell_labels.csv").read_text().split()
    nx.set_node_attributes(graph, dict(enumerate(cell_types)), "cell_type")
    return graph


def three_blocks() -> nx.Graph:
    """Three connected Erdős–Rényi graphs with no edge between them."""
    blocks = [nx.gnp_random_graph(n, p, seed=1) for n, p in [(30, 0.3), (20, 0.4), (10, 0.6)]]
    for name, block in zip("ABC", blocks, strict=True):
        nx.set_node_attributes(block, name, "block")
    return nx.disjoint_union_all(blocks)


def measurements(bunch: dict, class_column: str) -> pd.DataFrame:
    """A scikit-learn data set as one table, with the class as text."""
    columns = [name.replace(" (cm)", "").replace(" ", "_") for name in bunch["feature_names"]]
    classes = bunch["target_names"][bunch["target"]]
    return pd.DataFrame(bunch["data"], columns=columns).assign(**{class_column: classes})


def noisy_curves(curves: dict[str, np.ndarray], noise: float) -> pd.DataFrame:
    """Points near curves that are given as complex numbers."""
    points = np.concatenate(list(curves.values()))
    jitter = np.random.default_rng(0).normal(scale=noise, size=(2, len(points)))
    shape = [name for name, curve in curves.items() for _ in curve]
    table = {"x": points.real + jitter[0], "y": points.imag + jitter[1], "shape": shape}
    return pd.DataFrame(table).round(4)


def main() -> None:
    networks = {
        "karate": nx.karate_club_graph(),
        "florentine": nx.florentine_families_graph(),
        "lesmis": nx.les_miserables_graph(),
        "three-blocks": three_blocks(),
    }
    for name, graph in networks.items():
        nx.write_graphml(graph, FOLDER / f"{name}.graphml")
    text = "\n".join(nx.generate_graphml(drosophila()))
    (FOLDER / "drosophila.graphml.gz").write_bytes(gzip.compress(text.encode(), mtime=0))

    circle = np.exp(2j * np.pi * np.arange(200) / 200)
    angle = np.pi * np.sqrt(np.linspace(0.5, 9, 250))  # the root spaces the points evenly
    spiral = angle * np.exp(1j * angle) / np.pi
    clouds = {
        "iris": measurements(datasets.load_iris(), "species"),
        "wine": measurements(datasets.load_wine(), "cultivar"),
        "rings": noisy_curves({"inner": circle[::2], "outer": 3 * circle}, noise=0.08),
        "spirals": noisy_curves({"first": spiral, "second": -spiral}, noise=0.04),
    }
    for name, table in clouds.items():
        table.to_csv(FOLDER / f"{name}.csv", index=False)


if __name__ == "__main__":
    main()

"""Random graphs come back from every dialect, and damaged copies give no other graph.

MATLAB files get fewer trials, as each starts a process.
"""

import gzip
import io
import json
import zipfile

import networkx as nx
import numpy as np
import pytest
from file_samples import edges_of
from scipy.io import mmwrite, savemat

import graphspec as gs


def network(seed):
    """Connected, on nodes from 1, with weights in random order."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(8, 30))
    graph = nx.compose(nx.path_graph(n), nx.gnp_random_graph(n, rng.uniform(0.1, 0.4), seed))
    weights = {edge: int(rng.integers(1, 999)) for edge in graph.edges}
    nx.set_edge_attributes(graph, weights, "weight")
    return nx.convert_node_labels_to_integers(graph, 1)


def table(top, line):
    def write(graph):
        edges = enumerate(graph.edges(data="weight"), 1)
        rows = (line.format(u=u, v=v, w=w, t=20 * i + 1000, i=i) for i, (u, v, w) in edges)
        return top.format(n=len(graph), m=graph.number_of_edges()) + "".join(rows)

    return write


def joined(generate):
    return lambda graph: "\n".join(generate(graph))


def binary(save):
    def write(graph):
        save(file := io.BytesIO(), nx.to_scipy_sparse_array(graph, sorted(graph), format="coo"))
        return file.getvalue()

    return write


def metis(graph):
    lines = (" ".join(f"{v} {d['weight']}" for v, d in graph[u].items()) for u in sorted(graph))
    return f"{len(graph)} {graph.number_of_edges()} 1\n" + "\n".join(lines)


def zipped(graph):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("edges.csv", WEIGHTED["csv"](graph))
    return file.getvalue()


BIOGRID = "#BioGRID Interaction ID\t" + "\t".join(
    f"{what} Interactor {end}" for what in ("BioGRID ID", "Official Symbol") for end in "AB"
)
WEIGHTED = {
    "csv": table("source,target,weight\n", "{u},{v},{w}\n"),
    "spaced": table("", "{u} {v} {w}\n"),
    "gephi": table("Source,Target,Type,Id,Weight\n", "{u},{v},Undirected,{i},{w}\n"),
    "string": table("protein1 protein2 fusion combined_score\n", "{u} {v} 0 {w}\n{v} {u} 0 {w}\n"),
    "konect": table("% sym posweighted\n% {m} {n} {n}\n", "{u} {v}\t{w} {t}\n"),
    "nodexl": table(",,Visual,Other\nVertex 1,Vertex 2,Width,Edge Weight\n", "{u},{v},1,{w}\n"),
    "networkx": joined(nx.generate_edgelist),
    "pajek": joined(nx.generate_pajek),
    "graphml": joined(nx.generate_graphml),
    "gexf": joined(nx.generate_gexf),
    "gml": joined(nx.generate_gml),
    "json": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
    "cyjs": lambda graph: json.dumps(nx.cytoscape_data(graph)),
    "matrix": lambda graph: nx.to_pandas_adjacency(graph).to_csv(),
    "mtx": binary(mmwrite),
    "mat": binary(lambda file, matrix: savemat(file, {"A": matrix}, do_compression=True)),
    "graph": metis,
    "zip": zipped,
    "gz": lambda graph: gzip.compress(WEIGHTED["csv"](graph).encode()),
}
UNWEIGHTED = {
    "snap": table("# Nodes: {n} Edges: {m}\n# FromNodeId\tToNodeId\n", "{u}\t{v}\n"),
    "biogrid": table(BIOGRID + "\n", "{i}\t900{u}\t900{v}\t{u}\t{v}\n"),
    "mitab": table("", "db:{u}\tdb:{v}" + "\t-" * 7 + "\ttaxid:1" * 2 + "\t-" * 4 + "\n"),
    "dat": table("", "{t}\t{u}\t{v}\n"),
    "sif": table("", "{u} pp {v}\n"),
    "adjlist": joined(nx.generate_adjlist),
}
WRITERS = WEIGHTED | UNWEIGHTED


def expected(graph, dialect):
    name = "db:{}".format if dialect == "mitab" else str
    return {
        tuple(sorted(map(name, ends))): weight if dialect in WEIGHTED else 1
        for *ends, weight in graph.edges(data="weight")
    }


@pytest.mark.parametrize("dialect", WRITERS)
def test_random_graphs_come_back(read, dialect):
    for graph in map(network, range(2 if dialect == "mat" else 12)):
        assert edges_of(read(WRITERS[dialect](graph), f"x.{dialect}")) == expected(graph, dialect)


@pytest.mark.parametrize("dialect", WRITERS)
def test_a_cut_copy_is_refused_or_gives_no_wrong_edge(read, dialect):
    """A list that is cut after a line is a shorter list. Formats with counts or ends can tell."""
    can_tell = {"graphml", "gexf", "gml", "json", "cyjs", "mtx", "mat", "graph", "zip", "gz"}
    for seed in range(2 if dialect == "mat" else 8):
        graph, rng = network(seed), np.random.default_rng(seed)
        data = WRITERS[dialect](graph)
        data = data[: rng.integers(len(data) // 2, len(data) - 20)]
        if dialect not in can_tell:
            data = data.rpartition("\n")[0]
        try:
            found = edges_of(read(data, f"x.{dialect}"))
        except gs.InputError:
            continue
        assert dialect not in can_tell and found.items() <= expected(graph, dialect).items()


@pytest.mark.parametrize("dialect", WRITERS)
def test_a_changed_byte_ends_in_no_traceback(read, dialect):
    """Only a format with a checksum can know that it is still the same graph."""
    graph, rng = network(0), np.random.default_rng(0)
    data = WRITERS[dialect](graph)
    data = data.encode() if isinstance(data, str) else data
    for at in rng.integers(len(data), size=3 if dialect == "mat" else 20):
        changed = data[:at] + bytes([rng.choice(list(b'\0\xff"-,{ \n9x'))]) + data[at + 1 :]
        try:
            found = edges_of(read(changed, f"x.{dialect}"))
        except gs.InputError:
            continue
        assert dialect not in ("zip", "gz", "mat") or found == expected(graph, dialect)

"""What every source hands over before anything is merged, and how its notes name options."""

import igraph
import networkx as nx
import pandas as pd
import pytest

import graphspec as gs
from graphspec.io.formats.catalog import list_edges
from graphspec.io.input import ReadOptions, load
from graphspec.io.objects.frames import edge_columns, list_frame
from graphspec.io.objects.libraries import list_igraph, list_networkx
from graphspec.runtime.messages import Note, Option

ARCS = [("a", "b", 2.0), ("b", "a", -1.0), ("b", "b", 3.0)]
BANNER = "%%MatrixMarket matrix coordinate real general\n"
DEFAULTS = {"weight": None, "unweighted": False}


@pytest.fixture
def listed(saved):
    return lambda text, **given: list_edges(load(saved(text)), ReadOptions(**given))


def rows(edges):
    names = edges.names.tolist()
    ends = zip(edges.source, edges.target, edges.weight, strict=True)
    return [(names[source], names[target], weight) for source, target, weight in ends]


def arcs_in_networkx():
    network = nx.DiGraph()
    network.add_weighted_edges_from(ARCS)
    return network


@pytest.mark.parametrize(
    ("text", "directed"),
    [
        ("source,target,weight\na,b,2\nb,a,-1\nb,b,3\n", None),
        ("% asym signed\na b 2\nb a -1\nb b 3\n", True),
        (",a,b\na,0,2\nb,-1,3\n", None),
        ('*Vertices 2\n1 "a"\n2 "b"\n*Arcs\n1 2 2\n2 1 -1\n2 2 3\n', True),
        ("\n".join(nx.generate_graphml(arcs_in_networkx())), True),
        ("\n".join(nx.generate_gexf(arcs_in_networkx())), True),
        ("\n".join(nx.generate_gml(arcs_in_networkx())), True),
    ],
    ids=["csv", "konect", "matrix", "pajek", "graphml", "gexf", "gml"],
)
def test_files_keep_sign_and_direction(listed, text, directed):
    edges = listed(text)
    assert (rows(edges), edges.directed, edges.sides) == (ARCS, directed, None)
    assert all(isinstance(note, Note) for note in edges.notes)


def test_objects_keep_sign_and_direction():
    frame = pd.DataFrame(ARCS, columns=["source", "target", "weight"])
    assert rows(list_frame(frame, edge_columns(frame))) == ARCS
    for edges in (
        list_networkx(arcs_in_networkx(), **DEFAULTS),
        list_igraph(igraph.Graph.TupleList(ARCS, directed=True, weights=True), **DEFAULTS),
    ):
        assert (rows(edges), edges.directed, edges.sides) == (ARCS, True, None)


@pytest.mark.parametrize(
    ("text", "options", "second_side"),
    [
        ("% bip unweighted\n1 1\n2 1\n1 2\n", {}, ["column 1", "column 2"]),
        (BANNER + "2 1 2\n1 1 5\n2 1 1\n", {}, ["column 1"]),
        ("*Vertices 3 1\n*Edges\n1 2\n1 3\n", {}, ["2", "3"]),
        (",x,y,z\na,1,0,2\nb,0,1,1\n", {"format": "matrix"}, ["x", "y", "z"]),
    ],
    ids=["konect", "mtx", "pajek", "matrix"],
)
def test_files_keep_their_two_sides(listed, text, options, second_side):
    edges = listed(text, **options)
    assert edges.names[edges.sides].tolist() == second_side
    assert not edges.sides[edges.source].any() and edges.sides[edges.target].all()


def test_objects_keep_their_two_sides():
    for edges in (
        list_networkx(nx.complete_bipartite_graph(2, 3), **DEFAULTS),
        list_igraph(igraph.Graph.Full_Bipartite(2, 3), **DEFAULTS),
    ):
        assert edges.sides.tolist() == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("source,target,weight\na,b,-1\nb,c,2\n", "signed.csv"),
        ("source,target,weight\na,b,strong\nb,c,2\n", "words.csv"),
        ("%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1 1\n", "complex.mtx"),
        ("a b\nb c\n", "pairs.sif"),
    ],
)
def test_the_option_in_an_error_reads_the_file(read, text, name):
    with pytest.raises(gs.InputError) as refusal:
        read(text, name)
    option = refusal.value.option
    assert read(text, name, **{option.keyword: option.value}).n_edges > 0


def test_a_note_holds_the_option_for_the_other_reading(read):
    notes = read("from,to,calls\nann,bob,3\nbob,cy,2\n").notes
    assert [note.option for note in notes] == [None, Option("weight", "calls")]

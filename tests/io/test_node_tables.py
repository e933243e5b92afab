"""Node tables and partitions."""

import networkx as nx
import numpy as np
import pytest
from file_samples import edges_of, noted

import graphspec as gs

EDGES = "source,target\nZoë,007\n007,7\n"
LABELS = {"Zoë": "red", "007": "blue", "7": "red"}
VARIATIONS = {
    "clean": "node,cluster\nZoë,red\n007,blue\n7,red\n",
    "no header": "Zoë red\n007 blue\n7 red\n",
    "unfamiliar header": "Wer;Farbe\nZoë;red\n007;blue\n7;red\n",
    "title and blank rows": "Colours,\n\n NODE , Cluster \n\nZoë,red\n,\n007,blue\n7,red\n",
    "labels first": 'group\tname\t\r"red"\t"Zoë"\t\r"blue"\t"007"\t\r"red"\t"7"\t\r',
    "row numbers": ",node,cluster\n0,Zoë,red\n1,007,blue\n2,7,red\n",
    "a Series": ",0\nZoë,red\n007,blue\n7,red\n",
    "a repeated row": "id,class\nZoë,red\n007,blue\n7,red\nZoë,red\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("variation", VARIATIONS)
def test_variations_give_the_clean_result(read, saved, engine, variation, encoding):
    path = saved(VARIATIONS[variation].encode(encoding), "nodes.csv")
    assert gs.read_partition(path, read(EDGES)) == LABELS
    graph = read(EDGES, nodes=path)
    assert graph.nodes == list(LABELS)
    assert list(graph.attributes.values())[-1].tolist() == list(LABELS.values())


def test_join_adds_isolated_nodes_and_reports_mismatches(read, saved):
    nodes = saved("Id;Age;Zip\nBob;41,5;02134\n7;30;10115\nZoë;NA;\n", "nodes.csv")
    graph = read(EDGES, nodes=nodes)
    assert graph.nodes == ["Zoë", "007", "7", "Bob"]
    assert edges_of(graph) == edges_of(read(EDGES))
    assert np.array_equal(graph.attributes["Age"], [np.nan, np.nan, 30, 41.5], equal_nan=True)
    assert graph.attributes["Zip"].tolist() == [None, None, "10115", "02134"]
    assert noted(graph, "lacks 1 node", "'007'") and noted(graph, "Added", "'Bob'")
    assert read(EDGES, nodes=nodes, largest_component=True).n_nodes == 3


def test_accents_match_however_they_are_composed(read, saved):
    path = saved(VARIATIONS["clean"].replace("ë", "e\u0308"), "nodes.csv")
    assert gs.read_partition(path, read(EDGES)) == LABELS


def test_join_by_id_where_labels_name_the_nodes(read, saved):
    network = 'graph [ node [ id 5 label "a" size 1 ] node [ id 3 label "b" size 2 ] ]'
    graph = read(network, nodes=saved("id,size\n3,20\n5,10\n", "nodes.csv"))
    assert graph.nodes == ["a", "b"]
    assert (graph.attributes["size"].tolist(), graph.attributes["size_2"].tolist()) == (
        [1, 2],
        [10, 20],
    )


def test_numbers_as_both_nodes_and_labels(saved):
    path = saved("0 1\n1 1\n2 0\n3 -1\n")
    assert gs.read_partition(path, nx.path_graph(4)) == {0: 1, 1: 1, 2: 0, 3: -1}
    assert gs.read_partition(path) == {"0": 1, "1": 1, "2": 0, "3": -1}


@pytest.mark.parametrize("top", ["", "label\n", "*Partition of x\n*Vertices 3\n"])
def test_one_label_a_line(saved, top):
    assert gs.read_partition(saved(top + "1\n1\n2\n"), nx.path_graph(3)) == {0: 1, 1: 1, 2: 2}


def test_label_column_is_chosen_by_name(saved):
    path = saved("Id,Label,degree,modularity_class\na,Ann,1,0\nb,Bob,2,\n")
    assert gs.read_partition(path) == {"a": 0, "b": None}
    assert gs.read_partition(path, column="Degree") == {"a": 1, "b": 2}


def test_labels_that_only_look_equal_stay_apart(saved):
    assert gs.read_partition(saved("node,class\na,1.1\nb,1.10\nc,2\n")) == {
        "a": "1.1",
        "b": "1.10",
        "c": "2",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,cluster\nZoë,1\n7,2\n", "lacks 1 of 3 nodes: '007'"),
        ("node,cluster\nZoë,1\n7,2\nZoë,3\n", ":4: 'Zoë' has an earlier, different row"),
        ("node,sex,age\nZoë,f,1\n007,m,2\n7,m,3\n", "'sex', 'age'; choose with column="),
        ("1\n2\n", "2 labels for 3 nodes"),
    ],
)
def test_bad_partitions(read, saved, text, message):
    with pytest.raises(gs.InputError, match=message):
        gs.read_partition(saved(text, "labels.csv"), read(EDGES))


def test_a_table_about_other_nodes_is_refused(read, saved):
    with pytest.raises(gs.InputError, match="none of its names"):
        read(EDGES, nodes=saved("id,age\nx,1\n", "nodes.csv"))

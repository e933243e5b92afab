"""Names, headers, columns and errors in edge lists."""

import numpy as np
import pytest
from file_samples import edges_of, noted

import graphspec as gs

pytestmark = pytest.mark.usefixtures("engine")

ROWS = [("Zoë", "René", "1.5"), ("René", "Mr Müller", "2"), ("Mr Müller", "Zoë", "1250.25")]
CLEAN = {tuple(sorted(row[:2])): float(row[2]) for row in ROWS}


def table(header="source,target,weight", delimiter=",", rows=ROWS, end="\n"):
    return "".join(line + end for line in [header, *map(delimiter.join, rows)])


VARIATIONS = {
    "Windows encoding": table().encode("cp1252"),
    "UTF-16 without a mark": table().encode("utf-16-le"),
    "blank rows": table(end="\n\n"),
    "rows of separators": table(end="\n,,\n"),
    "title": "Friends in class 4b\n\n" + table(),
    "padded titles": "Friends,,\nexported,2021-03-01,\n,,\n" + table(),
    "title as wide as the table": "Friends, class 4b, March\n" + table(),
    "title above an unfamiliar header": "Friends\n" + table("wer,wen,weight"),
    "header case and spacing": table(" SOURCE , Target,Weight "),
    "spaces after commas": table(delimiter=", "),
    "quoted": table('"source","target","weight"', rows=[[f'"{c}"' for c in r] for r in ROWS]),
    "trailing separators": table(end=",,\n"),
    "empty first column": table(",source,target,weight", rows=[("", *row) for row in ROWS]),
    "decimal commas": table("source;target;weight", ";").replace(".", ","),
    "thousands": table("source;target;weight", ";").replace(".", ",").replace("1250", "1.250"),
    "quoted thousands": table().replace("1250.25", '"1,250.25"'),
    "spaces and quotes": table("source target weight", " ").replace("Mr Müller", '"Mr Müller"'),
    "no header": table("").lstrip(),
    "tabs": table("", "\t").lstrip(),
}


@pytest.mark.parametrize("variation", VARIATIONS)
def test_ordinary_variations_give_the_clean_result(read, variation):
    graph = read(VARIATIONS[variation])
    assert (graph.nodes, edges_of(graph)) == (["Zoë", "René", "Mr Müller"], CLEAN)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Françoise", "Søren", "Iñaki"]),
        ("cp1252", ["O’Neil", "Bob", "Al"]),
        ("cp1252", ["José", "Ann", "Bob"]),
        ("cp1252", ["Jürgen", "Weiß", "Ärger"]),
        ("cp1251", ["Александр", "Наталья", "Владимир"]),
    ],
)
def test_windows_encodings(read, encoding, names):
    text = "source,target\n{0},{1}\n{1},{2}\n".format(*names)
    graph = read(text.encode(encoding))
    assert graph.nodes == names
    assert noted(graph, "encoding=")


def test_encoding_option(read):
    assert read("Łukasz Dvořák\n".encode("cp1250"), encoding="cp1250").nodes == ["Łukasz", "Dvořák"]
    with pytest.raises(gs.InputError, match=":2: the text is not utf-8"):
        read("a b\né c\n".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    "names",
    [
        ["C#", "NA", "007", "7"],
        ["1", "2", "7", "007"],
        ["1", "0", "-0", "+1"],
        ["1", "2", "0x1", "1.0"],
        ["1", "1000000000000", "99999999999999999999999", "2"],
        ["null", "None", "nan", "TRUE"],
        ["5'", "it's", '6"', "50%"],
        ["x" * 300 + "a", "x" * 300 + "b", "x" * 300, "x"],
    ],
)
@pytest.mark.parametrize("delimiter", " ,")
def test_names_are_text(read, names, delimiter):
    pairs = list(zip(names, names[1:] + names[:1], strict=True))
    graph = read("".join(f"{a}{delimiter}{b}\n" for a, b in pairs))
    assert graph.nodes == names
    assert set(edges_of(graph)) == {tuple(sorted(pair)) for pair in pairs}


@pytest.mark.parametrize("delimiter", " ,\t")
def test_hashtags_are_nodes(read, delimiter):
    rows = "# my tags\n#vote ann\nann bob\n#metoo bob\n# a remark\n%5 ann\n"
    graph = read(rows.replace(" ann", f"{delimiter}ann").replace(" bob", f"{delimiter}bob"))
    assert graph.nodes == ["#vote", "ann", "bob", "#metoo", "%5"]
    assert noted(graph, "Skipped 1 comment line")


@pytest.mark.parametrize(
    "header",
    [
        "gene1 gene2",
        "gene2 gene1",
        "GeneA GeneB",
        "TF Target",
        "regulator regulated",
        "V1 V2",
        "Quelle Ziel",
    ],
)
def test_unfamiliar_header(read, header):
    text = f"{header}\nTP53 MDM2\nMDM2 ATM\nATM TP53\n"
    graph = read(text)
    assert graph.nodes == ["TP53", "MDM2", "ATM"]
    assert noted(graph, ", header)")
    assert read(text, header=False).nodes[:2] == header.split()


@pytest.mark.parametrize(
    "text",
    [
        "gene1 gene2\ngene3 gene4\ngene4 gene5\n",
        "node1 node2\nnode2 node3\n",
        "a b\nc d\nd e\ne c\n",
        "from to\nto and\nand from\n",
        "hub 1\n1 2\n2 3\nhub 3\n",
        "x y\n",
        "a b\nu v\nc d\n",
        "u v\nw x\n",
        "1 2 3\n2 3 1\n3 1 2\n",
        "Ann Bob\nCy Di\nsource Bob\n",
    ],
)
def test_first_edge_is_not_a_header(read, text):
    assert read(text).n_edges == text.count("\n")


@pytest.mark.parametrize("twin", ["ZOË", "Zoe\u0308", "Zoë.0"])
def test_names_that_look_alike_are_noted(read, twin):
    graph = read(f"Ann,Zoë\nAnn,{twin}\n")
    assert graph.n_nodes == 3 and noted(graph, "1 pair of names that look alike")


def test_a_hashtag_among_numbers_is_a_node(read):
    assert read("1 2\n2 3\n#metoo 3\n").nodes == ["1", "2", "3", "#metoo"]


def test_doubled_spaces_are_no_empty_cell(read):
    with pytest.raises(gs.InputError, match=":2: the weight is missing"):
        read("from to a b weight\n1 2 0  5\n2 3 0 0 5\n")


def test_same_graph_on_any_number_of_threads(read):
    text = "".join(f"n{i * 7 % 31} n{i * 11 % 37} {i % 9 / 7}\n" for i in range(200))
    one, three = read(text, threads=1), read(text, threads=3)
    assert (one.nodes, edges_of(one)) == (three.nodes, edges_of(three))
    assert one.nodes == list(dict.fromkeys(word for word in text.split() if word[0] == "n"))


def test_bipartite_konect(read):
    graph = read("% bip unweighted\n1 1\n2 1\n2 2\n")
    assert graph.nodes == ["row 1", "column 1", "row 2", "column 2"]
    assert graph.attributes["side"].tolist() == ["row", "column", "row", "column"]
    assert set(edges_of(graph)) == {
        ("column 1", "row 1"),
        ("column 1", "row 2"),
        ("column 2", "row 2"),
    }


def test_large_ids_are_not_times(read):
    graph = read("1082040961 1082040962 3\n1082040962 1082040963 4\n")
    assert edges_of(graph) == {("1082040961", "1082040962"): 3, ("1082040962", "1082040963"): 4}


def test_other_numeric_columns_are_offered(read):
    text = "from,to,calls,minutes\na,b,2,30\nb,c,1,5\n"
    assert not read(text).weighted
    assert noted(read(text), "'calls', 'minutes'", "weight=")
    assert edges_of(read(text, weight="Minutes")) == {("a", "b"): 30, ("b", "c"): 5}
    assert edges_of(read(text, source=3, target="to", weight="4")) == {
        ("2", "b"): 30,
        ("1", "c"): 5,
    }


def test_a_mostly_empty_last_column(read):
    assert read("a,b,\nb,c,\nc,d,remark\n").n_edges == 3


def test_min_weight_and_largest_component(read):
    text = "a b 0.3\na b 0.3\nb c 0.9\nc d 0.2\nd e -0.8\n"
    graph = read(text, min_weight=0.5)
    assert (edges_of(graph), graph.n_nodes) == ({("a", "b"): 0.6, ("b", "c"): 0.9}, 5)
    assert noted(graph, "Dropped 2 edges of weight below 0.5")
    graph = read(text, min_weight=0.5, unweighted=True, largest_component=True)
    assert (graph.nodes, graph.weighted) == (["a", "b", "c"], False)


def test_decimal_option(read):
    text = "source;target;weight\na;b;1,250\nb;c;2\n"
    assert edges_of(read(text, decimal=","))["a", "b"] == 1.25
    assert edges_of(read(text, decimal="."))["a", "b"] == 1250
    dotted = text.replace(",", ".")
    assert edges_of(read(dotted, decimal="."))["a", "b"] == 1.25
    assert edges_of(read(dotted, decimal=","))["a", "b"] == 1250


MANY = "".join(f"n{i},n{i + 1},1\n" for i in range(20))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("# only\n# comments\n", "there are no rows"),
        ("source,target\n", "a header but no edge"),
        ("ann\nbob\n", "one column"),
        (f"# x\n\n{MANY}a,b,-2\n", r":23: weight -2 is negative; pass unweighted=True"),
        (f"{MANY}a,b,heavy\n", r":21: 'heavy' is not a number"),
        (f"a,b,heavy\n{MANY}b,a,1\n", r":1: 'heavy' is not a number"),
        (f"{MANY}a,b,1_0\n", r":21: '1_0' is not a number"),
        (f"{MANY}a,b\n", r":21: the weight is missing"),
        (f"{MANY}a,b,inf\n", r":21: weight inf"),
        (f"{MANY}a\n{MANY}", r":21: an edge needs two nodes"),
        (f"n3\n{MANY}", r":1: an edge needs two nodes"),
        (f"{MANY},b,1\n", r":21: an edge needs two nodes"),
        (f"{MANY}Smith, J,b,1\n", r":21: the row has extra cells"),
        (f'{MANY}"a,b,1\n{MANY}', r":21: a quotation mark is never closed"),
        ("1 2\n2 3\n3\n3 4\n", r":3: an edge needs two nodes"),
        ("source,target,weight\na,b,1,5\nb,c,2,5\n", r":2: more numbers"),
        ("source target\nNew York Boston\n", r":2: the row has extra"),
        ("(1, 2)\n(2, 3)\n(3, 1)\n", "Python tuples"),
        ("nodedef>name,label\na,A\n", "GDF"),
        ("a b\nNew York b\nb c\n", r":2: the row has extra"),
        ("source;target;weight\na;b;1,250\n", r":2: the comma in 1,250 .* decimal="),
        ('{"a": [], "b": []}', "this is JSON without nodes"),
        ("digraph G {\na -> b;\n}", "Graphviz"),
        ("<!DOCTYPE html>\n<html>a b</html>", "a web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0" + bytes(range(256)), "this is an image"),
        (b"%PDF-1.7\n1 0 obj\n", "this is a PDF"),
    ],
)
def test_bad_input_names_place_and_cause(read, text, message):
    with pytest.raises(gs.InputError, match=f"input.txt.*{message}") as raised:
        read(text)
    assert "\n" not in str(raised.value)


def measurements(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


WHOLE = np.random.default_rng(0).integers(1000, size=(6, 30))
NAMES = [f"s{i}" for i in range(30)]


@pytest.mark.parametrize(
    "text",
    [
        measurements("", *WHOLE[:2] / 7),
        measurements("id,length,width", range(30), *WHOLE[:2] / 7),
        measurements("gene1,gene2", *WHOLE[:2] / 7),
        measurements("gene1,gene2,gene3,gene4,gene5,gene6", *WHOLE),
        measurements("x,y", *WHOLE[:2]),
        measurements("x1,x2,x3", *WHOLE[:3]),
        measurements("", *WHOLE),
        measurements("", *np.random.default_rng(0).integers(10**6, size=(2, 200))),
        measurements("name,height,weight", NAMES, *WHOLE[:2]),
        measurements("name,species,length,width", NAMES, "ab" * 15, *WHOLE[:2] / 7),
        measurements("", *WHOLE[:, :6] + 1),
    ],
)
def test_measurements_are_refused(read, text):
    with pytest.raises(gs.InputError, match=r"measurements.*read_points"):
        read(text)


@pytest.mark.parametrize(
    ("header", "columns"), [("", WHOLE[:2]), ("age,income", WHOLE[:2] % 9), ("", WHOLE[:3] % 9)]
)
def test_whole_numbers_that_may_be_measurements_are_noted(read, header, columns):
    assert noted(read(measurements(header, *columns)), "read_points")


def test_fractions_can_be_declared_names(read):
    text = "0704.0001 0704.0002\n0704.0002 0704.0010\n"
    assert read(text, format="edgelist").nodes == ["0704.0001", "0704.0002", "0704.0010"]
    assert read("citing cited\n" + text).n_nodes == 3

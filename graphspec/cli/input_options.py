"""The options that say how to read INPUT. Each key ends in the library's keyword."""

from graphspec.cli.options import bundle, choice, split_list
from graphspec.graph.edge_list import SYMMETRIZE
from graphspec.io.formats.catalog import FORMATS

TEXT = bundle(
    "text_options",
    "Reading",
    {
        "--header/--no-header header": {"help": "Whether the first row names the columns."},
        "--delimiter delimiter": {"metavar": "CHAR", "help": "What separates the columns."},
        "--decimal decimal": {"metavar": "CHAR", "help": "The decimal mark: . or ,"},
        "--encoding encoding": {"metavar": "NAME", "help": "The text's encoding, such as cp1252."},
        "--sheet sheet": {"metavar": "NAME", "help": "The sheet of an Excel workbook."},
    },
)
NETWORK = bundle(
    "network_options",
    "Reading",
    {
        "--format format": choice(FORMATS, "The network's format, if it is not recognised"),
        "--source source": {"metavar": "COLUMN", "help": "An edge's one end: a name or number."},
        "--target target": {"metavar": "COLUMN", "help": "Its other end."},
        "--weight weight": {"metavar": "COLUMN", "help": "The column or attribute of weights."},
        "--unweighted unweighted": {"is_flag": True, "help": "Give every listed edge weight 1."},
        "--symmetrize symmetrize": choice(SYMMETRIZE, "How to combine a pair's two directions"),
        "--min-weight min_weight": {"type": float, "metavar": "W", "help": "Drop lighter edges."},
    },
)
NODES = bundle(
    "node_options",
    "Reading",
    {
        "--nodes nodes": {"metavar": "FILE", "help": "Join a table of node attributes."},
        "--largest-component largest_component": {
            "is_flag": True,
            "help": "Keep only the largest component.",
        },
    },
)
COLUMNS = bundle(
    "column_options",
    "Point clouds",
    {
        "--columns columns": {
            "metavar": "A,B,...",
            "callback": lambda context, option, value: value and split_list(value),
            "help": "The measurements; by default, the numeric columns but for ids and classes.",
        },
        "--id-column id_column": {"metavar": "NAME", "help": "The column that names the points."},
        "--standardize/--no-standardize standardize": {
            "help": "Give each column mean 0 and deviation 1; by default, only if scales differ."
        },
    },
)
# The library checks these names: importing its lists would slow the analysis of every network.
SIMILARITY = bundle(
    "similarity_options",
    "Point clouds",
    {
        "--similarity kind": {
            "metavar": "NAME",
            "help": "The graph: auto, knn, mutual-knn, epsilon, gaussian, local-gaussian, cosine, "
            "or precomputed for a matrix of similarities.",
        },
        "--neighbors n_neighbors": {"type": int, "metavar": "N", "help": "Neighbours a point."},
        "--edge-weights weights": {
            "metavar": "NAME",
            "help": "Weights on a neighbour or epsilon graph: binary, gaussian, local.",
        },
        "--epsilon epsilon": {"type": float, "metavar": "D", "help": "Join points this close."},
        "--threshold threshold": {
            "type": float,
            "metavar": "S",
            "help": "Join only points whose similarity is above this.",
        },
        "--sigma sigma": {"type": float, "metavar": "S", "help": "The width in exp(-d²/2σ²)."},
        "--gamma gamma": {"type": float, "metavar": "G", "help": "The rate in exp(-γd²)."},
        "--metric metric": {
            "metavar": "NAME",
            "help": "The distance: euclidean, manhattan, minkowski, cosine, "
            "or precomputed for a matrix of distances.",
        },
        "--minkowski-p p": {"type": float, "metavar": "P", "help": "Minkowski's power."},
        "--search search": {"metavar": "NAME", "help": "Neighbours: auto, exact, approximate."},
    },
)
BUNDLES = tuple(f"{step}_options" for step in ("text", "network", "node", "column", "similarity"))

"""Random graphs with known blocks, drawn in time linear in their edges.

The node attribute ``block`` records which block a node was drawn in.
"""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option, Phrase

# A block that stays disconnected this often is far below the threshold p = ln(n) / n.
MAX_REDRAWS = 1000
# Large blocks are redrawn less often, so that a hopeless request fails within seconds.
REDRAW_NODE_BUDGET = 20_000_000
MIN_REDRAWS = 5
# Peak bytes while drawing: the pair numbers, both triangles and the final matrix.
BYTES_PER_EDGE = 56
BYTES_PER_NODE = 64


def erdos_renyi(
    n: int | Sequence[int],
    p: float | Sequence[float] | None = None,
    *,
    m: int | Sequence[int] | None = None,
    connected: bool = False,
    seed: int | None = 0,
) -> Graph:
    """Draw G(n, p), G(n, m) or, given lists, a disjoint union of such blocks.

    G(n, p) joins each pair with probability `p`; G(n, m) picks `m` pairs uniformly.
    One `p` or `m` serves every block. With `connected`, each block is redrawn until it is
    connected, so that the union has exactly one component a block.

    Returns:
        A Graph with nodes 0, 1, …, and each node's block as the attribute ``block``.

    Raises:
        InputError: A size, probability or count is impossible, or a block never comes out
            connected.

    Example:
        >>> gs.erdos_renyi([10, 20], m=30, connected=True)
        <Graph: 30 nodes, 60 edges>
    """
    if (p is None) == (m is None):
        raise InputError(
            "erdos_renyi",
            ("needs exactly one of ", _both("p", "m")),
            "give a probability or a count",
        )
    sizes = _block_sizes("n", n)
    rng = _generator(seed)
    edges: list[Any]
    if m is None:
        chances = [_probability("p", chance) for chance in _per_block("p", p, sizes)]
        edges = [chance * pair_count(size) for size, chance in zip(sizes, chances, strict=True)]
        draws = [partial(draw_gnp, rng, *block) for block in zip(sizes, chances, strict=True)]
    else:
        edges = _per_block("m", m, sizes)
        for size, count in zip(sizes, edges, strict=True):
            _check_edge_count(size, count, connected)
        draws = [partial(draw_gnm, rng, *block) for block in zip(sizes, edges, strict=True)]
    _require_room(sum(sizes), sum(edges))
    blocks = [_draw_connected(draw) if connected else draw() for draw in draws]
    return _as_blocked_graph(union(blocks), sizes)


def planted_partition(
    sizes: Sequence[int],
    p_in: float | None = None,
    p_out: float | None = None,
    *,
    degree: float | None = None,
    mixing: float | None = None,
    exponent: float | None = None,
    seed: int | None = 0,
) -> Graph:
    """Draw blocks whose pairs are joined with probability `p_in` inside and `p_out` between.

    Instead of the probabilities, give the mean `degree` and `mixing`, the share of edges that
    run between blocks. With `exponent` γ > 2, degrees follow a power law P(d) ∝ d^-γ: node i
    gets a weight θ_i of mean 1, and a pair is joined with probability about 1 - exp(-θ_i θ_j p).

    Returns:
        A Graph with nodes 0, 1, …, and each node's block as the attribute ``block``.

    Raises:
        InputError: The density is not given in exactly one way, or the blocks cannot have it.

    Example:
        >>> gs.planted_partition([3, 2], p_in=1, p_out=0).attributes["block"].tolist()
        [0, 0, 0, 1, 1]
    """
    if exponent is not None and not exponent > 2:
        raise InputError(
            Option("exponent"), f"{exponent} gives no finite mean degree", "use a value above 2"
        )
    sizes = _block_sizes("sizes", sizes)
    inside, between = _block_probabilities(sizes, p_in, p_out, degree, mixing)
    n = sum(sizes)
    inside_edges = sum(p * pair_count(size) for size, p in zip(sizes, inside, strict=True))
    _require_room(n, inside_edges + between * pairs_between(sizes))
    rng = _generator(seed)
    if exponent is not None:
        return _as_blocked_graph(draw_power_law(rng, sizes, inside, between, exponent), sizes)
    blocks = [draw_gnp(rng, *block) for block in zip(sizes, inside, strict=True)]
    return _as_blocked_graph(union(blocks) + draw_crossing(rng, sizes, between), sizes)


def _block_probabilities(
    sizes: list[int],
    p_in: float | None,
    p_out: float | None,
    degree: float | None,
    mixing: float | None,
) -> tuple[list[float], float]:
    """Return the edge probability inside each block, and the one between blocks."""
    if p_in is not None and p_out is not None and degree is None and mixing is None:
        return [_probability("p_in", p_in)] * len(sizes), _probability("p_out", p_out)
    if degree is None or mixing is None or p_in is not None or p_out is not None:
        raise InputError(
            "planted_partition",
            "the density is not determined",
            ("give either ", _both("p_in", "p_out"), ", or ", _both("degree", "mixing")),
        )
    mixing = _probability("mixing", mixing)
    inside = [degree * (1 - mixing) / (size - 1) if size > 1 else 0.0 for size in sizes]
    between = degree * mixing * sum(sizes) / 2 / max(pairs_between(sizes), 1)
    if not (degree >= 0 and max(inside) <= 1 and (between <= 1 or len(sizes) == 1)):
        raise InputError(
            Option("degree"),
            f"blocks of {min(sizes)} nodes cannot have mean degree {degree:g} at mixing {mixing:g}",
            "use a lower, positive degree or larger blocks",
        )
    return inside, between


def _both(first: str, second: str) -> Phrase:
    return Option(first), " and ", Option(second)


def _draw_connected(draw: Callable[[], sparse.csr_array]) -> sparse.csr_array:
    from scipy.sparse.csgraph import connected_components

    block = draw()
    n = block.shape[0]
    attempts = min(MAX_REDRAWS, max(MIN_REDRAWS, REDRAW_NODE_BUDGET // n))
    for _ in range(attempts):
        if connected_components(block, directed=False, return_labels=False) == 1:
            return block
        block = draw()
    threshold = np.log(n) / n
    higher_p = Option("p"), f" above ln(n)/n = {threshold:.3g}"
    raise InputError(
        Option("connected"),
        f"a block of {n} nodes was disconnected in all {attempts} draws",
        ("raise ", higher_p, ", or ", Option("m"), f" above {threshold * pair_count(n):.0f}"),
    )


def _as_blocked_graph(triangle: sparse.csr_array, sizes: list[int]) -> Graph:
    pattern = triangle + triangle.T
    adjacency = sparse.csr_array(
        (np.ones(pattern.nnz), pattern.indices, pattern.indptr), shape=pattern.shape
    )
    adjacency.has_canonical_format = True
    block = np.repeat(np.arange(len(sizes)), sizes)
    return Graph(adjacency, names=np.arange(len(block)), attributes={"block": block})


def _generator(seed: int | None) -> np.random.Generator:
    if seed is not None:
        check_count("seed", seed, minimum=0)
    return np.random.default_rng(seed)


def _block_sizes(name: str, sizes: int | Sequence[int]) -> list[int]:
    listed = np.atleast_1d(sizes).tolist()
    if not listed:
        raise InputError(Option(name), "there are no blocks", "give at least one size")
    for size in listed:
        check_count(name, size)
    return listed


def _per_block(name: str, values: Any, sizes: list[int]) -> list[Any]:
    listed = np.atleast_1d(values).tolist()
    if len(listed) not in (1, len(sizes)):
        raise InputError(
            Option(name),
            f"{len(listed)} values for {len(sizes)} blocks",
            "give one, or one a block",
        )
    return listed * (len(sizes) // len(listed))


def _probability(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise InputError(
            Option(name), f"{value!r} is not a probability", "give a number from 0 to 1"
        )
    return float(value)


def _check_edge_count(n: int, m: int, connected: bool) -> None:
    check_count("m", m, minimum=0)
    fewest = n - 1 if connected else 0
    if not fewest <= m <= pair_count(n):
        kind = "connected block" if connected else "block"
        raise InputError(
            Option("m"),
            f"a {kind} of {n} nodes cannot have {m} edges",
            f"give {fewest} to {pair_count(n)}",
        )


def _require_room(n: int, edges: float) -> None:
    require_memory(
        int(n * BYTES_PER_NODE + edges * BYTES_PER_EDGE),
        f"a random graph of {n:,} nodes and about {edges:,.0f} edges",
        "ask for fewer nodes or edges",
    )


def pair_count(n: int) -> int:
    """The number of pairs among n nodes."""
    return n * (n - 1) // 2


def pairs_between(sizes: list[int]) -> int:
    """The number of pairs whose nodes lie in different blocks."""
    return pair_count(sum(sizes)) - sum(map(pair_count, sizes))


def draw_gnp(rng: np.random.Generator, n: int, p: float) -> sparse.csr_array:
    """Join each pair with probability p."""
    return _rows_of_pairs(_successes(rng, pair_count(n), p), np.arange(n))


def draw_gnm(rng: np.random.Generator, n: int, m: int) -> sparse.csr_array:
    """Draw slightly too many pairs as G(n, p), and drop the surplus at random."""
    pairs = pair_count(n)
    chosen: Ints = np.empty(0, dtype=np.int64)
    while len(chosen) < m:
        chosen = _successes(rng, pairs, min(1.0, _with_margin(m) / pairs))
    surplus = rng.choice(len(chosen), len(chosen) - m, replace=False)
    return _rows_of_pairs(np.delete(chosen, surplus), np.arange(n))


def draw_crossing(rng: np.random.Generator, sizes: list[int], p: float) -> sparse.csr_array:
    """Join each pair of nodes from different blocks with probability p."""
    earlier_nodes = np.repeat(np.cumsum(sizes) - sizes, sizes)
    return _rows_of_pairs(_successes(rng, pairs_between(sizes), p), earlier_nodes)


def draw_power_law(
    rng: np.random.Generator, sizes: list[int], inside: list[float], between: float, exponent: float
) -> sparse.csr_array:
    """Draw blocks whose nodes get edges in proportion to power-law weights (Chung-Lu)."""
    weights = [_power_law_weights(rng, size, exponent) for size in sizes]
    blocks = [_pair_stubs(rng, w * p * len(w)) for w, p in zip(weights, inside, strict=True)]
    block = np.repeat(np.arange(len(sizes)), sizes)
    crossing = _pair_stubs(rng, np.concatenate(weights) * between * len(block)).tocoo()
    crossing.data = block[crossing.row] != block[crossing.col]
    return union(blocks) + crossing.tocsr()


def union(blocks: list[sparse.csr_array]) -> sparse.csr_array:
    """The blocks side by side, with no edge between them."""
    return blocks[0] if len(blocks) == 1 else sparse.block_diag(blocks, format="csr")


def _power_law_weights(rng: np.random.Generator, n: int, exponent: float) -> Floats:
    """Shuffle evenly spaced Pareto quantiles, which unlike draws give no freak hub."""
    weights = (np.arange(n) + 0.5) ** (-1 / (exponent - 1))
    return rng.permutation(weights / weights.mean())


def _pair_stubs(rng: np.random.Generator, degrees: Floats) -> sparse.csr_array:
    """Give each node a Poisson number of edge ends and pair them at random."""
    n = len(degrees)
    stubs = rng.permutation(np.repeat(np.arange(n, dtype=np.int32), rng.poisson(degrees)))
    first, second = stubs[: len(stubs) // 2 * 2].reshape(2, -1)
    ends = np.maximum(first, second), np.minimum(first, second)
    triangle = sparse.csr_array((first != second, ends), shape=(n, n))
    triangle.eliminate_zeros()
    return triangle


def _successes(rng: np.random.Generator, trials: int, p: float) -> Ints:
    """Return which of many Bernoulli trials succeed, by drawing the geometric gaps between them."""
    if p in (0, 1):
        return np.arange(trials if p else 0)
    batches = [np.empty(0, dtype=np.int64)]
    last = -1
    while last < trials - 1:
        gaps = rng.standard_exponential(int(_with_margin((trials - last) * p)))
        # Any gap beyond the last trial will do, and capping it keeps the sums within int64.
        with np.errstate(over="ignore"):
            gaps /= -np.log1p(-p)
        batch = np.minimum(gaps, 2.0 * trials, out=gaps).astype(np.int64)
        batch += 1
        batch[0] += last
        last = np.cumsum(batch, out=batch)[-1]
        batches.append(batch[: np.searchsorted(batch, trials)])
    return np.concatenate(batches)


def _with_margin(expected: float) -> float:
    """Add four standard deviations to an expected count, so that one draw nearly always does."""
    return expected + 4 * np.sqrt(expected) + 4


def _rows_of_pairs(pairs: Ints, row_lengths: Ints) -> sparse.csr_array:
    """Turn sorted pair numbers into a matrix; row i numbers its first row_lengths[i] cells."""
    n = len(row_lengths)
    starts = np.concatenate([[0], np.cumsum(row_lengths)])
    index = sparse.get_index_dtype(maxval=max(n, 2 * len(pairs)))
    indptr = np.searchsorted(pairs, starts).astype(index)
    columns = (pairs - np.repeat(starts[:-1], np.diff(indptr))).astype(index)
    return sparse.csr_array((np.ones(len(pairs), dtype=bool), columns, indptr), shape=(n, n))

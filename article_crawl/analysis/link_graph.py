"""PageRank and HITS over sparse matrices."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from article_crawl.core.errors import MissingLibrary

try:
    import numpy as np
    from numpy.typing import NDArray
    from scipy import sparse
except ImportError:
    raise MissingLibrary("Ranking", "numpy", "scipy") from None

DAMPING = 0.85
LEAST_IMPORTANCE, MOST_IMPORTANCE = 0.25, 8.0
_TOLERANCE = 1e-10
_MOST_ROUNDS = 500

Scores = NDArray[np.float64]
Ids = NDArray[np.uint32]


@dataclass(frozen=True, slots=True)
class LinkGraph:
    """Row and column `n` of `links` stand for page `page_ids[n]`, as does position `n` of any scores."""

    page_ids: Ids
    links: sparse.csr_array


def link_graph(edges: Iterable[tuple[int, bytes]], stand_ins: Iterable[tuple[int, int]]) -> LinkGraph:
    """`stand_ins` pairs each redirect or duplicate with its target, which takes over its links, in and out.

    Repeated links count once, and links to self not at all.
    """
    pages, counts, packed = array("I"), array("I"), bytearray()
    for page, linked in edges:
        pages.append(page)
        counts.append(len(linked) // 4)
        packed += linked
    sources, targets = np.asarray(pages), np.frombuffer(packed, "<u4")
    pairs = np.fromiter(chain.from_iterable(stand_ins), np.uint32).reshape(-1, 2)
    final = _final_targets(pairs, size=1 + max(int(ids.max(initial=0)) for ids in (sources, targets, pairs)))

    is_used = np.zeros(len(final), bool)
    is_used[final[sources]] = is_used[final[targets]] = True
    place = (np.cumsum(is_used, dtype=np.int32) - 1)[final]
    rows, columns = np.repeat(place[sources], counts), place[targets]
    del targets, packed
    size = int(is_used.sum())
    links = sparse.csr_array((rows != columns, (rows, columns)), shape=(size, size))
    del rows, columns
    links.eliminate_zeros()
    links.data = np.ones(links.nnz)
    return LinkGraph(np.flatnonzero(is_used).astype(np.uint32), links)


def _final_targets(pairs: Ids, size: int) -> Ids:
    """Where each id's chain of stand-ins ends. A loop ends at its lowest id."""
    ahead = np.arange(size, dtype=np.uint32)
    lowest = ahead.copy()
    ahead[pairs[:, 0]] = pairs[:, 1]
    for _ in range(len(pairs).bit_length()):  # each round doubles the steps taken
        lowest = np.minimum(lowest, lowest[ahead])
        ahead = ahead[ahead]
    return lowest[ahead]


def pagerank(graph: LinkGraph) -> Scores:
    """The scores add up to 1. A page without links shares its score among all pages."""
    size = len(graph.page_ids)
    if size == 0:
        return np.zeros(0)
    share = DAMPING / np.maximum(np.diff(graph.links.indptr), 1)
    scores = np.full(size, 1 / size)
    for _ in range(_MOST_ROUNDS):
        passed = graph.links.T @ (scores * share)
        previous, scores = scores, passed + (1 - passed.sum()) / size
        if np.abs(scores - previous).sum() < _TOLERANCE:
            break
    return scores


def hits(graph: LinkGraph) -> tuple[Scores, Scores]:
    """Authority and hub scores. Each kind adds up to 1, unless there is no link."""
    authorities = hubs = np.zeros(len(graph.page_ids))
    if graph.links.nnz == 0:
        return authorities, hubs
    hubs = hubs + 1
    for _ in range(_MOST_ROUNDS):
        authorities = graph.links.T @ hubs
        previous, hubs = hubs, graph.links @ authorities
        hubs /= hubs.sum()
        if np.abs(hubs - previous).sum() < _TOLERANCE:
            break
    return authorities / authorities.sum(), hubs


def best_first(scores: Scores) -> NDArray[np.intp]:
    """Positions by falling score. Rounding lets equal pages keep the order in which they were found."""
    return np.argsort(-scores.round(14), kind="stable")


def importance(scores: Scores) -> Scores:
    """Weights in proportion to positive `scores` as far as the bounds allow, with a mean of 1."""
    if len(scores) == 0:
        return scores
    low, high = 1 / scores.max(), 1 / scores.min()
    for _ in range(40):
        scale = np.sqrt(low * high)
        weights: Scores = np.clip(scores * scale, LEAST_IMPORTANCE, MOST_IMPORTANCE)
        low, high = (scale, high) if weights.mean() < 1 else (low, scale)
    return weights

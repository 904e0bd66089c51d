import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.analysis.link_graph import hits, importance, link_graph, pagerank


def graph_of(links, stand_ins=None):
    edges = [(page, struct.pack(f"<{len(linked)}I", *linked)) for page, linked in links.items()]
    return link_graph(iter(edges), iter((stand_ins or {}).items()))


def pairs(graph):
    return sorted(
        (graph.page_ids[row], graph.page_ids[column]) for row, column in zip(*graph.links.nonzero(), strict=True)
    )


def test_pagerank_solves_the_equations():
    # a = 0.05 + 0.85 c;  b = 0.05 + 0.85 a/2;  c = 0.05 + 0.85 (a/2 + b)
    assert pagerank(graph_of({1: [5, 9], 5: [9], 9: [1]})) == pytest.approx([686 / 1769, 380 / 1769, 703 / 1769])


def test_a_page_without_links_shares_its_score():
    # a = 0.075 + 0.85 b/2;  a + b = 1
    assert pagerank(graph_of({1: [2]})) == pytest.approx([20 / 57, 37 / 57])


def test_hits_finds_the_leading_eigenvectors():
    authorities, hubs = hits(graph_of({1: [3, 4], 2: [3]}))
    golden = (5**0.5 - 1) / 2  # of the matrix [[2, 1], [1, 1]]
    assert authorities == pytest.approx([0, 0, golden, 1 - golden])
    assert hubs == pytest.approx([golden, 1 - golden, 0, 0])


def test_stand_ins_are_folded_and_a_link_counts_once():
    graph = graph_of({1: [1, 2, 3, 4, 6], 3: [1, 4], 8: [1]}, {2: 3, 3: 4, 6: 8, 8: 9, 9: 7, 7: 8})
    assert pairs(graph) == [(1, 4), (1, 7), (4, 1), (7, 1)]
    assert graph.links.sum() == 4


@given(st.dictionaries(st.integers(1, 12), st.integers(1, 12)), st.integers(1, 12))
def test_any_chain_ends_where_a_walk_along_it_does(stand_ins, start):
    walk = [start]
    while (following := stand_ins.get(walk[-1], walk[-1])) not in walk:
        walk.append(following)
    assert pairs(graph_of({20: [start]}, stand_ins)) == [(20, min(walk[walk.index(following) :]))]


@pytest.mark.parametrize(("links", "scores"), [({}, []), ({3: [], 4: [4]}, [0.5, 0.5])])
def test_a_graph_without_links(links, scores):
    graph = graph_of(links)
    assert list(pagerank(graph)) == scores
    assert not np.any(hits(graph))
    assert list(importance(pagerank(graph))) == pytest.approx([1] * len(scores))


@given(st.lists(st.floats(1e-9, 1), min_size=1, max_size=200))
def test_importance_is_bounded_keeps_the_order_and_has_a_mean_of_one(scores):
    weights = importance(np.array(sorted(scores)))
    assert weights.mean() == pytest.approx(1)
    assert list(weights) == sorted(weights)
    assert 0.25 <= weights[0] <= weights[-1] <= 8

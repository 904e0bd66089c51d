"""The collection's most linked-to pages, and revisit weights to match."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from article_crawl.analysis.link_graph import LinkGraph, Scores, best_first, hits, importance, link_graph, pagerank
from article_crawl.analysis.wording import counted
from article_crawl.store import Store

_HEADINGS = {"pagerank": "PageRank", "authorities": "Authorities", "hubs": "Hubs"}


def rank(store: Store, limit: int, *, by_hits: bool = False, weight_revisits: bool = False) -> dict[str, Any]:
    """Weights always come from PageRank, and need a store that is open for writing."""
    graph = link_graph(store.links.edges(), store.links.stand_ins())
    report: dict[str, Any] = {"urls": len(graph.page_ids), "links": graph.links.nnz}
    if by_hits:
        report["authorities"], report["hubs"] = (_best(store, graph, scores, limit) for scores in hits(graph))
    else:
        report["pagerank"] = _best(store, graph, pagerank(graph), limit)
    if weight_revisits:
        report["weighted"] = _weight_revisits(store, graph)
    return report


def rank_lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"The graph has {counted(report['links'], 'link')} among {counted(report['urls'], 'URL')}."
    for key, heading in _HEADINGS.items():
        if report.get(key):
            yield from ("", heading)
            for place, page in enumerate(report[key], 1):
                yield f"{place:>4}  {page['score']:.6f}  {page['url']}  {page['title'] or ''}".rstrip()
    if "weighted" in report:
        yield from ("", f"Weighted the revisits of {counted(report['weighted'], 'page')} by PageRank.")


def _stored_url(store: Store, page_id: int) -> str | None:
    page = store.pages.get(page_id)
    return page.url if page.outcome.has_document else None


def _best(store: Store, graph: LinkGraph, scores: Scores, limit: int) -> list[dict[str, Any]]:
    def pages() -> Iterator[dict[str, Any]]:
        for place in best_first(scores):
            page_id = int(graph.page_ids[place])
            if url := _stored_url(store, page_id):
                document = store.documents.get(page_id)
                yield {"url": url, "title": document and document.title, "score": float(scores[place])}

    return list(islice(pages(), min(limit, len(scores))))


def _weight_revisits(store: Store, graph: LinkGraph) -> int:
    is_stored = [_stored_url(store, int(page_id)) is not None for page_id in graph.page_ids]
    weights = importance(pagerank(graph)[is_stored])
    with store.transaction():
        store.plans.set_importance(zip(map(int, graph.page_ids[is_stored]), map(float, weights), strict=True))
    return len(weights)

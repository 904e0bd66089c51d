"""The title, without the site's name: the best of what the page shows and what its metadata declares."""

import re
from collections.abc import Iterator
from itertools import islice, permutations

from article_crawl.extraction.metadata.ranking import Candidate, best, fitted_weights
from article_crawl.extraction.metadata.site import Site
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import plain, size, squeeze, words
from article_crawl.extraction.tree.outline import Block

_SEPARATOR = re.compile(r"( [-–—·•»«›>:/~]{1,2} | ?[|｜] ?|(?<=[^\x00-\u2fff])(?:--?|_)|(?:--?|_)(?=[^\x00-\u2fff]))")
_KICKER = re.compile(r".{2,50}?(?:: | [-–—|] )")
_META_KEYS = ("hdl", "title", "parsely-title", "sailthru.title", "dc.title", "citation_title", "headline")
_FOR_SHARING = frozenset({"json-ld", "og:title"})
_PAIRS = ("h1", "json-ld"), ("h1", "og:title"), ("json-ld", "og:title")
_MAX_LENGTH = 500


def find_title(page: ParsedPage) -> str | None:
    title = best(title_candidates(page), fitted_weights("title"))
    shown = page.headline.text if page.headline else ""
    # Tags are taken out of metadata, but those that readers see are part of the headline.
    return shown if "<" in shown and len(shown) <= _MAX_LENGTH and plain(shown) == title else title


def title_candidates(page: ParsedPage) -> list[Candidate[str]]:
    site = page.site
    found: dict[str, Candidate[str]] = {}
    for source, text in *_shown(page), *_declared(page, site):
        if key := " ".join(words(text)):
            found.setdefault(key, Candidate(text)).features.add(source)
    titles = {key: candidate for key, candidate in found.items() if not site.is_called(key)}
    # Only a page with no other title gets the headline written for print or, failing that, the site's name.
    if not titles and (printed := page.meta.first("hdl_p")):
        return [Candidate(printed)]
    found = titles or found
    is_shared = any(candidate.features & _FOR_SHARING for candidate in found.values())
    is_news = any("news" in name for name in page.jsonld.types)
    for candidate in found.values():
        sources = candidate.features
        count = min(len(sources), 4)
        if sources.isdisjoint(_FOR_SHARING) and is_shared:
            sources.add("not the shared title")
        sources |= {f"{one} and {other}" for one, other in _PAIRS if one in sources and other in sources}
        sources |= {f"{source} on a news page" for source in sources if is_news} | {f"sources: {count}"}
        sources.update(_shape(candidate.value, site))
    for (short, inner), (long, outer) in permutations(found.items(), 2):
        if short in long:
            if outer.value.startswith(f'{inner.value} "'):
                inner.features.add("cut short")  # by an unescaped quote in an attribute
            place = "start" if long.startswith(short) else "end"
            inner.features.add(f"{place} of {'the h1' if 'h1' in outer.features else 'another'}")
            outer.features.add(f"has another at its {place}")
    _mark_outliers(found)
    return list(found.values())


def _shown(page: ParsedPage) -> Iterator[tuple[str, str]]:
    headline = page.headline
    if headline:
        yield {0: "plain headline", 1: "h1"}.get(headline.element.heading, "lesser headline"), headline.text
        yield from _headline_parts(headline)
    text = page.main_text
    top = headline.index if headline else text[0].index if text else 0
    nearby = page.outline.blocks[max(top - 3, 0) : top + 7]
    for block in nearby:
        if block.element.heading and block is not headline and len(block.text) < _MAX_LENGTH:
            yield "heading nearby" if headline else "heading above the text", block.text


def _headline_parts(headline: Block) -> Iterator[tuple[str, str]]:
    """A heading often holds a kicker or a subtitle too, in an element of its own."""
    for child in islice(headline.element.node.iter(include_text=True), 8):
        part = squeeze(child.text())
        if len(headline.text) / 3 < len(part) < len(headline.text) and part in headline.text:
            yield "last element of the headline" if headline.text.endswith(part) else "element of the headline", part


def _declared(page: ParsedPage, site: Site) -> Iterator[tuple[str, str]]:
    meta = page.meta
    for source, value in (
        ("json-ld", next(iter(page.article_strings("headline") or _page_headlines(page)), None)),
        ("og:title", meta.first("og:title")),
        ("twitter:title", meta.first("twitter:title")),
        ("other meta", meta.first(*_META_KEYS)),
        ("title tag", page.title_tag),
    ):
        if not value:
            continue
        parts = _without_site_name(_SEPARATOR.split(value[:_MAX_LENGTH]), site)
        if source == "title tag" and len(parts) > 1 and "".join(parts) == value and _is_label(parts[-1], parts[0]):
            parts = parts[:-2]  # a name that the site declares nowhere else
        yield source, "".join(parts)
        if len(parts) > 1:
            yield "longest part of a declared title", max(parts[::2], key=len)


def _page_headlines(page: ParsedPage) -> list[str]:
    jsonld = page.jsonld
    return [headline for entity in jsonld.entities[:10] for headline in jsonld.strings(entity, "headline")]


def _without_site_name(parts: list[str], site: Site) -> list[str]:
    """`parts` alternate between text and separator. What follows the name is the site's slogan."""
    for index in range(2, len(parts), 2):
        if site.resembles(parts[index]) and not site.is_called(parts[0]):
            return parts[: index - 1]
    return parts[2:] if len(parts) > 1 and site.resembles(parts[0]) else parts


def _is_label(part: str, title: str) -> bool:
    return len(part) < len(title) and len(part.split()) <= 4


def _shape(title: str, site: Site) -> Iterator[str]:
    length = size(title)
    yield "very short" if length < 15 else "short" if length < 30 else "long" if length > 130 else "usual length"
    if "|" in title or "｜" in title:
        yield "has a bar"
    if title.endswith(("...", "…")):
        yield "cut short"
    if _KICKER.match(title):
        yield "has a kicker"
    if site.resembles(title):
        yield "like the site's name"


def _mark_outliers(found: dict[str, Candidate[str]]) -> None:
    """A candidate that shares no word with any other is often a section's name."""
    for key, candidate in found.items():
        others = {word for other in found if other != key for word in other.split()}
        if others and "sources: 1" in candidate.features and others.isdisjoint(key.split()):
            candidate.features.add("unlike the others")

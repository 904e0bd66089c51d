"""Reads a search page's HTML, whether it was downloaded or built in the browser."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime

from selectolax.lexbor import LexborNode

from article_crawl.core.urls import normalize
from article_crawl.extraction.lists import wording
from article_crawl.extraction.lists.detection import (
    article_link,
    base_of,
    is_furniture,
    is_next_link,
    parse_items,
    result_selector,
    self_and_ancestors,
    target_of,
)
from article_crawl.extraction.lists.item_dates import ItemDates
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.sources.search_archive.cursor import Result
from article_crawl.sources.search_archive.profiles import Profile, shipped_profiles

_LONGEST_STATUS = 200
_MOST_FIELDS = 10
_MOST_NODES = 5000  # elements that are searched for a total or a next link


class ResultPage:
    def __init__(self, body: bytes | str, url: str, content_type: str | None = None) -> None:
        self.url = url
        document = ParsedPage(body, url, content_type)
        self._tree, self._language = document.tree, document.language
        self._base = base_of(self._tree, url)

    def shipped_profile(self) -> str | None:
        profiles = shipped_profiles().items()
        return next((name for name, each in profiles if each.marker and self.has(each.marker)), None)

    def has(self, selector: str) -> bool:
        return self._tree.css_first(selector) is not None

    def has_scripts(self) -> bool:
        return self.has("script:not([type*=json]), [onclick]")

    def detect_results(self) -> str | None:
        return result_selector(self._tree, self.url, self._base)

    def results(self, selector: str, profile: Profile, near: date | None) -> list[Result]:
        return self._read(self._tree.css(selector), profile, near)

    def results_from(self, fragments: Iterable[str], profile: Profile, near: date | None) -> list[Result]:
        """Reads the HTML of the results that the page loaded later."""
        return self._read(parse_items(fragments), profile, near)

    def _read(self, nodes: Iterable[LexborNode], profile: Profile, near: date | None) -> list[Result]:
        dates = ItemDates(profile.date, self._language, datetime.now(UTC))
        links = ((node, article_link(node, self._base, profile.link)) for node in nodes)
        found = [(node, url) for node, url in links if url and url != self.url]
        return [Result(url, dates.of(node, url, near), dates.bounds(node)) for node, url in found]

    def date_fields(self) -> list[str]:
        """The names of the fields that send this search a day, which a browser always spells as 2024-03-01."""
        for form in self._tree.css("form:not([method=post i])"):
            action = normalize(form.attributes.get("action") or self.url, self._base) or ""
            names = [node.attributes["name"] or "" for node in form.css("input[type=date i][name]")]
            if names and action.partition("?")[0] == self.url.partition("?")[0]:
                return names[:_MOST_FIELDS]
        return []

    def total(self, profile: Profile, results: str | None) -> int | None:
        if profile.total:
            node = self._tree.css_first(profile.total)
            return wording.total_in(node.text(separator=" ")[:_LONGEST_STATUS], is_about_total=True) if node else None
        inside = self._ids(results)
        for node in self._tree.css("h1, h2, h3, p, div, span, output")[:_MOST_NODES]:
            if node.text(deep=False).strip() and len(text := node.text(separator=" ").strip()) <= _LONGEST_STATUS:
                total = wording.total_in(text)
                if total is None or (total == 0 and inside):  # a hidden "no results" notice beside real results
                    continue
                chain = list(self_and_ancestors(node))
                is_quoted = any(each.mem_id in inside or each.tag in ("a", "button", "label") for each in chain)
                if not is_quoted and not is_furniture(chain):
                    return total
        return None

    def next_page(self, profile: Profile, results: str | None) -> str | None:
        if profile.next:
            nodes = [
                node if "href" in node.attributes else node.css_first("a") for node in self._tree.css(profile.next)
            ]
        elif profile.button:
            return None
        else:
            inside = self._ids(results)
            nodes = [*self._tree.css("a[rel~=next i], link[rel~=next i]")]
            nodes += [node for node in self._tree.css("a[href]")[-_MOST_NODES:] if is_next_link(node, inside)]
        targets = [url for node in nodes if node and (url := target_of(node, self._base)) and url != self.url]
        path = self.url.partition("?")[0]
        # A calendar or a gallery has a next link too.
        return min(targets, key=lambda url: not url.startswith(path), default=None)

    def offers_more(self, profile: Profile) -> bool:
        return self.has(profile.button) if profile.button else any(self._more_controls("a, button, [role=button]"))

    def more_link(self) -> str | None:
        """Where "show more" leads without scripts."""
        if self.has_scripts():
            return None
        return next((url for node in self._more_controls("a[href*='?']") if (url := target_of(node, self._base))), None)

    def _more_controls(self, selector: str) -> Iterator[LexborNode]:
        for node in self._tree.css(selector)[-_MOST_NODES:]:
            if wording.is_more(wording.label(node.text()[:_LONGEST_STATUS])) and not is_furniture(
                list(self_and_ancestors(node))
            ):
                yield node

    def _ids(self, selector: str | None) -> set[int]:
        return {node.mem_id for node in self._tree.css(selector)} if selector else set()

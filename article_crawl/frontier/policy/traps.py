"""Tells endless URL spaces from deep but real ones.

No URL's shape proves a trap, so pages are judged by what they yield. URLs that could go on for ever form families.
Each fetch costs its family one credit, which a *fruitful* page, one that has or leads to new content, earns back.
A family that has spent its budget is closed, except for the next pages and articles of fruitful pages, and for URLs
of a shape that has held articles. Addresses that look like a tool's form families with small budgets.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from article_crawl.core import tool_urls, url_shapes
from article_crawl.core.records import Hint
from article_crawl.core.similarity import overlap

DEEPEST_SITEMAP = 5
ADRIFT = 2  # barren pages in a row on the way to a page
PAGINATION_GAP = 3
CREDITED_ANCESTORS = 2
REMEMBERED_PHRASES = 512
FEWEST_PHRASES = 12
SAMPLE = 1 / 16  # of the budget, for each kind of tool
RESERVE = 1 / 4  # for a fruitful shape in a closed family, and for a namespace's pages that take arguments


@dataclass(frozen=True, slots=True)
class Family:
    name: str
    # What a fruitful page earns. Archives and articles earn more than they cost, which carries them over gaps.
    reward: int  # 0 for pages that are under no suspicion, and cost nothing
    share: float = 1  # of the budget
    is_tool: bool = False


NESTED_SITEMAPS = Family("nested sitemaps", 2)
NEW_DIRECTORIES = Family("pages in ever new directories", 2)  # or each would bring a budget of its own


def tool_family(path: str) -> Family | None:
    if tool := tool_urls.tool_of(path):
        return Family(f"addresses with '{tool.name}'", 2, SAMPLE, is_tool=True)
    if tool_urls.is_suspect(path):
        return Family(f"{unquote(tool_urls.namespace(path))} pages with arguments", 2, RESERVE, is_tool=True)
    return None


def reserve_for(shape: str) -> Family:
    return Family(f"pages shaped like {shape}", 2, RESERVE)


def family_of(path: str, hints: Hint, trail: Sequence[str], drift: int, now: float) -> Family:
    """`trail` holds the paths of the parent and grandparent. `drift` counts the barren pages in a row that led here."""
    shape, directory = url_shapes.template(path), url_shapes.directory(path)
    if paged := tool_urls.paged_list(path):
        return Family(f"pages of {paged}", 2)
    if url_shapes.is_calendar(path):
        # Kept apart, so that the empty future does not use up the budget of the archive.
        return Family(f"{'future' if url_shapes.is_future(path, now) else 'past'} dates under {directory}", 2)
    namespace = unquote(tool_urls.namespace(path))  # a wiki keeps its articles and its tools in one directory
    kind, reward = ("article-like pages", 2) if Hint.ARTICLE in hints else ("pages", 1)
    if drift < ADRIFT and (shape == url_shapes.template(trail[0]) or url_shapes.count_query_keys(path) > 1):
        return Family(f"{kind} like {shape}{'?…' if '?' in path else ''}{namespace}", reward)
    # Filters in the path multiply so fast that one barren page within their directory must be enough.
    is_inbred = drift > 0 and directory != "/" and all(url_shapes.directory(earlier) == directory for earlier in trail)
    return Family(f"{kind} under {directory}{namespace}", reward if is_inbred or drift >= ADRIFT else 0)


def is_exempt(path: str, hints: Hint, has_title: bool, parent_path: str, drift: int, now: float) -> bool:
    """Whether a page is fetched although its family is closed. Plain pagination may pass a few barren pages."""
    if drift == 0:
        return bool(hints) or has_title
    if drift == 1 and url_shapes.is_calendar(path) and not url_shapes.is_calendar(parent_path):
        return not url_shapes.is_future(path, now)  # an archive's list of months has an end
    is_plain = url_shapes.count_query_keys(path) <= 1 and not url_shapes.is_calendar(path)
    return Hint.NEXT_PAGE in hints and is_plain and drift <= PAGINATION_GAP


def list_bit(path: str) -> int:
    """Tells lists apart, roughly, but not one list's pages, sortings and filters."""
    return 1 << zlib.crc32((tool_urls.paged_list(path) or url_shapes.template(path)).encode()) % 63


def is_story(is_article: bool, is_dated: bool, path: str) -> bool:
    return is_article and is_dated and not url_shapes.is_calendar(path)


def is_item(path: str, hints: Hint, parent_path: str, new_links: int) -> bool:
    """Whether a page is a dead end that a list led to. However little it says, it cannot prolong a trap itself."""
    if new_links or url_shapes.is_calendar(path) or url_shapes.template(path) == url_shapes.template(parent_path):
        return False
    # A recurring event has a page for every date to come.
    return not url_shapes.is_calendar(parent_path) and ("?" not in path or Hint.ARTICLE in hints)


def is_reshuffled(is_article: bool, path: str, hints: Hint, parent_path: str) -> bool:
    """Sorting and filtering only put old text in a new order."""
    return _is_variant(path, hints, parent_path) or (url_shapes.count_query_keys(path) > 1 and not is_article)


def has_new_wording(phrases: tuple[int, ...], seen: tuple[int, ...]) -> bool:
    """Of a page's sketch. `seen` holds phrases of the family's latest pages."""
    return len(phrases) >= FEWEST_PHRASES and overlap(phrases, seen) < 0.5


def _is_variant(path: str, hints: Hint, parent_path: str) -> bool:
    return not hints and "?" in path and path.partition("?")[0] == parent_path.partition("?")[0]

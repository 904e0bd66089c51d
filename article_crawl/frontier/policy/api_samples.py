"""Which URLs an API's full list makes needless, and which of those are fetched to check it."""

import re

from article_crawl.core import tool_urls, url_shapes
from article_crawl.core.records import Role

FEEDS, LISTS = "feeds", "lists"
MOST_KINDS = 100
SAMPLE_SHARE = 0.03  # of the listed posts. The first URL of each kind is fetched in any case.
SAMPLE_SPACING = 4
# As WordPress and its plug-ins name the sitemaps of lists, in every language.
_SITEMAP_OF_LISTS = re.compile(r"/(?:wp-sitemap-(?:taxonomies|users)-|(?:category|post_tag|author)-sitemap\d*\.xml)")
_SITEMAP_OF_POSTS = re.compile(r"/(?:wp-sitemap-posts-(?:post|page)-\d+|(?:post|page)-sitemap\d*)\.xml")
_MAIN_PAGER = re.compile(r"(/(?:[^/?]+/)?)(?:page/\d+/?|\?paged=\d+)")
_FIRST_KEY = re.compile(r"\?\w*")


def is_sitemap_of_lists(path: str) -> bool:
    return _SITEMAP_OF_LISTS.search(path) is not None


def is_main_pager(path: str) -> bool:
    """Whether it is a later page of the list of all posts, which may be in a directory."""
    found = _MAIN_PAGER.fullmatch(path)
    return found is not None and not url_shapes.is_listing(found[1]) and not url_shapes.is_calendar(found[1])


def kind_of_sitemap(path: str) -> str | None:
    """For one that holds only what the API has too. Each language may have its own, in a directory."""
    return f"sitemaps {url_shapes.directory(path)}" if _SITEMAP_OF_POSTS.search(path) else None


def kind_of_list(path: str, role: Role, *, is_wiki: bool) -> str | None:
    """None unless the address shows it to be a list, a list's feed or a tool."""
    if role is Role.FEED:
        return FEEDS if url_shapes.is_listing(path) or url_shapes.is_calendar(path) else None
    if role is not Role.PAGE:
        return None
    if is_wiki:
        return "tools" if tool_urls.is_suspect(path) else tool_urls.namespace(path) or None
    if url_shapes.is_listing(path) or url_shapes.is_calendar(path):
        key = _FIRST_KEY.search(path)
        return url_shapes.directory(path) + (key[0][:20] if key else "")
    return None


def is_sample(number: int, samples: int, listed: int) -> bool:
    """For the URL that is met as this number of its kind: the first, the fourth, the sixteenth and so on."""
    if number == 1:
        return True
    while number % SAMPLE_SPACING == 0:
        number //= SAMPLE_SPACING
    return number == 1 and samples < SAMPLE_SHARE * listed

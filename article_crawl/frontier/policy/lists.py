"""Which lists are worth a walk in the browser.

Two accounts decide. A site's says whether its lists grow at all. That of a kind of list, which is a top directory such
as /tag/, says whether growing brings articles that were not known.
"""

from typing import NamedTuple

from article_crawl.core.url_shapes import directory_above

WHOLE_SITE = ""
TOP_LEVEL = "/"
# Lists in a row that did not grow: by whether any of the site's has grown, and whether this one offers more.
SITE_PATIENCE = {(False, False): 3, (False, True): 5, (True, False): 8, (True, True): 24}
KIND_PATIENCE = 3  # walks in a row that brought nothing new
SECTION_PATIENCE = 12  # the same, for a list that is likelier to have articles of its own
FIRST_WAIT = 300.0
LONGEST_WAIT = 4 * 86400.0


class Account(NamedTuple):
    gains: int = 0
    misses: int = 0  # since the last gain

    def after(self, has_gained: bool) -> "Account":
        return Account(self.gains + 1, 0) if has_gained else Account(self.gains, self.misses + 1)


def kind_of(path: str) -> str:
    return directory_above(path)


def is_worth_walking(site: Account, of_kind: Account, kind: str, *, is_offered: bool, has_news: bool) -> bool:
    patience = SECTION_PATIENCE if has_news or kind == TOP_LEVEL else KIND_PATIENCE
    return site.misses < SITE_PATIENCE[site.gains > 0, is_offered] and of_kind.misses < patience


def rank_of(sign: int, depth: int, items: int) -> int:
    """Start pages come first, as they tend to list all. Then the plainest offers, the nearest and the longest."""
    return (depth > 0) * 10**6 + (9 - sign) * 10**5 + min(depth, 99) * 1000 + 999 - min(items, 999)


def wait_after(failures: int) -> float:
    """The next run tries again. From then on the wait doubles."""
    return 0 if failures < 2 else min(FIRST_WAIT * 2 ** min(failures - 2, 20), LONGEST_WAIT)

"""Remembers the links that need no second look, as most links of a page are on many others too."""

from article_crawl.store import Store
from article_crawl.store.unit_of_work import Cache

MOST_LINKS = 30_000
NO_PAGE = 0  # for a URL that is out of scope


class KnownLinks:
    def __init__(self, store: Store) -> None:
        self._pages: Cache[str, tuple[int, bool]] = Cache(store.database, MOST_LINKS)  # and whether it was waiting
        self._waiting: Cache[int, tuple[int, str | None]] = Cache(store.database, MOST_LINKS)  # see note_waiting
        self._is_shared = store.database.is_shared
        store.pages.on_new_outcome.append(self._waiting.discard)

    def page_of(self, url: str, text: str, depth: int) -> int | None:
        """None if this link may change something."""
        page, was_waiting = self._pages.get(url) or (None, False)
        if page and was_waiting:
            known = self._waiting.get(page)
            return page if known is not None and depth >= known[0] and known[1] in (None, text) else None
        return page

    def note_settled(self, url: str, page: int) -> None:
        self._pages.put(url, (page, False))

    def note_waiting(self, url: str, page: int, depth: int, text: str | None) -> None:
        """It holds until the page has an outcome, which only a lone writer hears of.

        `text` is the link's, unless the page has a headline: another text may yet give it one.
        """
        if not self._is_shared:
            self._pages.put(url, (page, True))
            self._waiting.put(page, (depth, text))

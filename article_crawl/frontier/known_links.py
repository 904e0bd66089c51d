"""Remembers the links that need no second look, as most links of a page are on many others too."""

from article_crawl.store import Store

MOST_LINKS = 30_000
NO_PAGE = 0  # for a URL that is out of scope


class KnownLinks:
    def __init__(self, store: Store) -> None:
        self._pages: dict[str, int] = {}
        self._waiting: dict[int, tuple[str, int]] = {}  # the URL and the depth
        self._is_shared = store.database.is_shared
        store.database.caches.append(self._clear)
        store.pages.on_new_outcome.append(self._forget)

    def page_of(self, url: str, depth: int) -> int | None:
        """None if this link may change something."""
        page = self._pages.get(url)
        return None if page in self._waiting and depth < self._waiting[page][1] else page

    def note_settled(self, url: str, page: int) -> None:
        if len(self._pages) >= MOST_LINKS:
            self._clear()
        self._pages[url] = page

    def note_waiting(self, url: str, page: int, depth: int) -> None:
        """It holds until the page has an outcome, which only a lone writer hears of."""
        if not self._is_shared:
            self._forget(page)  # under another spelling
            self.note_settled(url, page)
            self._waiting[page] = url, depth

    def _forget(self, page: int) -> None:
        if waiting := self._waiting.pop(page, None):
            del self._pages[waiting[0]]

    def _clear(self) -> None:
        self._pages.clear()
        self._waiting.clear()

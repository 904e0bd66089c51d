"""Gives ingested material its site and its row among the URLs."""

from collections import defaultdict
from collections.abc import Sequence

from article_crawl.core.records import Link, Outcome, Role, Route
from article_crawl.core.urls import path_hash, site_name, split_url
from article_crawl.frontier.admission import Admission, Find, Source
from article_crawl.frontier.territory import Territory
from article_crawl.store import Store
from article_crawl.store.pages import NewPage, Page, Sighting


class Filing:
    def __init__(self, store: Store, territory: Territory, admission: Admission) -> None:
        self._store = store
        self._territory = territory
        self._admission = admission

    def page_for(self, url: str, now: float) -> Page:
        """The caller gives it its outcome, in the same transaction."""
        pages = self._store.pages
        is_secure, host_name, path = split_url(url)
        host, site = self._territory.place(host_name)
        site = site or self._territory.add_picked_site(host_name)
        page = pages.at(url)
        if page is None:
            sighting = Sighting(host, site.id, Role.PAGE, Route.INGEST, None, 0, int(now))
            pages.insert(sighting, [NewPage(path_hash(path), is_secure, path)])
        elif page.outcome is Outcome.OFF_SITE:  # it was only ever passed by
            routes = {"first_route": Route.INGEST, "routes": Route.INGEST, "parent": None, "depth": 0}
            pages.update(page.id, site=site.id, is_secure=is_secure, **routes)
        else:
            pages.update(page.id, routes=page.routes | Route.INGEST)
        page = pages.at(url)
        assert page is not None
        return page

    def note_links(self, page: Page, links: Sequence[Link], canonical_url: str | None, now: float) -> None:
        """A later crawl will not fetch this page, so its new links within the site are kept for it.

        A crawled site queues those in its scope. Any other has them as skipped until it is crawled.
        """
        own = site_name(page.host_name)
        if canonical_url and self._store.sites.get(page.site).scope.is_picked_only:  # or the story would be fetched
            links = [Link(canonical_url), *links]
        else:
            links = [link for link in links if link.url != canonical_url]
        by_host: dict[str, dict[int, Find]] = defaultdict(dict)
        for link in links:
            _, host_name, path = split_url(link.url)
            if site_name(host_name) == own:
                by_host[host_name][path_hash(path)] = Find(link.url, link.text)
        for host_name, finds in by_host.items():
            known = self._store.pages.seen(self._territory.place(host_name)[0], list(finds))
            new = (find for key, find in finds.items() if key not in known)
            self._admission.add_pages(new, Source(page, Route.LINK, page.depth + 1), now)

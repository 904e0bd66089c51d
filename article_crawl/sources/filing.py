"""Gives a page that comes from outside a crawl its site, its row among the URLs, and the rows of its links."""

from collections import defaultdict
from collections.abc import Iterable

from article_crawl.core.records import Link, Outcome, Role, Route
from article_crawl.core.scope import Scope
from article_crawl.core.urls import path_hash, site_name, split_url
from article_crawl.extraction.reading import PageReading
from article_crawl.frontier.admission import OUT_OF_SCOPE, Admission, Source
from article_crawl.frontier.messages import Find
from article_crawl.store import Store
from article_crawl.store.pages import NewPage, Page, Sighting


class Filing:
    def __init__(self, store: Store, route: Route = Route.INGEST) -> None:
        self.route = route
        self._store = store
        self.admission = Admission(store)

    def page_for(self, url: str, now: float) -> Page:
        """The caller has the collection give it its outcome, in the same transaction."""
        pages = self._store.pages
        is_secure, host_name, path = split_url(url)
        host, site = self._store.sites.locate(host_name)
        site = site or self._store.sites.add_uncrawled(host_name)
        page = pages.at(url)
        if page is None:
            sighting = Sighting(host, site.id, Role.PAGE, self.route, None, 0, int(now))
            pages.insert(sighting, [NewPage(path_hash(path), is_secure, path)])
        elif page.outcome is Outcome.OFF_SITE:  # it was only ever passed by
            routes = {"first_route": self.route, "routes": self.route, "parent": None, "depth": 0}
            pages.update(page.id, site=site.id, is_secure=is_secure, **routes)
        else:
            pages.update(page.id, routes=page.routes | self.route)
        page = pages.at(url)
        assert page is not None
        return page

    def add_links(self, page: Page, reading: PageReading, now: float) -> list[int]:
        """Returns the pages that it links to, as a crawl of its site would record them.

        A later crawl will not fetch this page, so its new links within the site are kept for that. A crawled site
        queues those in its scope. Any other has them as skipped until it is crawled.
        """
        canonical_url, own = reading.document.canonical_url, site_name(page.host_name)
        is_crawled = not self._store.sites.get(page.site).scope.is_picked_only
        kept = [link for link in reading.links if link.url != canonical_url]
        if canonical_url and not is_crawled:  # queued, it would have the same story fetched
            kept.insert(0, Link(canonical_url))
        for host_name, links in _by_host(kept).items():
            if site_name(host_name) == own:
                known = self._store.pages.seen(self._store.sites.locate(host_name)[0], list(links))
                new = (Find(link.url, link.text) for key, link in links.items() if key not in known)
                self.admission.add_pages(new, Source(page, Route.LINK, page.depth + 1), now)
        targets = []
        for host_name, links in _by_host(reading.links).items():
            host, is_unscoped = self._store.hosts.named(host_name), not is_crawled and site_name(host_name) == own
            for key, seen in (self._store.pages.seen(host.id, list(links)) if host else {}).items():
                url = links[key].url
                would_be_crawled = is_unscoped and not Scope().refusal(url, split_url(url)[2], 0)
                if seen.outcome not in OUT_OF_SCOPE or would_be_crawled:
                    targets.append(seen.id)
        return targets


def _by_host(links: Iterable[Link]) -> dict[str, dict[int, Link]]:
    """And then by the hash of the path."""
    found: dict[str, dict[int, Link]] = defaultdict(dict)
    for link in links:
        _, host_name, path = split_url(link.url)
        found[host_name][path_hash(path)] = link
    return found

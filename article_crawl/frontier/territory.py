"""Which site a host belongs to."""

from functools import lru_cache

from article_crawl.core.scope import Scope, enclosing_names
from article_crawl.core.urls import site_name
from article_crawl.store import Store
from article_crawl.store.hosts import Host
from article_crawl.store.sites import Site


class Territory:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.place = lru_cache(maxsize=10_000)(self._place)
        store.database.caches.append(self.place.cache_clear)

    def claim(self, host_name: str, site: Site, *, is_typed: bool) -> None:
        """Makes a host part of a site whatever its name. A host that the user typed stays with its own site."""
        host = self._store.hosts.ensure(host_name)
        if is_typed or not host.is_typed:
            self._store.hosts.update(host.id, site=site.id, is_typed=is_typed)
            self._store.database.outdate_caches()

    def add_picked_site(self, host_name: str) -> Site:
        """A site for single pages of a host that belongs to none. It is not crawled."""
        return self._store.sites.save(site_name(host_name), Scope(is_picked_only=True))

    def hosts_of(self, site: Site) -> list[Host]:
        hosts = self._store.hosts
        related = [hosts.named(site.name), hosts.named(f"www.{site.name}"), *hosts.with_lanes_of(site.id)]
        if site.scope.subdomains:
            related += hosts.below(site.name)
        return list({host.id: host for host in related if host}.values())

    def _place(self, host_name: str) -> tuple[int, Site | None]:
        """The host's id and its site."""
        host = self._store.hosts.ensure(host_name)
        if host.site is not None:
            return host.id, self._store.sites.get(host.site)
        if site := self._store.sites.named(site_name(host_name)):
            return host.id, site
        for name in enclosing_names(host_name):
            if (site := self._store.sites.named(name)) and site.scope.subdomains:
                return host.id, site
        return host.id, None

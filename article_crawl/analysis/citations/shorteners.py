"""Which hosts shorten links, and which of their links are still to be resolved."""

from collections.abc import Iterable

from article_crawl.analysis.citations.scope import typed_host
from article_crawl.core.responses import MOST_REDIRECTS
from article_crawl.core.urls import site_name, split_url
from article_crawl.store.short_links import ShortLinks

USUAL_HOSTS = (
    *("t.co", "bit.ly", "j.mp", "tinyurl.com", "ow.ly", "buff.ly", "goo.gl", "is.gd", "dlvr.it", "ift.tt", "trib.al"),
    *("fb.me", "wp.me", "htz.li", "nyti.ms", "wapo.st", "reut.rs", "bbc.in", "cnn.it", "on.wsj.com", "on.ft.com"),
    *("politi.co", "apne.ws", "n.pr", "bloom.bg", "aje.io", "econ.st", "hill.cm"),
)


class Shorteners:
    def __init__(self, hosts: Iterable[str]) -> None:
        self.hosts = frozenset(site_name(typed_host(host, "--shortener", "sho.rt")) for host in hosts)

    def host_of(self, url: str) -> str | None:
        """The shortener that `url` is a short link of, or None. A shortener's front page is not a short link."""
        _, host, path = split_url(url)
        return site_name(host) if site_name(host) in self.hosts and path != "/" else None

    def next_step(self, url: str, known: ShortLinks, steps: int = 0) -> tuple[str, str, int] | None:
        """The short link at which the known part of a chain ends, its host, and the steps taken to it."""
        chain = known.chain(url)
        steps += len(chain) - 1
        host = self.host_of(chain[-1])
        return (chain[-1], host, steps) if host and steps < MOST_REDIRECTS else None

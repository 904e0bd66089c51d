"""A collection's figures in Prometheus's text format."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from article_crawl.analysis.overview import RATE_SECONDS
from article_crawl.analysis.status import status
from article_crawl.store import Store

SITES = 200  # each costs a dozen time series


class _Figures(Collector):
    def __init__(self, store: Store, now: float) -> None:
        self._store = store
        self._now = now

    def collect(self) -> Iterator[Metric]:
        report = status(self._store, self._now, most_sites=SITES)
        fetches, _, last = self._store.fetches.since(self._now - RATE_SECONDS)
        yield _gauge("articles", "Articles in the collection.", report["total"]["articles"])
        yield _gauge("sites", "Sites in the collection.", report["site_count"])
        yield _gauge("revisits_due", "Pages whose next visit is due.", report["revisits"]["due"])
        yield _gauge("held_hosts", "Hosts on hold.", len({hold["host"] for hold in report["holds"]}))
        yield _gauge("fetches_per_second", "URLs fetched, over the last 5 minutes.", fetches / RATE_SECONDS)
        yield _gauge("last_fetch_timestamp_seconds", "When the last fetch ended.", last or 0)
        urls = GaugeMetricFamily("article_crawl_urls", "URLs by outcome.", labels=["outcome"])
        for outcome, count in report["total"]["outcomes"].items():
            urls.add_metric([outcome], count)
        by_site = GaugeMetricFamily("article_crawl_site_urls", "URLs by site and outcome.", labels=["site", "outcome"])
        found = GaugeMetricFamily(
            "article_crawl_site_found_ratio", "Articles that have a field.", labels=["site", "field"]
        )
        for site in report["sites"]:
            for outcome, count in site["outcomes"].items():
                by_site.add_metric([site["site"], outcome], count)
            for field, share in site["found"].items():
                found.add_metric([site["site"], field], share)
        yield from (urls, by_site, found)


def metrics(store: Store, now: float) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Figures(store, now))
    return generate_latest(registry)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"article_crawl_{name}", meaning, value)

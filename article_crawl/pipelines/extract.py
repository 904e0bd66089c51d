"""Reads each response in a worker process."""

from dataclasses import replace

from scrapy.crawler import Crawler

from article_crawl.core.records import Outcome, Problem, Role
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.extraction import reading
from article_crawl.extraction.discovery import sniff
from article_crawl.extraction.overrides_file import Overrides
from article_crawl.extraction.reading import Download, Reading
from article_crawl.frontier.archived import Rereader
from article_crawl.frontier.messages import Fetch, Lease
from article_crawl.pipelines.base import FetchPipeline
from article_crawl.pipelines.compare import compare
from article_crawl.pipelines.render import Renderer

LISTING_DEADLINES = 12  # a sitemap may be fifty megabytes


class ExtractPipeline(FetchPipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        config = self.config
        self._overrides = Overrides(config.overrides_file)
        self._rereader = Rereader(config, self._overrides, self.pool)
        self._renderer = Renderer(crawler, config)

    async def close_spider(self) -> None:
        await self.pool.close()

    async def process_fetch(self, fetch: Fetch) -> Fetch:
        if not fetch.is_success or fetch.is_truncated or fetch.lease.role is Role.ROBOTS:
            return fetch
        content_type = fetch.header(b"content-type")
        url = fetch.lease.url
        download = Download(
            fetch.body, url, content_type, fetch.finished_at, fetch.lease.listed_at, self._overrides.of(url)
        )
        kind = sniff(fetch.body, content_type)
        if kind == "html":
            served = await self._read_html(download)
            if served.refresh and fetch.lease.is_in_list:  # a site crawl follows it as a link
                return replace(fetch, reading=served, script_target=served.refresh)
            fetch = await self._renderer.process(
                replace(fetch, reading=served),
                lambda html: self._read_html(replace(download, body=html, content_type=reading.RENDERED_TYPE)),
            )
        elif kind == "listing" or not fetch.lease.role.is_page:
            fetch = replace(fetch, reading=await self._read_listing(download))
        else:
            return fetch
        self._count(fetch)
        return replace(fetch, change=await compare(fetch, lambda: self._reread(fetch.lease)))

    def _count(self, fetch: Fetch) -> None:
        if document := fetch.reading and fetch.reading.document:
            stats = self.crawler.stats
            stats.inc_value("extraction/pages")
            if document.is_article:
                stats.inc_value("extraction/articles")
                stats.inc_value(f"extraction/published_methods/{document.date_method or 'none'}")
                stats.inc_value("extraction/with_authors", int(document.has_authors))

    async def _reread(self, lease: Lease) -> int | None:
        return await self._rereader.content(lease.previous.location if lease.previous else None, lease.listed_at)

    async def _read_html(self, download: Download) -> Reading:
        try:
            return await self.pool.run(reading.read_html, download)
        except WorkerFailure as failure:
            problem = Problem(Outcome.EXTRACTION_FAILED, str(failure))
        try:
            return Reading(links=await self.pool.run(reading.read_links_only, download), problem=problem)
        except WorkerFailure:
            return Reading(problem=problem)

    async def _read_listing(self, download: Download) -> Reading:
        deadline = LISTING_DEADLINES * self.config.extraction_timeout
        try:
            return await self.pool.run(reading.read_sitemap_or_feed, download, deadline=deadline)
        except WorkerFailure as failure:
            return Reading(problem=Problem(Outcome.BAD_LISTING, str(failure)))

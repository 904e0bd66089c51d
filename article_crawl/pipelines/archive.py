"""Puts each response on disk before its result is committed."""

from dataclasses import replace

from scrapy.crawler import Crawler

from article_crawl.core.records import Change
from article_crawl.core.responses import Response
from article_crawl.frontier.messages import Fetch
from article_crawl.frontier.scheduler import scheduler_of
from article_crawl.pipelines.base import FetchPipeline
from article_crawl.pipelines.grouping import LONGEST_WAIT_SECONDS, Gate
from article_crawl.store.warc import Capture, Revisit, WarcWriter


class ArchivePipeline(FetchPipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writer = WarcWriter(self.config.warc_dir)
        self._gate = Gate()

    async def close_spider(self) -> None:
        await self._writer.close()

    async def process_fetch(self, fetch: Fetch) -> Fetch:
        await self._gate.pass_through(is_followed=self.pool.is_busy or self._has_fresh_download())
        if fetch.status is None or not self.config.warc_enabled:
            return fetch
        response = Response(
            url=fetch.lease.url,
            fetched_at=fetch.finished_at,
            status=fetch.status,
            headers=fetch.headers,
            body=fetch.body,
            request_headers=fetch.request_headers,
            ip_address=fetch.ip_address,
            is_truncated=fetch.is_truncated,
        )
        capture = Capture(response, fetch.rendered, _repeated(fetch))
        return replace(fetch, location=await self._writer.write(capture))

    def _has_fresh_download(self) -> bool:
        """One that has taken long already is not worth waiting for."""
        since = scheduler_of(self.crawler).backend.now() - LONGEST_WAIT_SECONDS
        leases = (request.meta.get("lease") for request in self.crawler.engine.downloader.active)
        return any(lease and lease.started_at > since for lease in leases)


def _repeated(fetch: Fetch) -> Revisit | None:
    """The earlier response that this one repeats. Without that in the archive, the body is worth keeping."""
    previous = fetch.lease.previous
    if previous and (fetch.is_not_modified or (fetch.change is Change.SAME and previous.location)):
        return Revisit(fetch.lease.url, previous.captured_at, is_identical=fetch.body_hash == previous.body_hash)
    return None

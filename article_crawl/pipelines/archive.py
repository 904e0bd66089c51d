"""Puts each response on disk before its result is committed."""

from dataclasses import replace
from datetime import UTC, datetime

from scrapy.crawler import Crawler

from article_crawl.archive import Capture, WarcWriter
from article_crawl.frontier.messages import Fetch
from article_crawl.pipelines.base import FetchPipeline


class ArchivePipeline(FetchPipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._writer = WarcWriter(self.config.warc_dir)

    async def close_spider(self) -> None:
        await self._writer.close()

    async def process_fetch(self, fetch: Fetch) -> Fetch:
        if fetch.status is None or not self.config.warc_enabled:
            return fetch
        capture = Capture(
            url=fetch.lease.url,
            fetched_at=datetime.fromtimestamp(fetch.finished_at, UTC),
            status=fetch.status,
            headers=fetch.headers,
            body=fetch.body,
            request_headers=fetch.request_headers,
            ip_address=fetch.ip_address,
            truncated=fetch.is_truncated,
        )
        return replace(fetch, location=await self._writer.write(capture))

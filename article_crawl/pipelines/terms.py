"""Looks for the spider's term in each response."""

from dataclasses import replace

from article_crawl.core.text import decode
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.extraction.reading import RENDERED_TYPE
from article_crawl.extraction.terms import SHARE_OF_DEADLINE, Term, find_term
from article_crawl.frontier.messages import Fetch
from article_crawl.pipelines.base import FetchPipeline


class TermsPipeline(FetchPipeline):
    async def process_fetch(self, fetch: Fetch) -> Fetch:
        term: Term | None = getattr(self.crawler.spider, "wanted_term", None)
        if term is None or not fetch.is_success or not (fetch.lease.role.is_page or fetch.lease.is_in_list):
            return fetch
        content_type = fetch.header(b"content-type")
        body: bytes | str = fetch.body
        if fetch.is_truncated or (fetch.reading is None and "\0" in decode(fetch.body[:1024], content_type)):
            return replace(fetch, match=f"it is no text, but {content_type or 'a binary file'}")
        if term.within == "text" and fetch.reading and not fetch.reading.listing:
            if fetch.reading.document is None:
                return replace(fetch, match="its text could not be extracted")
            body = fetch.reading.document.text
        elif fetch.rendered is not None:
            body, content_type = fetch.rendered, RENDERED_TYPE
        try:
            seconds = SHARE_OF_DEADLINE * self.config.extraction_timeout
            match = await self.pool.run(find_term, term, body, content_type, seconds)
        except WorkerFailure:
            match = None
        if match is None:
            self.crawler.stats.inc_value("terms/too_slow")
        elif match["count"]:
            self.crawler.stats.inc_value("terms/pages")
        return replace(fetch, match=match or "the term took too long on this page")

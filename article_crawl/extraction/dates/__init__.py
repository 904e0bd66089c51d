"""Published and modified dates: every source offers candidates, then one ranking chooses."""

from datetime import date, datetime

from article_crawl.extraction.dates import declared, visible
from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.dates.ranking import rank
from article_crawl.extraction.document import Document
from article_crawl.extraction.results import Dates


def find_dates(document: Document, fetched_at: datetime | None, listed_at: date | None) -> Dates:
    reader = DateReader(document.language, fetched_at)
    candidates = [
        *declared.in_jsonld(document, reader),
        *declared.in_meta(document, reader),
        *visible.in_elements(document, reader),
        *visible.in_text(document, reader),
        *declared.in_url(document.url),
        *declared.in_listing(listed_at),
    ]
    return rank(candidates, fetched_at)


def find_dates_quickly(body: bytes | str, url: str, fetched_at: datetime | None, content_type: str | None) -> Dates:
    return find_dates(Document(body, url, content_type), fetched_at, None)

"""Changes to an article's date, section or tags. They are stored, but make no version."""

from dataclasses import replace

import orjson

from article_crawl.core.records import Document, Record, content_of, timestamp_of

ZONE_SECONDS = 86400  # a bare day may begin that much later than the clock at our end says
LESS_SURE = 0.2
_DATE_KEYS = ("published_method", "published_confidence", "published_evidence")


def with_earlier_date(document: Document, before: Record) -> Document:
    """Keeps the stored date where the new one is no correction: it is missing, far less sure, or follows the clock."""
    details = orjson.loads(document.details)
    if before["published"] is None or before["published"] == document.published:
        return document
    if document.published is not None:
        is_possible = timestamp_of(document.published[:10]) <= timestamp_of(before["fetched_at"]) + ZONE_SECONDS
        if is_possible and details["published_confidence"] > (before["published_confidence"] or 0) - LESS_SURE:
            return document
    details |= {key: before[key] for key in _DATE_KEYS}
    method = before["published_method"] or ""
    return replace(document, published=before["published"], date_method=method, details=orjson.dumps(details))


def is_corrected(document: Document, before: Record) -> bool:
    def filing(record: Record) -> tuple[object, ...]:
        return (record["published"] or "")[:10], record["section"], set(record["tags"]), record["is_partial"]

    return filing(content_of(document)) != filing(before)

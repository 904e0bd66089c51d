"""Candidates from metadata, the URL and the feed or sitemap that listed the page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from article_crawl.extraction.dates.candidate import Candidate, Event
from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.document import Document
from article_crawl.extraction.tree.jsonld import types

_JSONLD_KEYS = (
    ("datePublished", Event.PUBLISHED, 0.9),
    ("dateCreated", Event.PUBLISHED, 0.6),
    ("dateModified", Event.MODIFIED, 0.9),
)
_NOT_THE_PAGE = frozenset({"website", "organization", "person", "imageobject", "comment", "event", "book", "movie"})
_META_KEYS = (
    (Event.PUBLISHED, 0.88, ("article:published_time", "og:article:published_time", "og:published_time")),
    (Event.PUBLISHED, 0.8, ("datepublished", "article:published", "article.published", "parsely-pub-date", "ptime")),
    (Event.PUBLISHED, 0.8, ("pdate", "pubdate", "publishdate", "publish-date", "publish_date", "publication_date")),
    (Event.PUBLISHED, 0.75, ("dc.date.issued", "dcterms.issued", "citation_publication_date", "citation_date")),
    (Event.PUBLISHED, 0.7, ("sailthru.date", "cxenseparse:publishtime", "cxenseparse:recs:publishtime")),
    (Event.PUBLISHED, 0.55, ("date", "dc.date", "dcterms.date", "dc.date.created", "dcterms.created", "datecreated")),
    (Event.MODIFIED, 0.88, ("article:modified_time", "og:article:modified_time", "datemodified", "utime")),
    (Event.MODIFIED, 0.7, ("og:updated_time", "article.updated", "dcterms.modified", "dc.date.modified")),
    (Event.MODIFIED, 0.5, ("last-modified", "lastmod")),
)
_URL_DAY = re.compile(r"[/_-]((?:18|19|20)\d\d)(?:([/_-])(\d\d?)\2(\d\d?)|/?(\d\d)(\d\d))(?=[/_.-]|$)")


def in_jsonld(document: Document, reader: DateReader) -> Iterator[Candidate]:
    for entity in document.jsonld.entities:
        if not _NOT_THE_PAGE.isdisjoint(types(entity)):
            continue
        trust = 1 if entity is document.article_entity else 0.75
        for key, event, weight in _JSONLD_KEYS:
            for text in document.jsonld.strings(entity, key)[:1]:
                if value := reader.read(text):
                    yield Candidate(event, value, "json-ld", weight * trust, f"{key}: {text}")


def in_meta(document: Document, reader: DateReader) -> Iterator[Candidate]:
    for event, weight, keys in _META_KEYS:
        for key in keys:
            if (text := document.meta.first(key)) and (value := reader.read(text)):
                yield Candidate(event, value, "meta", weight, f"{key}: {text}")


def in_url(url: str) -> Iterator[Candidate]:
    if match := _URL_DAY.search(url.partition("?")[0]):
        with suppress(ValueError):
            day = date(int(match[1]), int(match[3] or match[5]), int(match[4] or match[6]))
            yield Candidate(Event.PUBLISHED, day, "url", 0.6, match[0][1:])


def in_listing(listed_at: date | None) -> Iterator[Candidate]:
    # Below the page's own metadata, since some feeds renew the date with every edit.
    if listed_at:
        yield Candidate(Event.PUBLISHED, listed_at, "listing", 0.68, listed_at.isoformat())

"""A post's text as an API gives it. It is archived in this form, and read like a page."""

from dataclasses import replace
from datetime import datetime
from html import escape
from typing import NamedTuple

import orjson

from article_crawl.extraction.metadata.names import split_names
from article_crawl.extraction.reader import read_page
from article_crawl.extraction.results import ExtractedPage, FoundDate

TEXT_TYPE = "application/vnd.article-crawl.post+json"
_PAGE = (
    '<!DOCTYPE html><html lang="{language}"><head><meta charset="utf-8"><title>{title}</title></head>'
    '<body><main><article><h1>{title}</h1><div class="entry-content">{html}</div></article></main></body></html>'
)


class Text(NamedTuple):
    url: str
    title: str
    html: str
    is_article: bool  # else its text decides, as for "About us"
    published: str | None = None
    modified: str | None = None
    authors: tuple[str, ...] = ()
    section: str | None = None
    tags: tuple[str, ...] = ()
    language: str = ""
    is_locked: bool = False

    def packed(self) -> bytes:
        return orjson.dumps(self._asdict())


def read_text(body: bytes) -> ExtractedPage:
    """The usual extractor picks the paragraphs, so that share buttons and the like go as they do from a page."""
    text = Text(**orjson.loads(body))
    page = read_page(_PAGE.format(language=escape(text.language), title=escape(text.title), html=text.html), text.url)
    article = replace(
        page.article,
        title=text.title or None,
        authors=tuple(name for author in text.authors for name in split_names(author)),
        published=_found(text.published),
        modified=_found(text.modified),
        section=text.section,
        tags=tuple(text.tags),
        canonical_url=text.url,
        is_article=text.is_article or page.article.is_article,
        is_partial=text.is_locked or page.article.is_partial,
    )
    return ExtractedPage(article, page.links)


def _found(moment: str | None) -> FoundDate | None:
    return FoundDate(datetime.fromisoformat(moment), "api", 1.0, moment) if moment else None

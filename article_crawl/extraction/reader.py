"""The entry points: each builds one Document and asks the fields' modules about it."""

from datetime import date, datetime

from article_crawl.core.collector import collector_paused
from article_crawl.extraction import links, overrides
from article_crawl.extraction.dates import find_dates, find_dates_quickly
from article_crawl.extraction.document import Document
from article_crawl.extraction.metadata import catalogue, fields
from article_crawl.extraction.metadata.authors import find_authors
from article_crawl.extraction.metadata.title import find_title
from article_crawl.extraction.overrides import Selectors
from article_crawl.extraction.page_kind import is_article
from article_crawl.extraction.results import Article, Dates, Page
from article_crawl.extraction.shell import shell_template
from article_crawl.extraction.strings import count_words


@collector_paused()
def extract_article(
    body: bytes | str,
    url: str,
    fetched_at: datetime | None = None,
    content_type: str | None = None,
    *,
    selectors: Selectors | None = None,
) -> Article:
    """Read a page's headline, byline, dates, text and metadata. `content_type` is the HTTP header's value."""
    return _read_article(Document(body, url, content_type), fetched_at, None, selectors)


def extract_dates(
    body: bytes | str, url: str, fetched_at: datetime | None = None, content_type: str | None = None
) -> Dates:
    """Read only when a page was published and modified."""
    return find_dates_quickly(body, url, fetched_at, content_type)


@collector_paused()
def read_page(
    body: bytes | str,
    url: str,
    fetched_at: datetime | None = None,
    content_type: str | None = None,
    listed_at: datetime | date | None = None,
    selectors: Selectors | None = None,
) -> Page:
    """Read all that a crawl needs. `listed_at` is the publication date that a feed or news sitemap gave."""
    document = Document(body, url, content_type)
    page_links = links.page_links(document)  # first, while the processor's cache still holds all the anchors
    article = _read_article(document, fetched_at, listed_at, selectors)
    refresh = None if article.is_article else links.refresh_target(document)
    return Page(article, page_links, links.feeds(document), shell_template(document, article.text), refresh)


def _read_article(
    document: Document, fetched_at: datetime | None, listed_at: date | None, selectors: Selectors | None
) -> Article:
    selectors = selectors or Selectors()
    own_body = overrides.body(document, selectors)
    blocks = own_body or document.main_text.blocks
    own_date = overrides.published(document, selectors, fetched_at)
    dates = find_dates(document, fetched_at, listed_at)
    text = "\n".join(block.text for block in blocks)
    title = overrides.title(document, selectors) or find_title(document)
    published = own_date or dates.published
    return Article(
        title=title,
        authors=overrides.authors(document, selectors) or find_authors(document),
        text=text,
        published=published,
        modified=dates.modified,
        section=fields.section(document),
        tags=fields.tags(document),
        **catalogue.catalogue(document),
        description=fields.description(document),
        language=fields.language(document),
        image=fields.image(document),
        paywalled=fields.paywalled(document),
        canonical_url=document.canonical_url,
        links=links.text_links(document, blocks),
        word_count=count_words(text),
        is_article=bool(own_body and own_date) or is_article(document, title, published),
    )

"""The work that a worker process does for one response."""

from dataclasses import dataclass
from datetime import UTC, datetime

import orjson

from article_crawl.discovery import Listing, ListingRefused, read_listing
from article_crawl.extraction import Article, read_page, scan_links
from article_crawl.policy.similarity import fingerprint, sketch
from article_crawl.records import Document, Link, Outcome, Problem
from article_crawl.urls import split_url


@dataclass(frozen=True, slots=True)
class Download:
    body: bytes
    url: str
    content_type: str | None
    fetched_at: float
    listed_at: str | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    """Empty if the response is neither a page nor a listing."""

    document: Document | None = None
    links: tuple[Link, ...] = ()
    feeds: tuple[str, ...] = ()
    listing: Listing | None = None
    problem: Problem | None = None


def read_html(download: Download) -> Reading:
    page = read_page(
        download.body,
        download.url,
        fetched_at=datetime.fromtimestamp(download.fetched_at, UTC),
        content_type=download.content_type,
        listed_at=datetime.fromisoformat(download.listed_at) if download.listed_at else None,
    )
    feeds = tuple(feed for feed in page.feeds if not _is_comment_feed(feed, download.url, page.article.is_article))
    return Reading(document_of(page.article), page.links, feeds)


def read_links_only(download: Download) -> tuple[Link, ...]:
    return scan_links(download.body, download.url, download.content_type)


def read_sitemap_or_feed(download: Download) -> Reading:
    try:
        return Reading(listing=read_listing(download.body, download.url, download.content_type))
    except ListingRefused as refusal:
        return Reading(problem=Problem(Outcome.BAD_LISTING, str(refusal)))


def document_of(article: Article) -> Document:
    published = article.published
    details = {
        "authors": article.authors,
        "modified": article.modified.value.isoformat() if article.modified else None,
        "published_method": published.method if published else None,
        "published_confidence": published.confidence if published else None,
        "published_evidence": published.evidence if published else None,
        "section": article.section,
        "tags": article.tags,
        "description": article.description,
        "language": article.language,
        "image": article.image,
        "word_count": article.word_count,
        "links": [{"url": link.url, "text": link.text} for link in article.links],
        "paywalled": article.paywalled,
    }
    return Document(
        is_article=article.is_article,
        title=article.title,
        published=published.value.isoformat() if published else None,
        canonical_url=article.canonical_url,
        text=article.text,
        details=orjson.dumps(details),
        fingerprint=fingerprint(article.title, article.text),
        sketch=sketch(article.text),
    )


def _is_comment_feed(feed: str, page_url: str, is_article: bool) -> bool:
    """Blogs announce one for every post. Following them would double the fetches and find nothing."""
    feed_path, own = split_url(feed)[2], split_url(page_url)[2].strip("/?")
    return "/comments/" in feed_path or "=comments" in feed_path or (is_article and bool(own) and own in feed_path)

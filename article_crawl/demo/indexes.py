"""The sitemaps and feeds of the generated site."""

import gzip
import json
from collections.abc import Callable, Iterable, Sequence
from email.utils import format_datetime
from html import escape
from typing import NamedTuple

from article_crawl.demo.stories import SITE_NAME, Route, Story

_SITEMAP_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_NEWS_NAMESPACE = 'xmlns:news="http://www.google.com/schemas/sitemap-news/0.9"'


class Index(NamedTuple):
    route: Route
    content_type: str
    render: Callable[[Sequence[Story], str], bytes]


def sitemap_index(origin: str) -> bytes:
    paths = (path for path in INDEXES if path.startswith("/sitemaps/"))
    entries = (f"<sitemap><loc>{origin}{path}</loc></sitemap>" for path in paths)
    return _xml(f"<sitemapindex {_SITEMAP_NAMESPACE}>", entries, "</sitemapindex>")


def _gzip_sitemap(stories: Sequence[Story], origin: str) -> bytes:
    entries = (
        f"<url><loc>{origin}{story.path}</loc><lastmod>{story.updated.isoformat()}</lastmod></url>" for story in stories
    )
    return gzip.compress(_xml(f"<urlset {_SITEMAP_NAMESPACE}>", entries, "</urlset>"), mtime=0)


def _news_sitemap(stories: Sequence[Story], origin: str) -> bytes:
    entries = (
        f"<url><loc>{origin}{story.path}</loc><news:news>"
        f"<news:publication><news:name>{SITE_NAME}</news:name><news:language>en</news:language></news:publication>"
        f"<news:publication_date>{story.published.isoformat()}</news:publication_date>"
        f"<news:title>{escape(story.title)}</news:title></news:news></url>"
        for story in stories
    )
    return _xml(f"<urlset {_SITEMAP_NAMESPACE} {_NEWS_NAMESPACE}>", entries, "</urlset>")


def _text_sitemap(stories: Sequence[Story], origin: str) -> bytes:
    return "".join(f"{origin}{story.path}\n" for story in stories).encode()


def _rss(stories: Sequence[Story], origin: str) -> bytes:
    entries = (
        f"<item><title>{escape(story.title)}</title><link>{origin}{story.path}?utm_source=rss</link>"
        f"<pubDate>{format_datetime(story.published)}</pubDate></item>"
        for story in stories
    )
    channel = f"<title>{SITE_NAME}</title><link>{origin}/</link><description>News from the valley</description>"
    return _xml(f'<rss version="2.0"><channel>{channel}', entries, "</channel></rss>")


def _atom(stories: Sequence[Story], origin: str) -> bytes:
    entries = (
        f'<entry><title>{escape(story.title)}</title><link href="{origin}{story.path}"/><id>{origin}{story.path}</id>'
        f"<published>{story.published.isoformat()}</published><updated>{story.updated.isoformat()}</updated></entry>"
        for story in stories
    )
    about = f"<title>{SITE_NAME}</title><id>{origin}/</id><author><name>{SITE_NAME}</name></author>"
    if stories:
        about += f"<updated>{max(story.updated for story in stories).isoformat()}</updated>"
    return _xml(f'<feed xmlns="http://www.w3.org/2005/Atom">{about}', entries, "</feed>")


def _json_feed(stories: Sequence[Story], origin: str) -> bytes:
    items = [
        {
            "id": str(story.number),
            "url": origin + story.path,
            "title": story.title,
            "content_text": story.paragraphs[0],
            "date_published": story.published.isoformat(),
        }
        for story in stories
    ]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": SITE_NAME, "items": items}).encode()


def _xml(opening: str, entries: Iterable[str], closing: str) -> bytes:
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', opening, *entries, closing]).encode()


INDEXES = {
    "/sitemaps/archive.xml.gz": Index(Route.GZIP_SITEMAP, "application/gzip", _gzip_sitemap),
    "/sitemaps/news.xml": Index(Route.NEWS_SITEMAP, "application/xml", _news_sitemap),
    "/sitemaps/pages.txt": Index(Route.TEXT_SITEMAP, "text/plain; charset=utf-8", _text_sitemap),
    "/feeds/rss.xml": Index(Route.RSS, "application/rss+xml", _rss),
    "/feeds/atom.xml": Index(Route.ATOM, "application/atom+xml", _atom),
    "/feeds/feed.json": Index(Route.JSON_FEED, "application/feed+json", _json_feed),
}

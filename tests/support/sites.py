"""Pieces for tiny test sites."""

import itertools
import zlib
from dataclasses import replace
from functools import cache
from html import escape

from article_crawl.demo import Reply
from article_crawl.demo.pages import CONTACT
from article_crawl.demo.stories import invent_stories

HTML = {"Content-Type": "text/html; charset=utf-8"}
NOT_FOUND = Reply(404, HTML, b"<h1>Not found</h1>")


@cache
def stories(count=600):
    return list(itertools.islice(invent_stories(seed=7, back_issues=count), count))


def anchors(links):
    """Each link is an address, or an address and its text."""
    pairs = [(link, "more") if isinstance(link, str) else link for link in links]
    return "".join(f'<li><a href="{escape(url)}">{escape(text)}</a></li>' for url, text in pairs)


def page(*links, title="Index", text="", head=""):
    body = f"<title>{title}</title>{head}<h1>{title}</h1><p>{text}</p><ul>{anchors(links)}</ul>"
    return Reply(200, HTML, body.encode())


def article(number, *links, canonical=None, extra="", **changes):
    story = replace(stories()[number], **changes)
    head = f'<meta property="article:published_time" content="{story.published.isoformat()}">'
    if canonical:
        head += f'<link rel="canonical" href="{canonical}">'
    paragraphs = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in story.paragraphs)
    body = (
        f"<title>{escape(story.title)}</title>{head}<nav>{anchors(links)}</nav>"
        f"<article><h1>{escape(story.title)}</h1>{paragraphs}{extra}</article>"
    )
    return Reply(200, HTML, body.encode())


def redirect(location, status=301):
    return Reply(status, {"Location": location})


def text(body, status=200):
    return Reply(status, {"Content-Type": "text/plain"}, body.encode())


def sitemap(urls, lastmod=""):
    dated = lastmod and f"<lastmod>{lastmod}</lastmod>"
    entries = "".join(f"<url><loc>{escape(url)}</loc>{dated}</url>" for url in urls)
    body = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return Reply(200, {"Content-Type": "application/xml"}, body.encode())


def in_turn(*replies):
    """Gives each reply once, and then the last one for ever."""
    queue = list(replies)
    return lambda request: queue.pop(0) if len(queue) > 1 else queue[0]


def routes(table, otherwise=None):
    """An app from a table of paths. A value is a reply, or an app."""

    def app(request):
        answer = table.get(request.path, otherwise or NOT_FOUND)
        return answer(request) if callable(answer) else answer

    return app


def paths(server):
    return [entry.path for entry in server.log]


def gaps(log):
    """The seconds from the end of each request to the start of the next."""
    return [later.start - (earlier.end or earlier.start) for earlier, later in itertools.pairwise(log)]


def html_paths(site):
    """Every live HTML page of a NewsSite that robots.txt allows, leaving out copies."""
    return {*(story.path for story in site.stories), *site._listings(), CONTACT}


def with_validators(table):
    """As `routes`, but it answers 304 for what has not changed."""

    def app(request):
        reply = routes(table)(request)
        tag = f'"{zlib.crc32(reply.body)}"'
        if reply.status == 200 and request.headers.get("If-None-Match") == tag:
            return Reply(304, {"ETag": tag})
        return replace(reply, headers={**reply.headers, "ETag": tag})

    return app

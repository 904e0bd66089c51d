"""Finds a site's API, and hands each job to the module of its software. Replies are read in a worker process."""

import re
from html import unescape
from typing import Any
from urllib.parse import urljoin

import orjson

from article_crawl.core.responses import Response, http_error
from article_crawl.core.scope import is_same_publisher
from article_crawl.core.urls import join_url, normalize, site_name, split_url
from article_crawl.core.window import Window
from article_crawl.extraction.site_apis import mediawiki, wordpress
from article_crawl.extraction.site_apis.steps import LONGEST_NAME, Endpoint, Post, Refusal, Reply, Step

WORDPRESS, MEDIAWIKI = "wordpress", "mediawiki"
_LONGEST_TAG = 1000
_IN_HEADER = re.compile(rb"""<([^<>]+)>\s*;\s*rel=["']?https://api\.w\.org/""")
_HREF = re.compile(rb"""\shref\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)
_ODD_REPLY = (AttributeError, LookupError, TypeError, ValueError, OverflowError)


def find_api(response: Response) -> Endpoint | None:
    """The API that a page names as its own. It parses nothing, as it is asked about every page."""
    headers = b",".join(value[: 10 * _LONGEST_TAG] for name, value in response.headers if name.lower() == b"link")
    in_header = _IN_HEADER.search(headers)
    if href := in_header[1] if in_header else _link_with(response.body, b"//api.w.org/"):
        root = _own_url(href, response.url)
        return Endpoint(WORDPRESS, root.rstrip("/") + "/") if root else None
    if (href := _link_with(response.body, b"api.php?action=rsd")) and (root := _own_url(href, response.url)):
        return Endpoint(MEDIAWIKI, root.partition("?")[0])
    return None


def whole(api: Endpoint, window: Window) -> list[Step]:
    return (wordpress.whole if api.software == WORDPRESS else mediawiki.whole)(api, window)


def changes(api: Endpoint, window: Window, clock: str | None) -> list[Step]:
    return (wordpress.changes if api.software == WORDPRESS else mediawiki.changes)(api, window, clock)


def url_of(api: Endpoint, step: Step) -> str:
    return (wordpress.url_of if api.software == WORDPRESS else mediawiki.url_of)(api, step)


def read_reply(api: Endpoint, step: Step, response: Response) -> Reply | Refusal:
    data, status = _json_in(response.body), response.status
    if not response.is_success:
        reply = wordpress.read_error(step, status, data) if api.software == WORDPRESS else None
        return reply or Refusal(http_error(status), is_temporary=status in (408, 429) or status >= 500)
    count = (response.header(b"x-wp-total") or "").strip()
    try:
        read = wordpress.read if api.software == WORDPRESS else mediawiki.read
        return read(api, step, data, int(count) if count.isdecimal() else None)
    except _ODD_REPLY:
        return Refusal("its reply is not the JSON that was asked for")


def read_wiki_text(api: Endpoint, post: Post, body: bytes) -> bytes | None:
    try:
        return mediawiki.text_of(api, post, _json_in(body))
    except _ODD_REPLY:
        return None


def _json_in(body: bytes) -> Any:
    try:
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))  # a PHP file that was saved with a byte order mark
    except ValueError:
        return None


def _link_with(body: bytes, sign: bytes) -> bytes | None:
    if (at := body.find(sign)) < 0 or (start := body.rfind(b"<", max(at - _LONGEST_TAG, 0), at)) < 0:
        return None
    tag = body[start : at + _LONGEST_TAG].partition(b">")[0]
    found = _HREF.search(tag) if tag[:5].lower() == b"<link" and sign in tag else None
    return found[1] if found else None


def _own_url(href: bytes, base: str) -> str | None:
    """Not another publisher's. On the page's own host it takes the page's scheme, which is known to work."""
    try:
        typed = urljoin(base, unescape(href.decode())).partition("#")[0]
    except ValueError:
        return None
    if len(typed) > LONGEST_NAME or (url := normalize(typed.partition("?")[0])) is None:
        return None
    (is_secure, host, path), (is_page_secure, page_host, _) = split_url(url), split_url(base)
    query = "?rest_route=/" if "rest_route=" in typed else ""
    is_own = is_same_publisher(site_name(page_host), host)
    return join_url(is_page_secure if host == page_host else is_secure, host, path) + query if is_own else None

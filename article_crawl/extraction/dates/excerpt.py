"""Cuts a page down to the part where its date can be, for when no other field needs the tree."""

import re
from html import escape

from article_crawl.extraction.dates.scan import Scan
from article_crawl.extraction.strings import plain

_ABOVE_HEADLINE = 3000
_STORY = 24_000
_END_OF_PAGE = 5000
_SMALL_PAGE = 6000
_IDLE = re.compile(
    r"<(?:svg\b.*?(?:</svg>|\Z)|select\b.*?(?:</select>|\Z)|(?:img|source|input|link)\s[^<>]*+>"
    r"|li\b[^<>]*+>\s*+<a\s[^<>]*+>(?:<span[^<>]*+>)?[^<>\d]{0,40}+(?:</span>)?</a>\s*+</li>)",  # a menu's entry
    re.S,
)
_COMMENTS = re.compile(r"""id=["'](?:comments|respond|disqus_thread)["']""")


def excerpt(scan: Scan) -> str:
    html = scan.html
    if len(html) < _SMALL_PAGE:
        return html
    start = scan.headline.start if scan.headline else max(scan.body_start, 0)
    above = _readable(scan, max(scan.body_start, start - 4 * _ABOVE_HEADLINE, 0), start)[-_ABOVE_HEADLINE:]
    below = _readable(scan, start, len(html))
    comments = _COMMENTS.search(below)
    length = min(comments.start() if comments else len(below), _STORY if scan.headline else 2 * _STORY)
    cut = below.find(">", length) + 1 or len(below)
    # Wikis and small sites sign their pages at the very end.
    end = below[max(cut, len(below) - _END_OF_PAGE) :]
    ending = f"{'</div>' * 20}<footer>{_from_first_tag(end)}" if end else ""
    og_title = escape(plain(scan.meta.get("og:title", "")))
    head = f'<title>{escape(plain(scan.title))}</title><meta property="og:title" content="{og_title}">'
    return f"{head}<body>{_from_first_tag(above)}{below[:cut]}{ending}"


def _readable(scan: Scan, start: int, stop: int) -> str:
    pieces = []
    for first, last in scan.unread:
        if start <= first < stop:
            pieces.append(scan.html[start:first])
        if first < stop:
            start = max(start, last)
    return _IDLE.sub("", "".join(pieces) + scan.html[start:stop])


def _from_first_tag(markup: str) -> str:
    return markup[markup.find("<") :] if "<" in markup else ""

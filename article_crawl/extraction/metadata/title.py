"""The title, without the site's name."""

import re
from urllib.parse import urlsplit

from article_crawl.extraction.document import Document
from article_crawl.extraction.strings import words
from article_crawl.urls import normalize

_SEPARATOR = re.compile(r"( [-–—·•»:/]{1,2} | ?[|｜] ?)")


def find_title(document: Document) -> str | None:
    declared = [_without_site_name(title, document) for title in document.declared_titles]
    if headline := document.headline:
        # A heading often holds a kicker or subtitle too, which the declared title leaves out.
        if core := next((t for t in declared if t in headline.text and len(t) > len(headline.text) / 2), None):
            return core
        shown = set(words(headline.text))
        if not declared or headline.element.heading == 1 or any(shown <= set(words(title)) for title in declared):
            return headline.text
    return next(iter(declared), None)


def _without_site_name(title: str, document: Document) -> str:
    parts = _SEPARATOR.split(title)  # text, separator, text, ...
    if len(parts) == 1:
        return title
    host = urlsplit(normalize(document.url) or "").hostname or ""
    site = "".join(words(document.site_name or ""))

    def names_site(part: str) -> bool:
        letters = "".join(words(part))
        return letters == site or letters in "".join(words(host))

    if names_site(parts[0]):
        return "".join(parts[2:])
    if names_site(parts[-1]) or (len(parts[-1]) < len(parts[0]) and len(parts[-1].split()) <= 4):
        return "".join(parts[:-2])
    return title

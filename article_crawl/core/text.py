"""Bytes to text, for pages, sitemaps, feeds and users' tables."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes | str, content_type: str | None = None, url: str = "") -> str:
    """As a browser would. The top-level domain of `url` helps to guess an encoding that nothing declares."""
    if isinstance(body, str):
        return _without_lone_surrogates(body.removeprefix("\ufeff"))
    return html_to_unicode(content_type, body, url=_without_lone_surrogates(url))[1]


def _without_lone_surrogates(text: str) -> str:
    return text.encode("utf-8", "replace").decode()

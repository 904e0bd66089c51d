"""Bytes to text, for pages, sitemaps, feeds and users' tables."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes | str, content_type: str | None = None, url: str | None = None) -> str:
    """As a browser would. The top-level domain of `url` helps to guess an encoding that nothing declares."""
    if isinstance(body, str):
        return body.removeprefix("\ufeff").encode("utf-8", "replace").decode()  # drops lone surrogates
    return html_to_unicode(content_type, body, url=url)[1]

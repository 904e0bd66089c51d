"""A page's <meta> tags by name."""

from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from article_crawl.extraction.strings import plain


class MetaTags:
    """Keys are the lower-cased `name`, `property` or `http-equiv`, and in <head> also `itemprop`."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._values: dict[str, list[str]] = {}
        self._properties: dict[str, str] = {}
        for node in tree.tags("meta"):
            attributes = node.attributes
            if not (content := attributes.get("content")):
                continue
            keys = {attributes.get("name"), attributes.get("property"), attributes.get("http-equiv")}
            if (itemprop := attributes.get("itemprop")) and (parent := node.parent):
                if parent.tag == "head":
                    keys.add(itemprop)
                elif itemprop == "name":  # of the item that the parent stands for
                    itemprop = parent.attrs.get("itemprop") or itemprop
                for name in itemprop.split():
                    self._properties.setdefault(name, content)
            for key in filter(None, keys):
                self._values.setdefault(key.strip().lower(), []).append(content)

    @property
    def names(self) -> Iterable[str]:
        return self._values.keys()

    def microdata(self, name: str) -> str | None:
        """The first value of an `itemprop`, anywhere on the page."""
        return plain(self._properties.get(name, "")) or None

    def all(self, key: str) -> list[str]:
        return [text for value in self._values.get(key, ()) if (text := plain(value))]

    def first(self, *keys: str) -> str | None:
        for key in keys:
            for value in self._values.get(key, ()):
                if text := plain(value):
                    return text
        return None

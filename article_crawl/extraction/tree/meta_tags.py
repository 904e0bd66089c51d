"""A page's <meta> tags by name."""

from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from article_crawl.extraction.strings import plain


class MetaTags:
    """Keys are the lower-cased `name`, `property` or `http-equiv`, and in <head> also `itemprop`."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._values: dict[str, list[str]] = {}
        for node in tree.tags("meta"):
            attributes = node.attributes
            if not (content := attributes.get("content")):
                continue
            keys = {attributes.get("name"), attributes.get("property"), attributes.get("http-equiv")}
            if "itemprop" in attributes and node.parent and node.parent.tag == "head":
                keys.add(attributes["itemprop"])
            for key in filter(None, keys):
                self._values.setdefault(key.strip().lower(), []).append(content)

    @property
    def names(self) -> Iterable[str]:
        return self._values.keys()

    def all(self, key: str) -> list[str]:
        return [text for value in self._values.get(key, ()) if (text := plain(value))]

    def first(self, *keys: str) -> str | None:
        return next((value for key in keys for value in self.all(key)), None)

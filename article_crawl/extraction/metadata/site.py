"""Recognises the site's own name in titles and bylines."""

from collections.abc import Iterable
from functools import lru_cache

from article_crawl.extraction.strings import words

_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_MAX_NAME = 200


@lru_cache(maxsize=256)  # the title and the authors ask about the same few texts
def _letters(text: str) -> str:
    return "".join(words(text)).translate(_SPELLED_OUT).removeprefix("www").removeprefix("the")


class Site:
    def __init__(self, url: str | None, declared_names: Iterable[str | None]) -> None:
        """`url` is the page's, normalized."""
        labels = url.split("/", 3)[2].partition(":")[0].split(".")[-5:] if url else []
        names = {*declared_names, *labels[:-1][-2:], *("".join(labels[start:]) for start in range(len(labels) - 1))}
        self._names = {_letters(name[:_MAX_NAME]) for name in names if name} - {"", "co", "com", "org"}

    def is_called(self, text: str) -> bool:
        return _letters(text[:_MAX_NAME]) in self._names

    def resembles(self, text: str) -> bool:
        """Also true of a longer or shorter form of the name, as "Courier Online" is of "Courier"."""
        letters = _letters(text[:_MAX_NAME])
        return letters in self._names or any(
            (len(name) > 3 and name in letters and len(letters) < len(name) + 12)
            or (len(letters) > 3 and letters in name and len(name) < 3 * len(letters))
            for name in self._names
        )

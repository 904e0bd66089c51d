"""Says which source a URL belongs to."""

from collections.abc import Sequence
from functools import lru_cache

from article_crawl.analysis.citations.scope import Place, Source
from article_crawl.core.errors import InputError
from article_crawl.core.urls import normalize, split_url

_Entry = tuple[Place, Source]


class PlaceIndex:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._by_host: dict[str, dict[str, list[_Entry]]] = {}  # and by path
        entries = [(source.place, source) for source in sources if source.place]
        for place, source in sorted(entries, key=lambda entry: -len(entry[0].query)):
            self._by_host.setdefault(place.host, {}).setdefault(place.path, []).append((place, source))
        self._deepest = max((place.path.count("/") for place, _ in entries), default=0)
        self._hosts_above = lru_cache(maxsize=10_000)(self._listed_hosts)

    def has_host(self, host: str) -> bool:
        return bool(self._listed_hosts(host))

    def source_at(self, host: str, target: str) -> Source | None:
        """The most specific one: the longest host, and then the longest path."""
        for listed in self._hosts_above(host):
            if source := self._on_host(self._by_host[listed], target):
                return source
        return None

    def is_same_outlet(self, one: Source, other: Source) -> bool:
        """The parts of a listed site are one outlet. Those of any other host, such as a blog service, are not."""
        if one.place is None or other.place is None or one.place.host != other.place.host:
            return one is other
        return one is other or "" in self._by_host[one.place.host]

    def _listed_hosts(self, host: str) -> tuple[str, ...]:
        name, colon, port = host.rpartition(":") if ":" in host and not host.endswith("]") else (host, "", "")
        found = []
        while name:
            if colon and name + colon + port in self._by_host:
                found.append(name + colon + port)
            if name in self._by_host:
                found.append(name)
            name = name.partition(".")[2]
        return tuple(found)

    def _on_host(self, by_path: dict[str, list[_Entry]], target: str) -> Source | None:
        path, _, query = target.lower().partition("?")
        segments = path.split("/", self._deepest + 1)[: self._deepest + 1]
        for depth in range(len(segments), 0, -1):
            for place, source in by_path.get("/".join(segments[:depth]), ()):
                if not place.query or place.query.issubset(query.split("&")):
                    return source
        return None


def typed_host(text: str, option: str, example: str) -> str:
    """A host as URLs spell it, with any port."""
    typed = text.strip().lstrip("*.")
    url = normalize(typed if "://" in typed else f"http://{typed}")
    if url is None or split_url(url)[2] != "/" or "@" in typed:
        raise InputError(f"{option} takes a name such as {example}, not {text!r}.")
    return split_url(url)[1]

"""RSS 0.9 to 2.0 and Atom. Real feeds mix the two vocabularies, so one reader takes both."""

from collections.abc import Iterator

from article_crawl.extraction.discovery.listing import Listing, ListingBuilder
from article_crawl.extraction.discovery.markup import Scanner, Tag

_ITEMS = ("item", "entry")
# Links and dates inside these are not the item's own.
_EMBEDDED = ("source", "content", "encoded", "description", "summary", "author", "image")
_PUBLISHED = ("pubdate", "published", "issued", "date")
_MODIFIED = ("updated", "modified")
_SCANNER = Scanner("channel", "link", "origlink", "guid", "id", "title", *_ITEMS, *_EMBEDDED, *_PUBLISHED, *_MODIFIED)

# Where an item's address may be, best first. FeedBurner puts its redirector in link and the article in origLink.
_LINK_SOURCES = ("origlink", "link", "alternate", "guid", "about", "id")
_OLDER_PAGE = ("next", "prev-archive")
_TITLE_PREFIXES = ("", "atom", "a10", "rss", "dc")  # media:title names a picture
_MAX_BASE_LENGTH = 2048  # every relative link repeats its base


def read_xml_feed(text: str, root: Tag, url: str) -> Listing:
    listing = ListingBuilder("feed", url)
    base = _base_of(root, url, listing)
    item: _Item | None = None
    for tag in _own_tags(_SCANNER.scan(text, root.match.end())):
        if tag.name in _ITEMS:
            if item:
                item.finish()
            item = None if tag.closes else _Item(tag, base, listing)
        elif tag.opens and item:
            item.read(tag)
        elif tag.opens and tag.name == "channel":
            base = _base_of(tag, base, listing)
        elif tag.name == "link" and (link := tag.attributes()).get("rel", "").lower() in _OLDER_PAGE:
            listing.add(listing.resolve(link.get("href", ""), _base_of(tag, base, listing)), child=True)
    if item:
        item.finish()
    return listing.build()


def _own_tags(tags: Iterator[Tag]) -> Iterator[Tag]:
    """Leave out embedded content. An item's boundary ends it too, in case it was never closed."""
    embedded_in = None
    for tag in tags:
        if tag.name in _ITEMS:
            embedded_in = None
            yield tag
        elif embedded_in:
            if tag.closes and not tag.opens and tag.name == embedded_in:
                embedded_in = None
        elif tag.name not in _EMBEDDED:
            yield tag
        elif not tag.closes:
            embedded_in = tag.name


def _base_of(tag: Tag, inherited: str, listing: ListingBuilder) -> str:
    base = listing.resolve(tag.attributes().get("xml:base", ""), inherited)
    return base if base and len(base) <= _MAX_BASE_LENGTH else inherited


class _Item:
    def __init__(self, tag: Tag, feed_base: str, listing: ListingBuilder) -> None:
        self._listing = listing
        self._base = _base_of(tag, feed_base, listing)
        self._links: dict[str, str] = {}
        self._times: dict[str, str] = {}
        self._titles: dict[str, str] = {}
        self._prefix = tag.prefix
        self._offer_identifier("about", tag.attributes().get("rdf:about", ""))

    def read(self, tag: Tag) -> None:
        if tag.name in _PUBLISHED or tag.name in _MODIFIED:
            self._times.setdefault(tag.name, tag.text())
            return
        attributes = tag.attributes()
        if tag.name == "title":
            if tag.prefix not in self._titles:
                self._titles[tag.prefix] = tag.inner_text() if attributes.get("type") == "xhtml" else tag.text()
            return
        base = _base_of(tag, self._base, self._listing) if "xml:base" in attributes else self._base
        if tag.name in ("guid", "id"):
            if attributes.get("ispermalink", "").lower() != "false":
                self._offer_identifier(tag.name, tag.text())
        elif "href" not in attributes:
            self._offer(tag.name, tag.text(), base)
        elif (attributes.get("rel") or "alternate").lower().rpartition("/")[2] == "alternate":
            is_page = "html" in attributes.get("type", "html").lower()
            self._offer("link" if is_page else "alternate", attributes["href"], base)

    def finish(self) -> None:
        url = _first(self._links, _LINK_SOURCES) or None
        title = _first(self._titles, (self._prefix, *_TITLE_PREFIXES))
        self._listing.add(url, _first(self._times, _PUBLISHED), _first(self._times, _MODIFIED), title)

    def _offer_identifier(self, source: str, identifier: str) -> None:
        if identifier.lower().startswith(("http://", "https://", "/")):
            self._offer(source, identifier, self._base)

    def _offer(self, source: str, link: str, base: str) -> None:
        if source not in self._links and (url := self._listing.resolve(link, base)):
            self._links[source] = url


def _first(values: dict[str, str], keys: tuple[str, ...]) -> str:
    return next((values[key] for key in keys if values.get(key)), "")

"""XML and text sitemaps."""

import re

from article_crawl.extraction.discovery.listing import MAX_ENTRIES, Listing, ListingBuilder
from article_crawl.extraction.discovery.markup import Scanner, Tag

_RECORDS = ("url", "sitemap")
_MEDIA = ("image", "video")
_SCANNER = Scanner("loc", "lastmod", "publication_date", "title", "link", *_RECORDS, *_MEDIA)

_LINE = re.compile(r"\S[^\r\n]*")
_is_bare_url = re.compile(r"https?://[^\s<>]+\s*", re.IGNORECASE).fullmatch


def read_xml_sitemap(text: str, root: Tag, url: str) -> Listing:
    listing = ListingBuilder("sitemap", url)
    fields: dict[str, str] = {}
    is_child = root.name == "sitemapindex"
    in_media = False
    editions: dict[str, None] = {}  # added last, as their own entries may say more

    def finish_record() -> None:
        if "loc" in fields:
            location = listing.resolve(fields["loc"])
            published, modified = fields.get("publication_date", ""), fields.get("lastmod", "")
            listing.add(location, published, modified, fields.get("title", ""), child=is_child)
        fields.clear()

    for tag in _SCANNER.scan(text, root.match.end()):
        if tag.name in _RECORDS:
            finish_record()
            is_child = root.name == "sitemapindex" or (tag.name == "sitemap" and tag.opens)
            in_media = False
        elif tag.name in _MEDIA:
            in_media = not tag.closes
        elif tag.name == "link":
            if (attributes := tag.attributes()).get("hreflang") and len(editions) < MAX_ENTRIES:
                editions[attributes.get("href", "")] = None
        elif tag.opens and not in_media and tag.prefix not in _MEDIA:
            if tag.name == "loc" and "loc" in fields:
                if tag.prefix not in ("", root.prefix):
                    continue  # an extension's own location
                finish_record()
            fields[tag.name] = tag.text()
    finish_record()
    for edition in editions:
        if listing.has_room:
            listing.add(listing.resolve(edition))
    return listing.build()


def is_text_sitemap(head: str) -> bool:
    """Tell a list of URLs, perhaps with a heading or stray lines, from prose that mentions one."""
    if head.lstrip().startswith("<"):
        return False
    lines = [line for line in _LINE.findall(head) if not line.startswith("#")][:100]
    return bool(lines) and 2 * sum(1 for line in lines if _is_bare_url(line)) >= len(lines)


def read_text_sitemap(text: str, url: str) -> Listing:
    listing = ListingBuilder("sitemap", url)
    for line in _LINE.finditer(text):
        if line[0][:8].lower().startswith(("http://", "https://")):
            listing.add(listing.resolve(line[0]))
    return listing.build()

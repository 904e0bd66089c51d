"""One page, decoded and parsed once. Each shared fact is worked out when first asked for."""

import re
from functools import cache, cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from article_crawl.extraction.decoding import decode
from article_crawl.extraction.link_list import base_url
from article_crawl.extraction.nesting import tame
from article_crawl.extraction.strings import plain, words
from article_crawl.extraction.text import MainText, find_main_text
from article_crawl.extraction.text.layout import Layout
from article_crawl.extraction.text.model import trained_model
from article_crawl.extraction.tree.headline import find_headline
from article_crawl.extraction.tree.jsonld import Entity, JsonLd
from article_crawl.extraction.tree.meta_tags import MetaTags
from article_crawl.extraction.tree.outline import Block, Element, Outline, build_outline
from article_crawl.extraction.tree.roles import Role, assign_roles
from article_crawl.extraction.tree.teasers import TeaserFinder
from article_crawl.urls import normalize

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}))?(?![a-z])", re.I)


def _host(url: str) -> str:
    return url.split("/", 3)[2].removeprefix("www.")


class Document:
    """Fields share the tree, so none may change it."""

    def __init__(self, body: bytes | str, url: str, content_type: str | None = None) -> None:
        self.url = url
        self.html = decode(body, content_type)

    @cached_property
    def tree(self) -> LexborHTMLParser:
        # With events, a long <select> takes quadratic time.
        return LexborHTMLParser(tame(self.html), options=LexborDocumentOptions.WO_EVENTS)

    @cached_property
    def base_url(self) -> str:
        base = self.tree.head.css_first("base[href]") if self.tree.head else None
        if base is None and "<base " in self.html:  # a stray tag has ended the head early
            base = self.tree.css_first("base[href]")
        return base_url(base.attributes["href"] if base else None, self.url)

    def resolve(self, href: str | None) -> str | None:
        return normalize(href, self.base_url) if href and not href.isspace() else None

    @cached_property
    def canonical_url(self) -> str | None:
        link = self.tree.css_first('link[rel~="canonical" i][href]')
        return self.resolve(link.attributes["href"]) if link else None

    @cached_property
    def meta(self) -> MetaTags:
        return MetaTags(self.tree)

    @cached_property
    def jsonld(self) -> JsonLd:
        return JsonLd(script.text() for script in self.tree.css('script[type*="ld+json" i]'))

    @cached_property
    def article_entity(self) -> Entity:
        """The JSON-LD article that is this page, or an empty one. Of several, the closest in title."""
        title = set(words(self.meta.first("og:title") or self.title_tag or ""))

        def shared_words(entity: Entity) -> int:
            return len(title.intersection(words(" ".join(self.jsonld.strings(entity, "headline")))))

        return max(self.jsonld.articles, key=shared_words, default={})

    def article_strings(self, key: str, inner: str = "name") -> list[str]:
        return self.jsonld.strings(self.article_entity, key, inner)

    @cached_property
    def title_tag(self) -> str | None:
        node = self.tree.css_first("title")
        is_icon_label = node and node.parent and node.parent.tag == "svg"
        return (plain(node.text()) or None) if node and not is_icon_label else None

    @cached_property
    def declared_titles(self) -> list[str]:
        """What the metadata calls the page, best source first."""
        titles = [self.meta.first("og:title"), *self.article_strings("headline")[:1], self.meta.first("twitter:title")]
        return [title[:1000] for title in (*titles, self.title_tag) if title]

    @cached_property
    def site_name(self) -> str | None:
        return self.meta.first("og:site_name") or next(iter(self.article_strings("publisher")), None)

    @cached_property
    def language(self) -> str | None:
        """The declared language as a BCP 47 tag, such as `en` or `pt-BR`."""
        root = self.tree.root.attributes if self.tree.root else {}
        in_meta = self.meta.first("content-language", "og:locale", "dc.language", "language")
        for value in root.get("lang"), root.get("xml:lang"), in_meta, *self.article_strings("inLanguage"):
            if match := _LANGUAGE_TAG.match((value or "").strip()):
                language, script, region = match.groups("")
                return "-".join(filter(None, (language.lower(), script.title(), region.upper())))
        return None

    @cached_property
    def outline(self) -> Outline:
        return build_outline(self.tree.body or self.tree.root)  # a frameset has no body

    @cached_property
    def headline(self) -> Block | None:
        return find_headline(self.outline, self.declared_titles, self.site_name)

    @cached_property
    def roles(self) -> dict[Element, Role]:
        return assign_roles(self.outline, self.headline)

    @cached_property
    def teasers(self) -> frozenset[Block]:
        """Blocks outside the furniture that present other pages of the site."""
        own_urls = {url for url in (normalize(self.url), self.canonical_url) if url}
        own_hosts = set(map(_host, own_urls))

        @cache
        def is_other_page(href: str) -> bool:
            url = self.resolve(href)
            return url is not None and url not in own_urls and _host(url) in own_hosts

        return TeaserFinder(self.outline, self.roles, self.headline, self.declared_titles, is_other_page).find()

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.outline, self.roles, self.headline, self.teasers)

    @cached_property
    def declared_summary(self) -> str:
        return (self.meta.first("og:description", "description") or "")[:1000]

    @cached_property
    def declared_body(self) -> str:
        """The JSON-LD's `articleBody` as written, with its line breaks and any markup."""
        return "\n".join(
            text for text in self.jsonld.values(self.article_entity, "articleBody") if isinstance(text, str)
        )

    @cached_property
    def main_text(self) -> MainText:
        return find_main_text(self.layout, self.declared_summary, self.declared_body, trained_model())

    @cached_property
    def credit_ranges(self) -> tuple[range, range]:
        """Where a byline or dateline may be, as block indexes: around the headline, and at the end of the text."""
        text = self.main_text.blocks
        top = self.headline.index if self.headline else text[0].index if text else 0
        first_paragraph = next((block.index for block in text if block.index >= top and block.size > 150), top)
        bottom = text[-1].index if text else top
        count = len(self.outline.blocks)
        head = range(max(top - 4, 0), min(max(first_paragraph, top) + 6, top + 40, count))
        return head, range(max(bottom - 1, head.stop), min(bottom + 8, count))

    def is_about_article(self, element: Element) -> bool:
        """False inside menus, sidebars and comments."""
        return self.roles[element].is_about_article

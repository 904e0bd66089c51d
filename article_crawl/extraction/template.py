"""Describes how a page with scripts is made, so that what the browser adds to a few pages can speak for their like."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from article_crawl.core.similarity import fingerprint
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.placeholders import is_busy, is_only_credits, is_placeholder, without_placeholders
from article_crawl.extraction.scripts import active_scripts
from article_crawl.extraction.shell import has_media
from article_crawl.extraction.tree.outline import Block

MOST_SIBLINGS = 12
_MEDIA = frozenset({"img", "video", "audio", "iframe"})
_BOX_TAGS = frozenset({"div", "section", "p", "span", "article", "template"})
_NUMBERS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Template:
    name: int  # a hash of its scripts, of the box of its text, and of the empty boxes where that ends
    has_gap: bool  # one of those boxes is singled out, as for a script
    is_waiting: bool  # a placeholder stands there
    is_blank: bool  # and that is all that there is of the story
    story_size: int  # of the text that shares an <article> with the headline


def template_of(page: ParsedPage) -> Template | None:
    """None if no script can change the page."""
    if not (scripts := active_scripts(page)):
        return None
    text = without_placeholders(page, page.main_text)
    last = text[-1] if text else page.headline
    box = last and (last.element.parent or last.element)
    gaps = [*_gaps_after(last.element.node), *_gaps_after(box.node)] if last and box else []
    following = page.outline.blocks[last.index + 1 : last.index + 2] if last else []
    is_waiting = (
        len(text) < len(page.main_text)
        or any(is_busy(f"{gap.attrs.get('class')} {gap.id}", gap.attributes) for gap in gaps)
        or any(each.element.is_about_article and is_placeholder(each, text) for each in following)
    )
    makes = set(map(_make_of, [box.node, *gaps] if box else []))
    return Template(
        name=fingerprint(*sorted(scripts | makes), str(is_waiting)),
        has_gap=is_waiting or any(map(_is_singled_out, gaps)),
        is_waiting=is_waiting,
        is_blank=is_waiting and is_only_credits(text) and not has_media(page),
        story_size=_story_size(page, text),
    )


def _gaps_after(start: LexborNode) -> Iterator[LexborNode]:
    """The empty boxes among its next siblings, up to the first that shows something."""
    node = start.next
    for _ in range(MOST_SIBLINGS):
        if node is None:
            return
        if (tag := node.tag or "") in _BOX_TAGS or "-" in tag[1:]:
            if any(inner.tag in _MEDIA or (inner.text_content or "").strip() for inner in node.traverse(True)):
                return
            yield node
        node = node.next


def _is_singled_out(gap: LexborNode) -> bool:
    return "-" in (gap.tag or "") or any(name == "id" or name.startswith("data-") for name in gap.attributes)


def _make_of(node: LexborNode) -> str:
    """Only the first of its classes, as the others often tell the story's section and tags."""
    attributes = node.attributes
    first_class = (attributes.get("class") or "").strip().partition(" ")[0]
    return _NUMBERS.sub("", " ".join((node.tag or "", first_class, *sorted(attributes))))


def _story_size(page: ParsedPage, text: list[Block]) -> int:
    around = page.headline.element.lineage() if page.headline else ()
    story = next((each for each in around if each.tag == "article"), None)
    return sum([block.size for block in text if story.start <= block.index < story.end]) if story else 0

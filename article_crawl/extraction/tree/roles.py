"""What an element is for, judging by its tag and the names its designer gave it."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from string import ascii_lowercase

from selectolax.lexbor import LexborNode

from article_crawl.extraction.memo import Memo
from article_crawl.extraction.tree.outline import COMMENTS, CONTENT, DETAIL, FURNITURE, Block, Element, Outline, Role
from article_crawl.extraction.tree.tags import POST_TAGS

_WORDS_OF_ROLE = {
    DETAIL: """byline author authors autor bio date dateline timestamp meta postmeta postmetadata caption credit
        credits share sharedaddy sharing social tags toolbar sr-only visually-hidden screen-reader gallery footer""",
    FURNITURE: """nav navbar navigation menu sidebar side-bar masthead contentinfo complementary breadcrumb breadcrumbs
        related relatedposts relatedarticles relateds recommend recommended recommendation recommendations recirc
        recirculation popular trending most-read mostread most-viewed meistgelesen read-more read-next more-stories
        promo newsletter subscribe signup cookie cookies consent modal popup dialog advert adverts advertisement
        advertising ad ads werbung anzeige publicidad publicite outbrain taboola pagination pager site-footer
        copyright""",
    COMMENTS: """comment comments commentlist kommentar kommentare commentaires comentarios commenti disqus respond
        replies""",
}
_ROLE_OF_WORD = {word: role for role, words in _WORDS_OF_ROLE.items() for word in words.split()}
_LAST_WORDS = frozenset(word.rpartition("-")[2] for word in _ROLE_OF_WORD)
_ROLE_OF_TAG = dict.fromkeys(("nav", "aside", "dialog", "menu"), FURNITURE) | dict.fromkeys(
    ("figcaption", "address", "label", "footer"), DETAIL
)
_STORY_BODY = re.compile(r"(?:entry|article|post|story)[-_]{0,2}(?:content|body|text)", re.I)
_QUOTED_POST = re.compile(r"social (?:media )?embed")
_NAME_WORD = re.compile(r"[A-Z]+[a-z]*|[a-z]+")
_ONLY_LETTERS = bytes(byte if chr(byte) in ascii_lowercase else ord(" ") for byte in range(256))
# Such classes describe the post or the layout ("tag-cookies", "has-sidebar"), not the element.
_DESCRIPTION = "(?:tag|category|has|with|without|no|non|not|is|format)-"
_DESCRIPTIVE = re.compile(f"--{_DESCRIPTION}")
_SWITCHES = ("-enabled", "-disabled", "-allowed")
_MAY_DESCRIBE = re.compile(rf"[\[:]|[\s-]{_DESCRIPTION}|{'|'.join(_SWITCHES)}")
_PARAGRAPH_SIZE = 80
_NEAR_BOXES = 4


def _words_in(names: str) -> list[str]:
    if names.islower():  # nearly all are, and need no pattern
        return names.encode().translate(_ONLY_LETTERS).decode().split()
    return " ".join(_NAME_WORD.findall(names)).lower().split()


def _without_description(name: str) -> str:
    if "[" in name or ":" in name or name.endswith(_SWITCHES):
        return ""
    description = _DESCRIPTIVE.search(f"--{name}")
    return name[: max(description.start() - 2, 0)] if description else name


@Memo
def name_words(names: str) -> str:
    """Turn `storyMeta post__date` into `story meta post date`."""
    if _MAY_DESCRIBE.search(f" {names}"):
        names = " ".join(map(_without_description, names.split()))
    return " ".join(_words_in(names))


@Memo
def _role_of_name(name: str) -> Role | None:
    """The role that one class or id suggests, if any."""
    words = name_words[name]
    if _STORY_BODY.fullmatch(name) or _QUOTED_POST.fullmatch(words):
        return CONTENT
    split = words.split()
    if _LAST_WORDS.isdisjoint(split):
        return None
    return max(filter(None, map(_ROLE_OF_WORD.get, (*split, *map("-".join, pairwise(split))))), default=None)


@Memo
def _role_of_names(names: str) -> Role:
    furthest = CONTENT
    if _LAST_WORDS.isdisjoint(_words_in(names)):
        return furthest
    for name in names.split():
        role = _role_of_name[name]
        if role is CONTENT:
            return role
        if role and role > furthest:
            furthest = role
    return furthest


def boxes_around(node: LexborNode) -> Iterator[LexborNode]:
    """The nearest few, within the story or page. For an element that is not in the outline, as are the next two."""
    for _ in range(_NEAR_BOXES):
        if (parent := node.parent) is None or parent.tag in ("html", "body", "main", "article"):
            return
        yield (node := parent)


def names_of(node: LexborNode) -> str:
    return f"{node.attrs.get('class') or ''} {node.attrs.get('id') or ''}"


def role_by_names(node: LexborNode) -> Role:
    return max(role_of_words(names_of(node)), _ROLE_OF_TAG.get(node.tag or "", CONTENT))


def role_of_words(names: str) -> Role:
    return _role_of_names[names[:300]]


def is_named_story_body(element: Element) -> bool:
    return any(map(_STORY_BODY.fullmatch, element.names.split()))


def assign_roles(outline: Outline, headline: Block | None) -> None:
    """Give each element its own role or its parent's, whichever is further from content."""
    _assign(outline, headline, set())
    if wrappers := _misnamed_wrappers(outline, headline):
        _assign(outline, headline, wrappers)


def role_of(element: Element) -> Role:
    """The role of any element. One that covers no text has that of the nearest around it that does."""
    while element.start == element.end and element.parent:
        element = element.parent
    return element.role


def _assign(outline: Outline, headline: Block | None, wrappers: set[Element]) -> None:
    top = headline.index if headline else -1
    post_end = 0
    for element in outline.elements:
        parent = element.parent
        inherited = parent.role if parent else CONTENT
        if inherited is FURNITURE or inherited is COMMENTS:
            element.role = inherited
            continue
        tag = element.tag
        role = _role_of_names[element.names] if element.names else CONTENT
        if tag in POST_TAGS:
            post_end = max(post_end, element.end)
            if role is DETAIL:  # "post author-anna"
                role = CONTENT
        elif tag in _ROLE_OF_TAG:
            role = max(role, FURNITURE if tag == "footer" and element.start >= post_end else _ROLE_OF_TAG[tag])
        elif tag == "header" and parent and not parent.parent:
            role = max(role, FURNITURE)
        if role is CONTENT and not element.hidden:
            element.role = inherited
            continue
        # Wrappers of the whole story have names like "content-sidebar-wrap".
        is_wrapper = (element.start <= top < element.end and not element.is_inline) or element in wrappers
        element.role = inherited if is_wrapper else role or DETAIL


def _misnamed_wrappers(outline: Outline, headline: Block | None) -> set[Element]:
    """The elements that hold most of the prose, where their names would leave the page next to none."""
    sizes, own = [0] * len(outline.blocks), 0
    for block in outline.blocks:
        if block.size > _PARAGRAPH_SIZE and not (block.element.role is COMMENTS and headline):
            sizes[block.index] = block.size - block.link_size
            if block.element.role is CONTENT:
                own += block.size - block.link_size
    prose = [0, *accumulate(sizes)]
    least = max(0.6 * prose[-1], 600)
    if prose[-1] - own <= least:
        return set()
    return {
        element
        for element in outline.elements
        if prose[element.end] - prose[element.start] > least
        and _ROLE_OF_TAG.get(element.tag) is not FURNITURE
        and _role_of_names[element.names] is not COMMENTS
    }

"""What an element is for, judging by its tag and the names its designer gave it."""

import re
from enum import Enum, auto
from functools import lru_cache

from article_crawl.extraction.tree.outline import Block, Element, Outline


class Role(Enum):
    CONTENT = auto()
    DETAIL = auto()  # about the article but not its text: bylines, datelines, captions, share buttons
    FURNITURE = auto()  # about the site or other pages: menus, sidebars, teasers
    COMMENTS = auto()

    @property
    def is_about_article(self) -> bool:
        return self in (Role.CONTENT, Role.DETAIL)


_FURNITURE_TAGS = frozenset({"nav", "aside", "dialog", "menu"})
_DETAIL_TAGS = frozenset({"figcaption", "address", "label"})
_COMMENTS = re.compile(r"\b(?:comments?|commentlist|kommentare?|commentaires|comentarios|disqus|respond|replies)\b")
_FURNITURE = re.compile(
    r"\b(?:nav|navbar|navigation|menu|sidebar|side bar|masthead|contentinfo|complementary|breadcrumbs?|related\w*"
    r"|recommend\w*|popular|trending|most read|read more|read next|more stories|promo|newsletter|subscribe|signup"
    r"|cookies?|consent|modal|popup|dialog|advert\w*|ads?|outbrain|taboola|pagination|pager|site footer|copyright)\b"
)
_STORY_BODY = re.compile(r"(?<!\S)(?:entry|article|post|story)[-_]{0,2}(?:content|body|text)(?!\S)", re.I)
_FOOTER = re.compile(r"\bfooter\b")
_DETAIL = re.compile(
    r"\b(?:byline|authors?|autor|bio|date|dateline|timestamp|meta|postmeta\w*|caption|credits?|share|sharedaddy|sharing|social"
    r"|tags|toolbar|sr only|visually hidden|screen reader|gallery)\b"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NON_LETTERS = re.compile(r"[^a-z]+")
# Such classes describe the post or the layout ("tag-cookies", "has-sidebar"), not the element.
_DESCRIPTIVE = re.compile(r"(?:(?<!\S)|--)(?:tag|category|has|with|no|is|format)-\S*|\S*[\[:]\S*")


@lru_cache(maxsize=8192)
def name_words(names: str) -> str:
    """Turn `storyMeta post__date` into `story meta post date`."""
    return _NON_LETTERS.sub(" ", _CAMEL_HUMP.sub(" ", _DESCRIPTIVE.sub("", names)).lower())


@lru_cache(maxsize=8192)
def _role_of_names(names: str) -> Role:
    if _STORY_BODY.search(names):
        return Role.CONTENT
    text = name_words(names)
    for pattern, role in (_COMMENTS, Role.COMMENTS), (_FURNITURE, Role.FURNITURE), (_DETAIL, Role.DETAIL):
        if pattern.search(text):
            return role
    return Role.DETAIL if _FOOTER.search(text) else Role.CONTENT


def assign_roles(outline: Outline, headline: Block | None) -> dict[Element, Role]:
    """Give each element its own role or its parent's, whichever is further from content."""
    roles: dict[Element, Role] = {}
    prose = [0]
    for block in outline.blocks:
        prose.append(prose[-1] + (block.size - block.link_size if block.size > 80 else 0))
    in_post: set[Element | None] = set()
    for element in outline.elements:
        if element.parent in in_post or element.tag in ("article", "main"):
            in_post.add(element)
        role = _own_role(element, element in in_post)
        if role is not Role.CONTENT and not element.is_inline:
            # Wrappers of the whole story have names like "content-sidebar-wrap".
            holds_the_prose = prose[element.end] - prose[element.start] > max(0.7 * prose[-1], 600)
            may_wrap = role is not Role.COMMENTS and element.tag not in _FURNITURE_TAGS
            if element.covers(headline) or (holds_the_prose and may_wrap):
                role = Role.CONTENT
        inherited = roles[element.parent] if element.parent else Role.CONTENT
        roles[element] = inherited if role is Role.CONTENT or inherited.value > role.value else role
    return roles


def _own_role(element: Element, in_post: bool) -> Role:
    if element.tag in _FURNITURE_TAGS:
        return Role.FURNITURE
    role = _role_of_names(element.names) if element.names else Role.CONTENT
    if element.tag in ("article", "main") and role is Role.DETAIL:  # "post author-anna"
        return Role.CONTENT
    if element.tag in ("header", "footer") and not in_post and role is not Role.COMMENTS:
        is_top_level = element.parent is not None and element.parent.tag == "body"
        if element.tag == "footer" or is_top_level:
            return Role.FURNITURE
    if role is Role.CONTENT and (element.hidden or element.tag in _DETAIL_TAGS or element.tag == "footer"):
        return Role.DETAIL
    return role

"""What an element is for, judging by its tag and the names its designer gave it."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, pairwise

from article_crawl.extraction.tree.outline import Block, Element, Outline

_CACHED_NAMES = 8192  # many sites give each post a class of its own, so these caches always fill


class Role(IntEnum):
    """Ordered by distance from the story's text."""

    CONTENT = 0
    DETAIL = 1  # about the article but not its text: bylines, datelines, captions, share buttons
    FURNITURE = 2  # about the site or other pages: menus, sidebars, teasers
    COMMENTS = 3

    @property
    def is_about_article(self) -> bool:
        return self < _FURNITURE


# Reading an enum's member is slow for code that runs once per element.
_CONTENT, _DETAIL, _FURNITURE, _COMMENTS = Role

_WORDS_OF_ROLE = {
    _DETAIL: """byline author authors autor bio date dateline timestamp meta postmeta postmetadata caption credit
        credits share sharedaddy sharing social tags toolbar sr-only visually-hidden screen-reader gallery footer""",
    _FURNITURE: """nav navbar navigation menu sidebar side-bar masthead contentinfo complementary breadcrumb breadcrumbs
        related relatedposts relatedarticles relateds recommend recommended recommendation recommendations recirc
        recirculation popular trending most-read mostread most-viewed meistgelesen read-more read-next more-stories
        promo newsletter subscribe signup cookie cookies consent modal popup dialog advert adverts advertisement
        advertising ad ads werbung anzeige publicidad publicite outbrain taboola pagination pager site-footer
        copyright""",
    _COMMENTS: """comment comments commentlist kommentar kommentare commentaires comentarios commenti disqus respond
        replies""",
}
_ROLE_OF_WORD = {word: role for role, words in _WORDS_OF_ROLE.items() for word in words.split()}
_LAST_WORDS = frozenset(word.rpartition("-")[2] for word in _ROLE_OF_WORD)
_ROLE_OF_TAG = dict.fromkeys(("nav", "aside", "dialog", "menu"), _FURNITURE) | dict.fromkeys(
    ("figcaption", "address", "label", "footer"), _DETAIL
)
_POST_TAGS = frozenset({"article", "main"})
_STORY_BODY = re.compile(r"(?:entry|article|post|story)[-_]{0,2}(?:content|body|text)", re.I)
_QUOTED_POST = re.compile(r"social (?:media )?embed")
_NAME_WORD = re.compile(r"[A-Z]+[a-z]*|[a-z]+")
# Such classes describe the post or the layout ("tag-cookies", "has-sidebar"), not the element.
_DESCRIPTIVE = re.compile(r"--(?:tag|category|has|with|without|no|non|not|is|format)-")
_SWITCHES = ("-enabled", "-disabled", "-allowed")
_PARAGRAPH_SIZE = 80


def _without_description(name: str) -> str:
    if "[" in name or ":" in name or name.endswith(_SWITCHES):
        return ""
    description = _DESCRIPTIVE.search(f"--{name}")
    return name[: max(description.start() - 2, 0)] if description else name


@lru_cache(maxsize=_CACHED_NAMES)
def _read_name(name: str) -> tuple[str, Role | None]:
    """The words of one class or id, and the role they suggest, if any."""
    words = " ".join(_NAME_WORD.findall(_without_description(name))).lower()
    if _STORY_BODY.fullmatch(name) or _QUOTED_POST.fullmatch(words):
        return words, _CONTENT
    split = words.split()
    if _LAST_WORDS.isdisjoint(split):
        return words, None
    role = None
    for word in *split, *map("-".join, pairwise(split)):
        if word in _ROLE_OF_WORD:
            role = max(role or _CONTENT, _ROLE_OF_WORD[word])
    return words, role


@lru_cache(maxsize=_CACHED_NAMES)
def name_words(names: str) -> str:
    """Turn `storyMeta post__date` into `story meta post date`."""
    return " ".join([words for name in names.split() if (words := _read_name(name)[0])])


@lru_cache(maxsize=_CACHED_NAMES)
def _role_of_names(names: str) -> Role:
    furthest = _CONTENT
    for _, role in map(_read_name, names.split()):
        if role is _CONTENT:
            return role
        if role and role > furthest:
            furthest = role
    return furthest


def is_named_story_body(element: Element) -> bool:
    return any(map(_STORY_BODY.fullmatch, element.names.split()))


def assign_roles(outline: Outline, headline: Block | None) -> dict[Element, Role]:
    """Give each element its own role or its parent's, whichever is further from content."""
    roles = _assign(outline, headline, set())
    wrappers = _misnamed_wrappers(outline, roles, headline)
    return _assign(outline, headline, wrappers) if wrappers else roles


def role_of(element: Element, roles: dict[Element, Role]) -> Role:
    """The role of any element. One that covers no text has that of the nearest around it that does."""
    while element not in roles and element.parent:
        element = element.parent
    return roles[element]


def _assign(outline: Outline, headline: Block | None, wrappers: set[Element]) -> dict[Element, Role]:
    roles: dict[Element, Role] = {}
    top = headline.index if headline else -1
    post_end = 0
    for element in outline.elements:
        parent = element.parent
        inherited = roles[parent] if parent else _CONTENT
        if inherited >= _FURNITURE:
            roles[element] = inherited
            continue
        tag = element.tag
        role = _role_of_names(element.names) if element.names else _CONTENT
        if tag in _POST_TAGS:
            post_end = max(post_end, element.end)
            if role is _DETAIL:  # "post author-anna"
                role = _CONTENT
        elif tag in _ROLE_OF_TAG:
            role = max(role, _FURNITURE if tag == "footer" and element.start >= post_end else _ROLE_OF_TAG[tag])
        elif tag == "header" and parent and not parent.parent:
            role = max(role, _FURNITURE)
        if element.hidden and not role:
            role = _DETAIL
        # Wrappers of the whole story have names like "content-sidebar-wrap".
        if role and ((element.start <= top < element.end and not element.is_inline) or element in wrappers):
            role = _CONTENT
        roles[element] = role if role > inherited else inherited
    return roles


def _misnamed_wrappers(outline: Outline, roles: dict[Element, Role], headline: Block | None) -> set[Element]:
    """The elements that hold most of the prose, where their names would leave the page next to none."""
    sizes = [block.size - block.link_size if block.size > _PARAGRAPH_SIZE else 0 for block in outline.blocks]
    own = 0
    for block in outline.blocks:
        if sizes[block.index]:
            role = roles[block.element]
            if role is _CONTENT:
                own += sizes[block.index]
            elif role is _COMMENTS and headline:
                sizes[block.index] = 0
    prose = [0, *accumulate(sizes)]
    least = max(0.6 * prose[-1], 600)
    if prose[-1] - own <= least:
        return set()
    return {
        element
        for element in outline.elements
        if prose[element.end] - prose[element.start] > least
        and _ROLE_OF_TAG.get(element.tag) is not _FURNITURE
        and _role_of_names(element.names) is not _COMMENTS
    }

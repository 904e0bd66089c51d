"""How the pages of a list are numbered, by their addresses and in any language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from article_crawl.core import url_shapes
from article_crawl.core.records import Link
from article_crawl.extraction.lists import wording

MARK = "{}"  # stands for the number; a normalized address has no braces
LONGEST_STEP = 100
LONGEST_TEMPLATE = 400
_NUMBER = re.compile(r"(?<![\d%])(?<!%[A-F])\d{1,6}(?!\d)")
_ENDING = re.compile(r"/?(?:index)?(?:\.[a-z]{3,5})?$")
_ADDED = re.compile(r"(?:\.[a-z]{3,5})?[/?&_,.-]{0,2}[\w%-]{0,40}[/=_,-]?")


class Paging(NamedTuple):
    template: str
    step: int  # 1, or the length of a page if the number is an offset

    def url_of(self, index: int) -> str:
        return self.template.replace(MARK, str(index * self.step))

    def index_of(self, url: str) -> int | None:
        start, _, end = self.template.partition(MARK)
        number = url[len(start) : len(url) - len(end)] if url.startswith(start) and url.endswith(end) else ""
        return int(number) // self.step if _NUMBER.fullmatch(number) and int(number) % self.step == 0 else None


def paging_of(url: str, links: Sequence[Link], items: int) -> tuple[Paging, int] | None:
    """With the index of the page at `url`. `links` are without its list's `items`."""
    own, stem = dict(_readings(url)), _ENDING.sub("", url)
    origin = url[: url.index("/", len("https://")) + 1]
    families: dict[str, dict[int, Link]] = defaultdict(dict)
    for link in links:
        if link.url.startswith(origin) and not url_shapes.is_calendar(link.url):
            for template, number in _readings(link.url):
                start = template.partition(MARK)[0]
                if template in own or (start.startswith(stem) and _ADDED.fullmatch(start, len(stem))):
                    families[template][number] = link
    found = []
    for template, family in families.items():
        following = min((number for number in family if number > own.get(template, 1)), default=0)
        following = 1 if template not in own and 1 in family and is_onward(family[1]) else following
        number = own.get(template, int(following == 2))
        step = following - number
        if step != 1 and not (1 < step <= LONGEST_STEP and number % step == 0 and (step == items or step % 5 == 0)):
            continue
        link = family[following]
        is_wordless = not any(map(str.isalpha, link.text))
        is_plain = is_wordless or is_onward(link) or url_shapes.page_number(link.url) == following
        # Sections may be numbered too, but then the menu links to many.
        if is_plain or len(family) <= 1 + (template in own):
            found.append((not is_onward(link), not is_plain, Paging(template, step), number // step))
    return min(found)[2:] if found else None


def is_onward(link: Link) -> bool:
    return link.is_next or bool(wording.is_next(wording.label(link.text)))


def _readings(url: str) -> Iterator[tuple[str, int]]:
    """Each number after the host, and the address around it."""
    for found in _NUMBER.finditer(url, url.index("/", len("https://"))) if len(url) <= LONGEST_TEMPLATE else ():
        yield url[: found.start()] + MARK + url[found.end() :], int(found[0])

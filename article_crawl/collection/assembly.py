"""Gathers the parts of an article: its later pages, or the frame that holds its text."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from http import HTTPStatus
from typing import NamedTuple

from article_crawl.extraction import joining
from article_crawl.extraction.pager import page_mark
from article_crawl.extraction.reading import PageReading
from article_crawl.store.warc import Capture

MOST_PAGES = 100
MOST_BYTES = 32 * 2**20


class Claim(Enum):
    """Why a URL is taken for a part."""

    NUMBERED = auto()
    NEXT = auto()  # it may as well be the next story
    FRAME = auto()


class Part(NamedTuple):
    capture: Capture
    reading: PageReading | None  # None for an error, or anything else that is no page


# Gives None for a URL that cannot be had, or is not worth asking for.
GetPart = Callable[[str, Claim], Awaitable[Part | None]]


@dataclass(slots=True)
class Assembly:
    reading: PageReading
    captures: list[Capture] = field(default_factory=list)  # all that were looked at, in order
    urls: list[str] = field(default_factory=list)  # of the parts


def may_have_parts(reading: PageReading) -> bool:
    return bool(reading.frames.bodies) or _is_first_page(reading)


async def assemble(url: str, reading: PageReading, get: GetPart) -> Assembly:
    """The same responses give the same result, so an archive of `captures` can be read again."""
    assembly = Assembly(reading)

    async def read(part_url: str, claim: Claim) -> PageReading | None:
        if (part := await get(part_url, claim)) is None:
            return None
        assembly.captures.append(part.capture)
        return part.reading

    if _is_first_page(reading):
        await _add_pages(url, assembly, read)
    if not assembly.urls:
        await _add_frame(url, assembly, read)
    return assembly


_Read = Callable[[str, Claim], Awaitable[PageReading | None]]


def _is_first_page(reading: PageReading) -> bool:
    return reading.document.is_article and reading.pager is not None and reading.pager.first is None


async def _add_pages(url: str, assembly: Assembly, read: _Read) -> None:
    urls, story, lacks_page = [url], [assembly.reading], False
    while following := joining.following_page(urls, story[-1]):
        part_url, is_sure = following
        size = sum(len(capture.response.body) for capture in assembly.captures)
        has_room = len(urls) < MOST_PAGES and size < MOST_BYTES
        later = await read(part_url, Claim.NUMBERED if is_sure else Claim.NEXT) if has_room else None
        if later is None or not joining.continues(url, story, part_url, later):
            is_withheld = later is None or later.notice is not None or not later.document.text
            lacks_page = is_withheld and (is_sure or (len(urls) > 1 and not has_room))
            break
        urls.append(part_url)
        story.append(later)
    if len(story) > 1 or lacks_page:
        assembly.reading = joining.with_pages(url, story, lacks_page=lacks_page)
    if len(story) > 1:
        # Pagers often lead back to the first page by its number.
        again = {page.pager.numbered.get(1) for page in story if page.pager}
        assembly.urls = [*urls[1:], *(each for each in again if each and page_mark(url, each))]


async def _add_frame(url: str, assembly: Assembly, read: _Read) -> None:
    outer = assembly.reading
    for frame_url in outer.frames.bodies:
        frame = await read(frame_url, Claim.FRAME)
        if frame and joining.is_body(url, outer, frame):
            assembly.reading, assembly.urls = joining.with_body(outer, frame), [frame_url]
            return
    if any(capture.response.status >= HTTPStatus.INTERNAL_SERVER_ERROR for capture in assembly.captures):
        assembly.reading = replace(outer, lacks_part=True)

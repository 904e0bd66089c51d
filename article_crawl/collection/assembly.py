"""Gathers the parts of an article: its later pages, or the frame that holds its text."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from http import HTTPStatus
from typing import NamedTuple

from article_crawl.extraction import joining
from article_crawl.extraction.pager import page_mark
from article_crawl.extraction.reading import PageReading
from article_crawl.store.warc import Capture

MOST_PAGES = 100
MOST_MISSING = 2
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
    return bool(reading.frames.bodies) or joining.may_begin_a_story(reading)


async def assemble(url: str, reading: PageReading, get: GetPart) -> Assembly:
    """The same responses give the same result, so an archive of `captures` can be read again."""
    assembly = Assembly(reading)

    async def read(part_url: str, claim: Claim) -> PageReading | None:
        if (part := await get(part_url, claim)) is None:
            return None
        assembly.captures.append(part.capture)
        return part.reading

    if joining.may_begin_a_story(reading):
        await _add_pages(url, assembly, read)
    if not assembly.urls:
        await _add_frame(url, assembly, read)
    return assembly


_Read = Callable[[str, Claim], Awaitable[PageReading | None]]


async def _add_pages(url: str, assembly: Assembly, read: _Read) -> None:
    urls, story = [url], [assembly.reading]
    missing: list[str] = []
    while len(missing) < MOST_MISSING and (following := joining.following_page(urls, story[-1])):
        part_url, is_sure = following
        if len(urls) >= MOST_PAGES or sum(len(capture.response.body) for capture in assembly.captures) >= MOST_BYTES:
            missing.append(part_url)
            break
        later = await read(part_url, Claim.NUMBERED if is_sure else Claim.NEXT)
        if later and joining.continues(url, story, part_url, later):
            story.append(later)
        elif is_sure and (later is None or later.notice or not later.document.text):
            missing.append(part_url)
        else:
            break
        urls.append(part_url)
    if len(story) > 1 or missing:
        assembly.reading = joining.with_pages(url, story, lacks_page=bool(missing))
    if len(story) > 1:
        # Pagers often lead back to the first page by its number.
        again = {page.pager.numbered.get(1) for page in story if page.pager} - {*urls}
        joined = [each for each in urls[1:] if each not in missing]
        assembly.urls = [*joined, *(each for each in again if each and page_mark(url, each))]


async def _add_frame(url: str, assembly: Assembly, read: _Read) -> None:
    outer = assembly.reading
    for frame_url in outer.frames.bodies:
        frame = await read(frame_url, Claim.FRAME)
        if frame and joining.is_body(url, outer, frame):
            assembly.reading, assembly.urls = joining.with_body(outer, frame), [frame_url]
            return
    if any(capture.response.status >= HTTPStatus.INTERNAL_SERVER_ERROR for capture in assembly.captures):
        assembly.reading = joining.without_body(outer)

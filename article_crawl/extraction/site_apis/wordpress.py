"""WordPress's REST API. A part is the route of a post type, and spans are in the site's local time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone
from html import unescape
from typing import Any
from urllib.parse import urlencode

from article_crawl.core.urls import page_url
from article_crawl.core.window import Window
from article_crawl.extraction.site_apis.steps import (
    FIRST,
    LAST,
    MOST_PARTS,
    Endpoint,
    Post,
    Refusal,
    Reply,
    Step,
    Task,
)
from article_crawl.extraction.site_apis.texts import Text
from article_crawl.extraction.strings import plain

POSTS, PAGES = "wp/v2/posts", "wp/v2/pages"
FULL, SMALL = 100, 20  # posts in a reply
_FIELDS = "id,link,date,date_gmt,modified,modified_gmt"
_TEXT_FIELDS = f"{_FIELDS},title,content,_links,_embedded"
_ROUTE = re.compile(r"[\w-]+(?:/[\w-]+){1,4}", re.ASCII)
_OWN_TYPES = ("attachment", "nav_menu_item", "wp_")
_ELLIPSIS_AT_END = re.compile(r"(?:…|⋯|\. ?\. ?\.)[\s\])»›→]*$")
_LAST_LINK = re.compile(r"""<a\s[^<>]*?href=["']([^"'#]*)[^<>]*>(?:(?!</?a\b).)*</a>(?:\s|</\w+>|[\])])*$""", re.DOTALL)
_TAIL = 1500  # characters of markup
_SECOND = timedelta(seconds=1)


def whole(api: Endpoint, window: Window) -> list[Step]:
    return [Step(Task.LIST, part, *_span(window)) for part in (api.setup or {})["parts"]]


def changes(api: Endpoint, window: Window, clock: str | None) -> list[Step]:
    """The latest edits come first. Unlike `modified_after`, that works in every version, and gives the whole count."""
    return [step._replace(task=Task.CHANGES, is_small=api.wants_text) for step in whole(api, window)]


def halves(step: Step, middle: str) -> list[Step]:
    return [step._replace(after=middle), step._replace(before=_just_after(middle))]


def probe(step: Step, known: int) -> Step:
    """Counts where the header with the count is dropped: there should be one post from the last known place on."""
    return step._replace(task=Task.COUNT, cursor={"offset": max(known - 1, 0)}, is_small=False)


def url_of(api: Endpoint, step: Step) -> str:
    joint = "&" if "?" in api.root else "?"
    if step.task == Task.PARTS:
        return f"{api.root}wp/v2/types"
    cursor = step.cursor or {}
    query: dict[str, Any] = {"per_page": _size(step), "_fields": _FIELDS}
    if step.task == Task.COUNT:
        query |= {"per_page": 2, **cursor} if cursor else {"per_page": 1}
    elif api.wants_text:
        query |= {"_fields": _TEXT_FIELDS, "_embed": "author,wp:term"}
    if step.task == Task.CHANGES:
        query["orderby"] = "modified"
    if step.after != FIRST:
        query["after"] = step.after
    if (before := cursor.get("before", step.before)) != LAST:
        query["before"] = before
    if cursor.get("page", 1) > 1:
        query["page"] = cursor["page"]
    return f"{api.root}{step.part}{joint}{urlencode(query, safe=',:')}"


def read(api: Endpoint, step: Step, data: Any, total: int | None) -> Reply | Refusal:
    if step.task == Task.PARTS:
        return Reply(setup={"parts": sorted(dict.fromkeys([POSTS, *_routes(data)]), key=POSTS.__ne__)[:MOST_PARTS]})
    if not isinstance(data, list):
        return Refusal("its reply is no list of posts")
    cursor = step.cursor or {}
    if total is None and ("offset" in cursor or not (data or cursor)):
        total = cursor.get("offset", 0) + len(data)
    if step.task == Task.COUNT:
        return Reply(total=total)
    posts = tuple(filter(None, (_post(api, step.part, item) for item in data[:FULL])))
    if data and not posts and step.part == POSTS:
        return Refusal("its posts have no address or date")
    page, mark = cursor.get("page", 1), " ".join(post.name for post in posts[:1] + posts[-1:])
    if posts and mark == cursor.get("mark"):
        return Refusal("it gives the same posts for every page")
    # A short reply need not be the last: servers cap its size, and plug-ins hide posts.
    given = cursor.get("given", 0) + len(data[:FULL])
    if total is None:
        is_last = "before" in cursor and given == 1  # only the post that came again
    else:
        is_last = given >= total or (not posts and page * _size(step) >= total)
    if is_last or not (posts or (total and page <= FULL)):
        return Reply(posts, None, total)
    cursor = cursor | {"page": page + 1, "mark": mark, "given": given}
    # By date, as a deletion would shift numbered pages past a post. Those of the last second come again.
    if step.task == Task.LIST and posts and posts[-1].dated < posts[0].dated:
        before = _just_after(posts[-1].dated)
        if before < cursor.get("before", step.before):
            cursor = {"before": before, "mark": mark}
    return Reply(posts, step._replace(cursor=cursor), total)


def read_error(step: Step, status: int, data: Any) -> Reply | None:
    """For an error that only ends a part. Plug-ins register types that visitors may not read."""
    is_past_end = isinstance(data, dict) and data.get("code") == "rest_post_invalid_page_number"
    is_closed = status in (401, 403, 404) and step.part not in ("", POSTS) and not step.cursor
    return Reply(is_closed=is_closed) if is_past_end or is_closed else None


def _size(step: Step) -> int:
    return SMALL if step.is_small else FULL


def _span(window: Window) -> tuple[str, str]:
    first, last = window.first_day, window.last_day
    after = (datetime.combine(first, time()) - _SECOND).isoformat() if first and first.year > 1 else FIRST
    return after, _just_after(f"{last}T23:59:59") if last and last.year < int(LAST) else LAST


def _just_after(moment: str) -> str:
    return (datetime.fromisoformat(moment) + _SECOND).isoformat()


def _routes(types: dict[str, Any]) -> Iterator[str]:
    for name, kind in types.items():
        route = f"{kind.get('rest_namespace') or 'wp/v2'}/{kind.get('rest_base') or name}"
        if not name.startswith(_OWN_TYPES) and len(route) < 100 and _ROUTE.fullmatch(route):
            yield route


def _post(api: Endpoint, part: str, item: Any) -> Post | None:
    with suppress(AttributeError, KeyError, TypeError, ValueError, OverflowError):
        url, dated = page_url(item["link"], api.root), _moment(item["date"], None).isoformat()
        # A type that has no pages of its own gets addresses with a query, though the site's others have none.
        if url is None or dated >= LAST or ("?" in url and "?" not in api.root and part not in (POSTS, PAGES)):
            return None
        published = _moment(item["date"], item.get("date_gmt")) if part != PAGES else None
        modified = None
        with suppress(KeyError, TypeError, ValueError):  # imports leave it zero
            modified = _moment(item["modified"], item.get("modified_gmt"))
        text = _text(item, url, published, modified) if api.wants_text else None
        return Post(str(int(item["id"])), url, f"{dated} {modified}", dated, published, modified, text)
    return None


def _moment(local: str, utc: str | None) -> datetime:
    """Neither has a zone, but their difference is the site's offset on that day."""
    moment = datetime.fromisoformat(local).replace(tzinfo=None)
    if utc is None:
        return moment
    try:
        return moment.replace(tzinfo=timezone(moment - datetime.fromisoformat(utc).replace(tzinfo=None)))
    except ValueError:
        return moment.replace(tzinfo=UTC)


def _is_teaser(html: str, url: str) -> bool:
    """Whether it ends in an ellipsis, with or without a link behind it, or in a link to the post itself."""
    tail = html[-_TAIL:]
    if link := _LAST_LINK.search(tail):
        if page_url(unescape(link[1]), url) == url and link[1]:  # a footnote's way back has no address
            return True
        if _ELLIPSIS_AT_END.search(plain(tail[: link.start()])):
            return True
    return _ELLIPSIS_AT_END.search(plain(tail)) is not None


def _text(item: dict[str, Any], url: str, published: datetime | None, modified: datetime | None) -> bytes | None:
    """None if only the page has it: the API withholds or shortens it, or a page builder keeps it elsewhere."""
    with suppress(AttributeError, KeyError, TypeError):
        content, embedded = item["content"], item.get("_embedded") or {}
        terms = [term for group in embedded.get("wp:term", ()) if isinstance(group, list) for term in group]
        sections, tags = (
            tuple(plain(term["name"]) for term in terms if term.get("taxonomy") == kind)
            for kind in ("category", "post_tag")
        )
        if content.get("protected") or (content["rendered"].strip() and not _is_teaser(content["rendered"], url)):
            return Text(
                url,
                plain(item["title"]["rendered"]),
                content["rendered"],
                is_article=published is not None,
                published=published.isoformat() if published else None,
                modified=modified.isoformat() if modified else None,
                authors=tuple(plain(each["name"]) for each in embedded.get("author", ()) if "name" in each),
                section=next(iter(sections), None),
                tags=tags,
                is_locked=bool(content.get("protected")),
            ).packed()
    return None

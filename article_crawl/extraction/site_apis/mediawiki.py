"""MediaWiki's Action API. A part is a content namespace, and a page is published when it is created."""

from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote, urlencode

from article_crawl.core.urls import page_url
from article_crawl.core.window import Window
from article_crawl.extraction.site_apis.steps import (
    FIRST,
    LAST,
    LONGEST_NAME,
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

CREATED = "created"  # in place of a namespace: the pages of all that were created in a window
FULL = 500
LATE_CHANGES = timedelta(minutes=10)  # a change may be listed some time after its date
_COMMON = {"format": "json", "formatversion": 2, "maxlag": 5}
_PAGE_FACTS = {"prop": "info|revisions", "inprop": "url", "rvprop": "timestamp"}
_PASSING_ERRORS = ("maxlag", "ratelimited", "readonly", "internal_api_error")


def whole(api: Endpoint, window: Window) -> list[Step]:
    if not window:
        return [Step(Task.LIST, part) for part in (api.setup or {})["parts"]]
    first, last = window.first_day, window.last_day
    span = {"arvstart": first and f"{first}T00:00:00Z", "arvend": last and f"{last}T23:59:59Z"}
    return [Step(Task.LIST, CREATED, cursor={name: end for name, end in span.items() if end})]


def changes(api: Endpoint, window: Window, clock: str | None) -> list[Step]:
    """`clock` is the wiki's, from when it was last asked."""
    if clock is None:
        return whole(api, window)
    since = f"{datetime.fromisoformat(clock) - LATE_CHANGES:%Y-%m-%dT%H:%M:%SZ}"
    steps = [Step(Task.CHANGES, cursor={"grcstart": since})]
    span = (whole(api, window)[0].cursor or {}) if window else None
    if span is not None and span.get("arvend", LAST) > since:
        steps.append(Step(Task.CHANGES, CREATED, cursor=span | {"arvstart": max(since, span.get("arvstart", FIRST))}))
    return steps


def url_of(api: Endpoint, step: Step) -> str:
    namespaces = "|".join((api.setup or {}).get("parts", ()))
    query: dict[str, Any]
    if step.task == Task.PARTS:
        query = {"meta": "siteinfo", "siprop": "general|namespaces"}
    elif step.part == CREATED:
        query = {"list": "allrevisions", "arvnamespace": namespaces, "arvprop": "ids|timestamp", "arvdir": "newer"}
        query["arvlimit"] = FULL
    elif step.task == Task.CHANGES:
        query = {"generator": "recentchanges", "grcnamespace": namespaces, "grctype": "new|edit|log", "grcdir": "newer"}
        query |= {"grclimit": FULL, "redirects": 1, **_PAGE_FACTS}
    else:
        query = {"generator": "allpages", "gapnamespace": step.part, "gapfilterredir": "nonredirects"}
        query |= {"gaplimit": FULL, **_PAGE_FACTS}
    return f"{api.root}?{urlencode(query | (step.cursor or {}) | _COMMON | {'action': 'query', 'curtimestamp': 1})}"


def read(api: Endpoint, step: Step, data: Any, total: int | None) -> Reply | Refusal:
    if "error" in data:
        code = str(data["error"].get("code"))[:100]
        return Refusal(f"it answered with the error {code!r}", code.startswith(_PASSING_ERRORS))
    query, clock = data.get("query", {}), datetime.fromisoformat(data["curtimestamp"]).isoformat()
    if step.task == Task.PARTS:
        general, namespaces = query["general"], query["namespaces"].values()
        parts = [str(int(each["id"])) for each in namespaces if each.get("content")][:MOST_PARTS]
        setup = {"parts": parts or ["0"], "address": f"{general['server']}{general['articlepath']}"[:LONGEST_NAME]}
        return Reply(setup=setup | {"language": str(general.get("lang", ""))[:20]}, clock=clock)
    following = None
    if more := data.get("continue"):
        span = {name: end for name, end in (step.cursor or {}).items() if name.endswith(("start", "end"))}
        keys = {name: str(value)[:1000] for name, value in more.items() if name.endswith("continue")}
        if (following := step._replace(cursor=span | dict(list(keys.items())[:10]))) == step:
            return Refusal("it gives the same pages for every request")
    pages, namespaces = query.get("pages", [])[: 2 * FULL], (api.setup or {})["parts"]
    posts = [_created(api, page) for page in query.get("allrevisions", [])[:FULL]]
    posts += [_post(api, page) for page in pages if "lastrevid" in page and str(page["ns"]) in namespaces]
    gone = [page["title"] for page in pages if page.get("missing")]
    gone += [each["from"] for each in query.get("redirects", [])[: 2 * FULL]]
    return Reply(tuple(filter(None, posts)), following, gone=tuple(map(_name, gone)), clock=clock)


def text_url(api: Endpoint, post: Post) -> str:
    """A wiki renders one page for a request."""
    query = {"action": "parse", "page": post.name, "prop": "text|displaytitle|categories", "redirects": 1}
    query |= {"disableeditsection": 1, "disablelimitreport": 1, "disabletoc": 1}
    return f"{api.root}?{urlencode(query | _COMMON)}"


def text_of(api: Endpoint, post: Post, data: Any) -> bytes | None:
    page = data["parse"]
    if page.get("redirects"):
        return None
    return Text(
        post.url,
        plain(page.get("displaytitle") or page["title"]),
        page["text"],
        is_article=True,
        published=post.published.isoformat() if post.published else None,
        modified=post.modified.isoformat() if post.modified else None,
        tags=tuple(each["category"].replace("_", " ") for each in page.get("categories", ()) if not each.get("hidden")),
        language=(api.setup or {})["language"],
    ).packed()


def address_of(api: Endpoint, title: str) -> str | None:
    """Spelt as MediaWiki spells it."""
    name = quote(title.replace(" ", "_"), safe=";@$!*(),/~:")
    return page_url((api.setup or {})["address"].replace("$1", name), api.root)


def _name(title: str) -> str:
    return title.replace("\0", "")[:LONGEST_NAME]


def _post(api: Endpoint, page: dict[str, Any]) -> Post | None:
    url, revisions = page_url(page["fullurl"], api.root), page.get("revisions")
    modified = datetime.fromisoformat(revisions[0]["timestamp"]) if revisions else None
    return Post(_name(page["title"]), url, str(int(page["lastrevid"])), modified=modified) if url else None


def _created(api: Endpoint, page: dict[str, Any]) -> Post | None:
    first = next((revision for revision in page["revisions"] if revision.get("parentid") == 0), None)
    if first is None or (url := address_of(api, page["title"])) is None:
        return None
    return Post(_name(page["title"]), url, "", published=datetime.fromisoformat(first["timestamp"]))

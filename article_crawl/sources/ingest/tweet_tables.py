"""Restates a row of MediaCAT's Twitter tables as a tweet of API v2. Pure code."""

import ast
import json
import warnings
from dataclasses import replace
from typing import Any

from article_crawl.core.tables import Row
from article_crawl.sources.ingest.tweets import status_id
from article_crawl.sources.ingest.values import BadLine, Json, list_at, object_at, objects_at

# First the name in the table of its API crawler, and last that of its earlier one.
URL_COLUMNS = ("tweet_url", "tweet url", "url to article/tweet")
_TEXT_COLUMNS = ("text", "plain text of article or tweet")
_DATE_COLUMNS = ("created_at", "date")
_LINK_COLUMNS = ("citation_urls", "found url")
LONGEST_LITERAL = 100_000
_NO_USER = ("unkown", "i")  # so it spells it


def tweet_in(row: Row) -> Json:
    """Raises BadLine. The id comes from the URL, as a spreadsheet rounds the one in its own column."""
    if row.problem:
        raise BadLine("it has more cells than the header")
    row = replace(row, cells={name.replace(" ", "_"): cell for name, cell in row.cells.items()} | row.cells)
    url = _cell(row, URL_COLUMNS)
    if not (tweet_id := status_id(url)):
        raise BadLine("it has no URL of a tweet")
    if not any(name in row.cells for name in _TEXT_COLUMNS):
        raise BadLine("the table has no column named text")
    fields = {name: _literal(row, name) for name in ("entities", "referenced_tweets", "referenced_entities")}
    fields["cited"] = next(filter(None, (_literal(row, name) for name in _LINK_COLUMNS)), None)
    originals = [each for each in list_at(fields, "referenced_entities") if isinstance(each, str)]
    users = {status_id(each): _user_in(each) for each in originals if status_id(each)}
    entities = object_at(fields, "entities")
    urls = objects_at(entities, "urls")
    known = [*originals, *(each.get("expanded_url") for each in urls)]
    cited = [{"expanded_url": each} for each in list_at(fields, "cited") if each not in known]
    references = [
        each | {"username": users.get(str(each.get("id")))} for each in objects_at(fields, "referenced_tweets")
    ]
    return {
        "id": tweet_id,
        "username": _user_in(url),
        "text": _cell(row, _TEXT_COLUMNS),
        "created_at": _cell(row, _DATE_COLUMNS),
        "lang": row.cells.get("lang"),
        "entities": entities | {"urls": urls + cited},
        "referenced_tweets": references,
    }


def _cell(row: Row, names: tuple[str, ...]) -> str:
    return next(filter(None, map(row.cells.get, names)), "")


def _user_in(url: str) -> str | None:
    return None if (name := url.split("/")[3]) in _NO_USER else name


def _literal(row: Row, name: str) -> Any:
    """Its lists and objects are written as Python prints them."""
    if (text := row.cells.get(name, "")) in ("", "[]"):
        return None
    try:
        if len(text) <= LONGEST_LITERAL:
            with warnings.catch_warnings(action="ignore"):  # about odd escapes
                return json.loads(json.dumps(ast.literal_eval(text), ensure_ascii=False).encode(errors="replace"))
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        pass
    raise BadLine(f"its {name} is no list or object as MediaCAT writes them")

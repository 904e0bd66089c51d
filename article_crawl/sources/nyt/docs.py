"""Turns a month's reply into records. Pure code."""

import html
import io
import re
from collections.abc import Iterator

from article_crawl.core.records import Record
from article_crawl.sources.ingest.json_values import JsonValues
from article_crawl.sources.ingest.records import Entry, entry_of
from article_crawl.sources.ingest.unpacking import Damage
from article_crawl.sources.ingest.values import BadLine, Json, object_at, objects_at, string_at

LARGEST_DOC = 2**20
_DOCS = re.compile(rb'"docs"\s*:\s*(?=\[|(null))')
# By the first three letters, as the API has both "persons" and "Person".
_FACETS = {"sub": "subjects", "per": "people", "org": "organizations", "glo": "places", "loc": "places"}
_BY = re.compile(r"\Aby\s+", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r",?\s+and\s+|[,;]\s+(?!(?:Jr|Sr|I{2,3}|M\.?D)\b)", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z]+(?:\s[^<>]{0,500})?/?>", re.IGNORECASE)


def read_month(body: bytes, now: float) -> Iterator[Entry | BadLine]:
    """One doc at a time, as the whole would take many times its 20 MB. Raises Damage."""
    if not (docs := _DOCS.search(body)):
        raise Damage("the reply has no list of docs")
    if docs[1]:
        return
    stream = io.BytesIO(body)
    stream.seek(docs.end())
    for _, doc in JsonValues(io.BufferedReader(stream), LARGEST_DOC).read(one_array=True):
        if isinstance(doc, BadLine):
            raise Damage(f"a doc cannot be read, as {doc}")
        try:
            yield entry_of(record_of(doc), now)
        except BadLine as bad:
            yield bad


def record_of(doc: Json) -> Record:
    headline, published = object_at(doc, "headline"), string_at(doc, "pub_date")
    summary = _plain(doc, "abstract") or _plain(doc, "snippet")
    terms: dict[str, list[str]] = {facet: [] for facet in ("tags", *_FACETS.values())}
    for keyword in objects_at(doc, "keywords"):
        if value := _plain(keyword, "value"):
            terms["tags"].append(value)
            terms.get(_FACETS.get((string_at(keyword, "name") or "")[:3].lower(), ""), []).append(value)
    return {
        "url": string_at(doc, "web_url"),
        "title": _plain(headline, "main") or _plain(headline, "print_headline"),
        "print_title": _plain(headline, "print_headline"),
        "authors": _authors(object_at(doc, "byline")),
        "published": published,
        "published_method": published and "api",
        "published_confidence": 1.0 if published else None,
        "published_evidence": published,
        "section": _plain(doc, "section_name"),
        "subsection": _plain(doc, "subsection_name"),
        **{facet: list(dict.fromkeys(values)) for facet, values in terms.items()},
        "article_id": string_at(doc, "uri") or string_at(doc, "_id"),
        "page_type": _plain(doc, "document_type"),
        "page_subtype": _plain(doc, "type_of_material"),
        "description": summary,
        "text": _plain(doc, "lead_paragraph") or summary or "",
        "is_partial": True,
        "found_via": "api",
    }


def _authors(byline: Json) -> list[str]:
    """The printed line has the true spelling, and the agencies. The list of persons was split from it by a program."""
    names = _BETWEEN_NAMES.split(_BY.sub("", _plain(byline, "original") or ""))
    if not any(names):
        parts = ("firstname", "middlename", "lastname", "qualifier")
        names = [
            " ".join(filter(None, (_plain(each, part) for part in parts))) for each in objects_at(byline, "person")
        ]
    return list(dict.fromkeys(filter(None, names or [_plain(byline, "organization") or ""])))


def _plain(item: Json, key: str) -> str | None:
    return " ".join(html.unescape(_TAG.sub("", string_at(item, key) or "")).split()) or None

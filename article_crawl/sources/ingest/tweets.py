"""Turns a line of an X (Twitter) API v2 export into tweets. Pure code."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson

from article_crawl.core.records import Link, iso_time, timestamp_of
from article_crawl.core.urls import normalize

Json = dict[str, Any]
_ID = re.compile(r"[0-9]{1,20}")
_HANDLE = r"[A-Za-z0-9_]{1,20}"
_RETWEET_MARK = re.compile(rf"(?<![\w@#/])RT @({_HANDLE}):\s*")
_LEADING_MARKS = re.compile(rf"\A(?:RT @{_HANDLE}:\s*)+")
_ESCAPE = re.compile(r"&(amp|lt|gt|quot|#39);")  # html.unescape would also turn "&copy=1" in a URL into a sign
_UNESCAPED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "#39": "'"}
_BARE_URL = re.compile(r"https?://t\.co/\w+(?![\w…])", re.ASCII)
_HASHTAG = re.compile(r"(?<![\w&/])#(\w*[^\W\d]\w*)(?![\w…])")
_STATUS = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/(?:\w+|i/web)/status(?:es)?/(\d+)")
_SNOWFLAKE_EPOCH_MS = 1288834974657
_FIRST_SNOWFLAKE = 10**12  # earlier ids were simply counted


class BadLine(Exception):
    """The message says what the line is instead."""


@dataclass(frozen=True, slots=True)
class Tweet:
    id: str
    user: str | None
    kind: str  # tweet, retweet, quote or reply
    text: str
    comment: str | None
    published: str | None
    date_method: str | None
    date_evidence: str | None
    language: str | None
    tags: tuple[str, ...]
    links: tuple[Link, ...]
    retrieved_at: float | None


def address_of(tweet_id: str, user: str | None) -> str:
    return f"https://x.com/{user or 'i'}/status/{tweet_id}"


def read_line(line: str) -> list[Tweet | BadLine]:
    """A page of results, a line of a stream, or one flattened tweet. A bad tweet does not cost its page."""
    payload = _parse(line)
    if "id_str" in payload:
        raise BadLine("it is in the format of API v1.1, and only v2 is read")
    if "data" not in payload and "id" not in payload and ("meta" in payload or "errors" in payload):
        return []
    data, includes = payload.get("data", payload), _Includes(payload)
    results: list[Tweet | BadLine] = []
    for raw in data if isinstance(data, list) else [data]:
        if isinstance(raw, dict) and _id_of(raw) and _text_of(raw) is not None:
            results.append(_tweet_of(raw, includes))
        else:
            results.append(BadLine("it holds something that is no tweet, having no id or no text"))
    return results


def _parse(line: str) -> Json:
    try:
        payload = orjson.loads(line)
    except orjson.JSONDecodeError:
        try:  # orjson refuses half an emoji, which a cut text may end with
            line.encode()
            payload = orjson.loads(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
        except UnicodeEncodeError:
            raise BadLine("it is not UTF-8") from None
        except (ValueError, RecursionError):
            raise BadLine("it is not valid JSON") from None
    if not isinstance(payload, dict):
        raise BadLine("it is not a JSON object")
    return payload


class _Includes:
    """A raw page lists users and referenced tweets beside its data. twarc's flattening puts them in place."""

    def __init__(self, payload: Json) -> None:
        includes = _object(payload, "includes")
        self._users = {_id_of(user): user for user in _objects(includes, "users")}
        self._tweets = {_id_of(tweet): tweet for tweet in _objects(payload, "data") + _objects(includes, "tweets")}
        self.retrieved_at = _timestamp(_string(_object(payload, "__twarc"), "retrieved_at"))

    def user_of(self, tweet: Json) -> str | None:
        author_id = _id_of(tweet, "author_id")
        author = _object(tweet, "author") or (self._users.get(author_id, {}) if author_id else {})
        name = _string(author, "username") or _string(tweet, "username")
        return name if name and re.fullmatch(_HANDLE, name) else None

    def referenced(self, tweet: Json, kind: str) -> Json | None:
        for reference in _objects(tweet, "referenced_tweets"):
            if reference.get("type") == kind and (key := _id_of(reference)):
                return self._tweets.get(key, {}) | reference
        return None


def _tweet_of(raw: Json, includes: _Includes) -> Tweet:
    tweet_id, own = str(_id_of(raw)), _text_of(raw) or ""
    retweeted, quoted = includes.referenced(raw, "retweeted"), includes.referenced(raw, "quoted")
    original, mark = retweeted or quoted, _RETWEET_MARK.search(own)
    original_text = _text_of(original) if original else None
    if retweeted or (mark and not quoted):
        kind = "retweet"
        comment, rest = (own[: mark.start()], own[mark.end() :]) if mark else ("", own)
        text = _LEADING_MARKS.sub("", rest if original_text is None else original_text)
    elif quoted:
        kind, comment, text = "quote", _without_link_to(quoted, raw, own), original_text or ""
    else:
        kind, comment, text = "reply" if includes.referenced(raw, "replied_to") else "tweet", "", own
    words = f"{comment}\n{text}"
    links = _links_of([raw, original or {}], words)
    if original:
        original_id = str(_id_of(original))
        user = includes.user_of(original) or (mark[1] if retweeted and mark else None)
        address = address_of(original_id, user)
        same = [link for link in _links_of([raw], own) if _status_id(link.url) == original_id]
        links = [link for link in links if link not in same] + [Link(address if user or not same else same[0].url)]
    language = _string(raw, "lang")
    return Tweet(
        tweet_id,
        includes.user_of(raw),
        kind,
        text.strip(),
        comment.strip() or None,
        *_date_of(raw, tweet_id),
        language={"iw": "he", "in": "id"}.get(language, language) if language and _is_language(language) else None,
        tags=_tags_of([raw, original or {}], words),
        links=tuple(links),
        retrieved_at=includes.retrieved_at,
    )


def _is_language(code: str) -> bool:
    """X has codes of its own for tweets without words."""
    return code not in ("und", "zxx", "art", "qam", "qct", "qht", "qme", "qst")


def _text_of(tweet: Json) -> str | None:
    text = _string(_object(tweet, "note_tweet"), "text") or _string(tweet, "text")
    return text and _ESCAPE.sub(lambda escape: _UNESCAPED[escape[1]], text)


def _entities(tweets: list[Json], kind: str) -> list[Json]:
    holders = [holder for tweet in tweets for holder in (_object(tweet, "note_tweet"), tweet)]
    return [entity for holder in holders for entity in _objects(_object(holder, "entities"), kind)]


def _links_of(tweets: list[Json], words: str) -> list[Link]:
    """A link's text is its short form, as it stands in the tweet. A tweet's own photos are no links."""
    links: dict[str, Link] = {}
    entities = _entities(tweets, "urls")
    for entity in entities:
        short = _string(entity, "url") or ""
        url = normalize(_string(entity, "unwound_url") or _string(entity, "expanded_url") or short)
        is_media = "media_key" in entity or (_string(entity, "display_url") or "").startswith("pic.")
        if url and not is_media:
            links.setdefault(url, Link(url, short))
    expanded = {_string(entity, "url") for entity in entities}
    return [
        *links.values(),
        *(Link(url, url) for url in dict.fromkeys(_BARE_URL.findall(words)) if url not in expanded),
    ]


def _tags_of(tweets: list[Json], words: str) -> tuple[str, ...]:
    tags = [tag for entity in _entities(tweets, "hashtags") if (tag := _string(entity, "tag"))]
    return tuple(dict.fromkeys(tags or _HASHTAG.findall(words)))


def _without_link_to(quoted: Json, raw: Json, text: str) -> str:
    """X ends a quote with a link to what it quotes."""
    for link in _links_of([raw], ""):
        if _status_id(link.url) == _id_of(quoted):
            return text.rstrip().removesuffix(link.text)
    return text


def _status_id(url: str) -> str | None:
    return match[1] if (match := _STATUS.match(url)) else None


def _date_of(raw: Json, tweet_id: str) -> tuple[str | None, str | None, str | None]:
    """The date, its method and its evidence."""
    created_at = _string(raw, "created_at")
    if timestamp := _timestamp(created_at):
        return iso_time(timestamp), "tweet", created_at
    if int(tweet_id) >= _FIRST_SNOWFLAKE:
        return iso_time(((int(tweet_id) >> 22) + _SNOWFLAKE_EPOCH_MS) // 1000), "tweet-id", tweet_id
    return None, None, None


def _timestamp(text: str | None) -> float | None:
    try:
        return timestamp_of(text) if text and 2000 < datetime.fromisoformat(text).year < 9000 else None
    except ValueError:
        return None


def _id_of(item: Json, key: str = "id") -> str | None:
    value = item.get(key)
    return str(value) if isinstance(value, str | int) and _ID.fullmatch(str(value)) else None


def _string(item: Json, key: str) -> str | None:
    return value if isinstance(value := item.get(key), str) else None


def _object(item: Json, key: str) -> Json:
    return value if isinstance(value := item.get(key), dict) else {}


def _objects(item: Json, key: str) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value := item.get(key), list) else []

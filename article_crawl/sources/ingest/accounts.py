"""Completes the tweets of an X account archive with what lies beside them: the user's name, and the long texts."""

import html
import tempfile
from collections import defaultdict
from collections.abc import Iterator

import orjson
from rapidfuzz.distance import Prefix

from article_crawl.sources.ingest.files import Input, unpacked
from article_crawl.sources.ingest.json_values import JsonValues
from article_crawl.sources.ingest.old_tweets import in_v2_form
from article_crawl.sources.ingest.tally import Tally
from article_crawl.sources.ingest.tweets import time_of
from article_crawl.sources.ingest.unpacking import Damage
from article_crawl.sources.ingest.values import BadLine, Json, object_at, objects_at, string_at

COMPARED = 20  # characters at the start of a long text


class Account:
    """Call `close` when done. The long texts wait on disk."""

    def __init__(self, tweets: Input, limit: int, tally: Tally) -> None:
        self._tweets, self._limit, self._tally = tweets, limit, tally
        names = (string_at(each, "username") for each in self._entries("account.js", "account"))
        self._user = next(filter(None, list(names)), None)
        self._notes = tempfile.TemporaryFile()  # noqa: SIM115
        self._offsets: dict[int, list[int]] = defaultdict(list)  # by the second in which each was written
        for note in self._entries("note-tweet.js", "noteTweet"):
            if written := time_of(string_at(note, "createdAt")):
                self._offsets[int(written)].append(self._notes.tell())
                self._notes.write(orjson.dumps(_note_in_v2_form(object_at(note, "core"))) + b"\n")

    def close(self) -> None:
        self._notes.close()

    def completed(self, entry: Json) -> Json:
        """In the form of API v2."""
        tweet = in_v2_form(object_at(entry, "tweet") or entry)
        return tweet | {"username": tweet["username"] or self._user, "note_tweet": self._long_text(tweet)}

    def _long_text(self, tweet: Json) -> Json | None:
        """Only the time and the first words tie it to its tweet. Those of a thread share a time."""
        second = int(time_of(string_at(tweet, "created_at")) or 0)
        short = html.unescape(string_at(tweet, "text") or "")
        best, most = None, COMPARED - 1
        for offset in (each for near in (second, second - 1, second + 1) for each in self._offsets.get(near, ())):
            self._notes.seek(offset)
            note: Json = orjson.loads(self._notes.readline())
            whole = html.unescape(note["text"])
            start = short.find(whole[:COMPARED])  # a reply's names come before it
            shared = Prefix.similarity(short[start:], whole) if start >= 0 else 0
            if shared > most and all(word.startswith("@") for word in short[:start].split()):
                best, most = note | {"text": short[:start] + note["text"]}, shared
        return best

    def _entries(self, name: str, key: str) -> Iterator[Json]:
        if source := self._tweets.beside(name):
            try:
                with unpacked(source) as file:
                    for line, value in JsonValues(file, self._limit).read():
                        if isinstance(value, BadLine):
                            self._tally.note_bad_line(str(source), line, str(value))
                        else:
                            yield object_at(value, key)
            except Damage as damage:
                self._tally.errors.append(f"{source}, {damage}.")


def _note_in_v2_form(core: Json) -> Json:
    urls = [{"url": each.get("shortUrl"), "expanded_url": each.get("expandedUrl")} for each in objects_at(core, "urls")]
    tags = [{"tag": each.get("text")} for each in objects_at(core, "hashtags")]
    return {"text": string_at(core, "text") or "", "entities": {"urls": urls, "hashtags": tags}}

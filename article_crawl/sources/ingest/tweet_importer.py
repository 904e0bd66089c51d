"""Stores each tweet once, in the fullest form that any file gave."""

import time
from dataclasses import replace

import orjson

from article_crawl.collection import CollectionWriter, Verdict
from article_crawl.core.records import Change, Document, Link, Record
from article_crawl.core.similarity import fingerprint
from article_crawl.extraction.strings import count_words
from article_crawl.sources.filing import Filing
from article_crawl.sources.ingest.tally import Tally
from article_crawl.sources.ingest.tweets import Tweet, address_of
from article_crawl.store import Store
from article_crawl.store.ingested import NO_EXTRACTOR

BATCH = 500
_NO_LISTS = dict.fromkeys(("subjects", "people", "organizations", "places"), ())


class TweetImporter:
    def __init__(self, store: Store, filing: Filing, tally: Tally) -> None:
        self._store = store
        self._collection = CollectionWriter(store)
        self._filing = filing
        self._tally = tally
        self._waiting: list[Tweet] = []

    def add(self, tweet: Tweet) -> None:
        self._waiting.append(tweet)
        if len(self._waiting) >= BATCH:
            self.finish()

    def finish(self) -> None:
        batch, self._waiting = self._waiting, []
        with self._store.transaction():
            for tweet in batch:
                self._tally.tweets[self._save(tweet, time.time())] += 1

    def _save(self, tweet: Tweet, now: float) -> str:
        """Returns the key of the tally."""
        store = self._store
        earlier = self._store.ingested.tweet(_fingerprint(tweet))
        if earlier is not None:
            stored = _tweet_of(store.documents.record(earlier))
            fullest = max(stored, tweet, key=_fullness)
            tweet = replace(fullest, user=stored.user or tweet.user)
            if tweet == stored:
                return "known"
        page = self._filing.page_for(address_of(tweet.id, tweet.user), now)
        verdict = Verdict(_document_of(tweet), Change.NEW, min(tweet.retrieved_at or now, now))
        self._collection.save(page, verdict, now, snapshot=None, links=None)
        self._collection.conclude(now)
        return "new" if earlier is None else "completed"


def _fingerprint(tweet: Tweet) -> int:
    """Not of the text, which all retweets of one original share."""
    return fingerprint("tweet", tweet.id)


def _fullness(tweet: Tweet) -> tuple[int, ...]:
    """Exports differ in the fields and expansions that were asked for."""
    expanded = sum(link.url != link.text for link in tweet.links)
    is_cut = tweet.kind == "retweet" and tweet.text.endswith("…")
    return tweet.kind != "tweet", not is_cut, len(tweet.text), expanded, tweet.date_method == "tweet"


def _document_of(tweet: Tweet) -> Document:
    details = _NO_LISTS | {
        "authors": [f"@{tweet.user}"] if tweet.user else [],
        "article_id": tweet.id,
        "page_type": tweet.kind,
        "comment": tweet.comment,
        "published_method": tweet.date_method,
        "published_confidence": 1.0 if tweet.published else None,
        "published_evidence": tweet.date_evidence,
        "language": tweet.language,
        "tags": tweet.tags,
        "links": [{"url": link.url, "text": link.text} for link in tweet.links],
        "word_count": count_words(tweet.text),
        "paywalled": False,
        "is_partial": False,
    }
    return Document(
        is_article=True,
        title=None,
        published=tweet.published,
        canonical_url=None,
        text=tweet.text,
        date_method=tweet.date_method or "",
        has_authors=bool(tweet.user),
        extractor=NO_EXTRACTOR,
        details=orjson.dumps(details),
        fingerprint=_fingerprint(tweet),
        content=fingerprint(tweet.comment, tweet.text),
    )


def _tweet_of(record: Record) -> Tweet:
    return Tweet(
        id=record["article_id"],
        user=record["authors"][0].removeprefix("@") if record["authors"] else None,
        kind=record["page_type"],
        text=record["text"],
        comment=record["comment"],
        published=record["published"],
        date_method=record["published_method"],
        date_evidence=record["published_evidence"],
        language=record["language"],
        tags=tuple(record["tags"]),
        links=tuple(Link(**link) for link in record["links"]),
        retrieved_at=None,
    )

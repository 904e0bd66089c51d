"""What must hold on every site of the proving ground."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

import pytest
import requests

from tests.proving_ground.site import Site

HANDFUL = 8


@dataclass
class Crawl:
    records: list[dict]
    verdict: str | None
    renders: int  # trials that gained nothing included
    requests: int


def crawl(user, site, **arguments):
    """With default settings, but for the tests' zero delay and the log level at which Scrapy prints its stats."""
    before = len(site.log)
    output = user.crawl(site.url, settings={"LOG_LEVEL": "INFO"}, **arguments)
    renders = sum(map(int, re.findall(r"'render/(?:pages|failed)': (\d+)", output)))
    user.run("export", "articles.jsonl")
    (report,) = json.loads(user.run("coverage", "--json"))["sites"]
    return Crawl(user.read_lines("articles.jsonl"), report.get("verdict"), renders, len(site.log) - before)


def assert_same_articles(records, others):
    def facts(each):
        keys = ("title", "authors", "text")
        return {record["url"]: [(record["published"] or "")[:10], *map(record.get, keys)] for record in each}

    assert facts(records) == facts(others)


def assert_a_recrawl_is_cheap_and_whole(user, site):
    """Two hours after an edit to the oldest article, a new one and a deletion."""
    edited, deleted = site.articles[:2]
    site.edit(edited)
    site.delete(deleted)
    added, before = site.add(), len(site.log)
    user.set_clock(hours=2)
    user.recrawl()
    print(f"a recrawl: {len(site.log) - before} requests")
    assert len(site.log) - before <= 40
    records = {record["url"]: record for record in user.articles()}
    assert edited.paragraphs[-1] in records[edited.url]["text"]
    assert added.paragraphs[-1] in records[added.url]["text"]
    assert user.outcome(deleted.url) == "removed"
    assert [url for url, record in records.items() if record["version"] > 1 and url != site.main_page] == [edited.url]


def crawl_broken(user, site, *urls, **arguments):
    """Crawls while `urls` fail, which must keep the verdict from being `complete`."""
    with site.failing(*urls):
        crawled = crawl(user, site, **arguments)
    assert any(entry.status == 500 for entry in site.log[-crawled.requests :])
    assert crawled.verdict in ("incomplete", "unknown")
    return crawled


def assert_changes_are_served(site, address=lambda article: article.url):
    """Asks the site itself, as tests of recrawls rely on it."""

    def served(article):
        reply = requests.get(address(article))
        text = json.dumps(reply.json(), ensure_ascii=False) if "json" in reply.headers["Content-Type"] else None
        return reply.status_code, text or reply.content.decode()

    edited, deleted = site.articles[:2]
    old = edited.paragraphs[-1]
    assert old in served(edited)[1]
    site.edit(edited)
    site.delete(deleted)
    added = site.add()
    assert old not in served(edited)[1]
    assert edited.paragraphs[-1] in served(edited)[1]
    assert served(deleted)[0] == 404
    assert added.paragraphs[-1] in served(added)[1]


@pytest.mark.timeout(300)
class WholeSite:
    """The tests of one crawl of a healthy site."""

    new_site: Callable[[], Site]
    verdicts = ("complete",)
    shows_bylines = True
    headings = ()

    def other_urls(self, site):
        """Pages that may count as articles or not."""
        return []

    @pytest.fixture(scope="class")
    @classmethod
    def site(cls):
        with cls.new_site() as site:
            yield site

    @pytest.fixture(scope="class")
    @classmethod
    def collector(cls, new_user, tmp_path_factory):
        with new_user(tmp_path_factory.mktemp("whole")) as user:
            yield user

    @pytest.fixture(scope="class")
    @classmethod
    def crawled(cls, site, collector):
        crawled = crawl(collector, site)
        collector.assert_every_url_is_accounted_for()
        print(f"{cls.__name__}: {len(crawled.records)} records, {crawled.requests} requests, {crawled.renders} renders")
        return crawled

    def test_each_article_is_there_once_and_nothing_else(self, site, crawled):
        urls = [record["url"] for record in crawled.records if record["url"] not in self.other_urls(site)]
        assert sorted(urls) == sorted(article.url for article in site.articles)

    def test_each_article_is_whole(self, site, crawled):
        texts = {record["url"]: record["text"].splitlines() for record in crawled.records}
        for article in site.articles:
            assert [text for text in texts.get(article.url, []) if text not in self.headings] == article.paragraphs

    def test_each_article_has_its_title_date_and_authors(self, site, crawled):
        records = {record["url"]: record for record in crawled.records}
        for article in site.articles:
            assert article.url in records
            record = records[article.url]
            assert record["title"] == article.title
            if self.shows_bylines:
                assert record["published"][:10] == article.published.date().isoformat()
                assert record["authors"] == article.authors

    def test_the_verdict_is_true(self, site, crawled):
        assert crawled.verdict in self.verdicts
        if crawled.verdict == "complete":
            texts = {record["url"]: record["text"] for record in crawled.records}
            for article in site.articles:
                assert all(paragraph in texts.get(article.url, "") for paragraph in article.paragraphs), article.url

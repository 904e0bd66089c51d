"""What the known rules outlast."""

import gzip

import pytest

from article_crawl.core.records import Role
from article_crawl.download.robots import is_notice
from article_crawl.frontier import robots
from tests.frontier.test_backend import SITE, start  # noqa: F401

DAY = 86400
RULES = b"User-agent: *\nDisallow: /closed"
NOTICE = b"<!doctype html><h1>Back soon</h1>\nUser-Agent: article_crawl\n<style>\ndisplay: none</style>"
GOOD = {"/robots.txt": RULES}


@pytest.fixture
def is_kept_out(start):  # noqa: F811
    """Lets days pass, and asks for a new forbidden page."""
    crawl = start()

    def is_kept_out(site, after_days=0):
        crawl.skew += after_days * DAY
        path = f"/closed/{len(crawl.asked)}"
        crawl.seed(SITE + path).run(site | {path: []})
        assert crawl.outcome(path) in ("disallowed", "page")
        return path not in crawl.asked

    is_kept_out.store = crawl.backend.store
    return is_kept_out


@pytest.mark.parametrize(
    "bad_day",
    [
        {"/robots.txt": NOTICE},
        {"/robots.txt": 403},
        {"/robots.txt": "/consent", "/consent": NOTICE},
        {"/robots.txt": "/loop", "/loop": "/robots.txt"},
    ],
)
def test_the_last_good_rules_hold_for_30_days(is_kept_out, bad_day):
    assert is_kept_out(GOOD)
    assert is_kept_out(GOOD, after_days=20)
    assert [is_kept_out(bad_day, days) for days in (2, 27, 2)] == [True, True, False]
    assert is_kept_out(GOOD, after_days=2)


@pytest.mark.databases
@pytest.mark.parametrize("removal", [404, 410, b""])
def test_a_removal_is_believed_and_no_later_403_undoes_it(is_kept_out, removal):
    assert is_kept_out(GOOD)
    assert not is_kept_out({"/robots.txt": removal}, after_days=2)
    assert not is_kept_out({"/robots.txt": 403}, after_days=2)


def test_rules_that_came_by_a_redirect_are_kept_too(is_kept_out):
    assert is_kept_out({"/robots.txt": "/rules.txt", "/rules.txt": RULES})
    assert is_kept_out({"/robots.txt": 403}, after_days=2)


def test_rules_that_were_stored_without_a_time_date_from_their_fetch(is_kept_out):
    assert is_kept_out(GOOD)
    with (store := is_kept_out.store).transaction():
        store.fetches.save(store.pages.at(SITE + "/robots.txt", Role.ROBOTS).id, captured_at=None)
    assert [is_kept_out({"/robots.txt": 403}, days) for days in (29, 2)] == [True, False]


def test_a_notice_is_told_from_a_file():
    files = [b"", b"# none\n", b"User-agent: *", b"<pre>User-agent: *\rDissallow /x</pre>", b"Sitemap: /s.xml"]
    files += [gzip.compress(RULES), RULES.decode().encode("utf-16"), b"\xef\xbb\xbf# none"]
    notices = [NOTICE, b"Error: 503", b'{"error": "denied"}', "Wartung\nAllow cookies für uns".encode()]
    assert [each for each in files + notices if is_notice(each)] == notices


@pytest.mark.databases
def test_a_site_change_does_not_have_the_file_parsed_again(is_kept_out, monkeypatch):
    parsed, parse = [], robots.Robots
    monkeypatch.setattr(robots, "Robots", lambda *given: parsed.append(given) or parse(*given))
    for _ in range(3):
        assert is_kept_out(GOOD)
        with is_kept_out.store.transaction():
            is_kept_out.store.database.outdate_caches()
    assert len(parsed) == 1

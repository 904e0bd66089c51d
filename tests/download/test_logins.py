import base64
from pprint import pformat

import pytest
from scrapy import Request
from scrapy.settings import Settings, overridden_settings

from article_crawl.analysis.citations.scope import read_scope
from article_crawl.core.config import Config
from article_crawl.core.errors import InputError
from article_crawl.core.tables import read_url_table
from article_crawl.core.urls import login_in, typed_url, without_login
from article_crawl.demo import Reply
from article_crawl.download.logins import Logins
from article_crawl.download.scrapy_settings import FRONTIER_SCHEDULER, hand_to_frontier


def sent(logins, url, **meta):
    header = logins.header_for(Request(url, meta=meta))
    return header and base64.b64decode(header.removeprefix(b"Basic ")).decode()


def test_a_login_goes_to_its_own_host_and_never_from_https_to_http():
    logins = Logins()
    for text in (" <https://ada:p@ss%2Fé@News.test:443/a>", "https://bo:2@news.test/b", "http://token@old.test:81/"):
        logins.add(login_in(text))
    expected = {
        "https://news.test/robots.txt": "ada:p@ss/é",
        "https://news.test/b": "bo:2",
        "http://news.test/a": None,
        "https://www.news.test/a": None,
        "https://news.test:8443/a": None,
        "http://old.test:81/x": "token:",
        "https://old.test:81/x": "token:",
    }
    assert {url: sent(logins, url) for url in expected} == expected
    assert sent(logins, "https://news.test/api", page_host="news.test")
    assert not sent(logins, "https://news.test/api", page_host="other.test")


@pytest.mark.parametrize(
    "text",
    [
        "https://ada:hush@news.test/",
        "https://hush@news.test/",
        "https:///ada:hush@news.test/",
        "https://ada:hush hush@news.test/",
        "https://ada:hush/hush@news.test/",
        "https://ada:hush#hush@news.test/",
        "https://ada:hush@news.test:port/",
        "ftp://ada:hush@news.test/",
        "ada:hush@news.test/a",
        "ada.quill:hush@news.test/a",
        "https://a.test/ https://ada:hush@news.test/",
        "see https://ada:hush@news.test/",
    ],
)
def test_no_row_or_message_shows_a_password(tmp_path, text):
    (path := tmp_path / "list.txt").write_text(f"https://news.test/\n{text}\n")
    said = []
    row = list(read_url_table(path, said.append))[1]
    try:
        said.append(typed_url(text))
    except InputError as error:
        said.append(str(error))
    assert "hush" not in repr([*said, row.url, row.text, row.problem, row.login])


@pytest.mark.parametrize(
    "text", ["https://news.test/@ada", "http://news.test:81/?to=a@b.test", "news.test:81/@ada", "http://[::1]:81/@a"]
)
def test_an_at_sign_elsewhere_is_no_login(text):
    assert (login_in(text), without_login(text)) == (None, text)


def test_the_setting_lists_logins_and_quotes_none():
    config = Config.from_settings({"LOGINS": "https://a:1,2@a.test/ http://b:2@b.test,https://c:3@c.test"})
    assert [login.credentials for login in config.logins] == [b"a:1,2", b"b:2", b"c:3"]
    with pytest.raises(InputError, match="LOGINS must list") as refusal:
        Config.from_settings({"LOGINS": "ada:hush"})
    assert "hush" not in str(refusal.value)


def test_extract_sends_a_typed_login_to_its_host_and_shows_it_nowhere(user, serve):
    other = serve(lambda request: Reply(404), host="127.0.0.2")
    own = serve(lambda request: Reply(302, {"Location": f"{other.url}/b"}))
    output = user.run("extract", own.url.replace("://", "://ada:hush@") + "/a", code=1)
    assert "HTTP 404" in output and "hush" not in output
    assert [server.log[0].headers["Authorization"] for server in (own, other)] == ["Basic YWRhOmh1c2g=", None]


def test_scrapys_list_of_changed_settings_shows_no_password():
    settings = Settings({"HTTPAUTH_PASS": "hush " * 30, "SCHEDULER": FRONTIER_SCHEDULER, "ROBOTSTXT_OBEY": True})
    assert "hush" in pformat(dict(overridden_settings(settings)))
    hand_to_frontier(settings)
    assert "hush" not in pformat(dict(overridden_settings(settings)))
    assert settings["HTTPAUTH_PASS"] == "hush " * 30


def test_a_scope_of_citations_shows_no_password(tmp_path):
    rows = [
        "https://ada:hush@news.test/",
        "https://ada:hush@x.com/ada",
        "https://ada:hush@nodot/",
        "https://ada:hush@a.test/ b",
    ]
    (path := tmp_path / "scope.csv").write_text("\n".join(["source", *rows]))
    said = []
    sources = read_scope(path, said.append)
    assert (len(sources), len(said)) == (2, 2) and "hush" not in repr([sources, said])

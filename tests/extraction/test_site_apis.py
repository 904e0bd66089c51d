import json

import pytest

from article_crawl.core.responses import Response
from article_crawl.extraction.site_apis import software
from article_crawl.extraction.site_apis.steps import Endpoint, Refusal, Step, Task

WIKI = Endpoint(
    "mediawiki", "https://example.org/w/api.php", setup={"parts": ["0"], "address": "//example.org/wiki/$1"}
)


@pytest.mark.parametrize(
    ("header", "html", "root"),
    [
        ('<http://example.org/wp-json/>; rel="https://api.w.org/"', "", "https://example.org/wp-json/"),
        ("", "<link href='/blog/wp-json' rel='https://api.w.org/'>", "https://example.org/blog/wp-json/"),
        (
            "",
            "<link rel=https://api.w.org/ href=/index.php?rest_route=/>",
            "https://example.org/index.php?rest_route=/",
        ),
        ("", '<link rel="EditURI" href="//example.org/w/api.php?action=rsd"/>', "https://example.org/w/api.php"),
        ("", '<link rel="https://api.w.org/" href="https://other.example/wp-json/">', None),
        ("", '<link rel="https://api.w.org/" href="http://[">', None),
        ("", '<link rel="EditURI" href="/xmlrpc.php?rsd">', None),
        ("", '<a href="/w/api.php?action=rsd">https://api.w.org/</a>', None),
    ],
)
def test_finding_an_api(header, html, root):
    found = software.find_api(Response("https://example.org/", 0, 200, [(b"Link", header.encode())], html.encode()))
    assert (found and found.root) == root


def wiki_reply(step, **data):
    body = json.dumps({"curtimestamp": "2026-01-01T00:00:00Z", **data}).encode()
    return software.read_reply(WIKI, step, Response(WIKI.root, 0, 200, body=body))


def test_a_wiki_reports_errors_with_status_200():
    step = Step(Task.LIST, "0")
    assert wiki_reply(step, error={"code": "maxlag"}).is_temporary
    assert not wiki_reply(step, error={"code": "readapidenied"}).is_temporary


def test_an_empty_batch_may_continue_but_not_in_a_circle():
    more = {"gapcontinue": "B", "continue": "gapcontinue||", "action": "edit"}
    following = wiki_reply(Step(Task.LIST, "0"), **{"continue": more}).following
    assert following.cursor == {"gapcontinue": "B", "continue": "gapcontinue||"}
    assert isinstance(wiki_reply(following, **{"continue": more}), Refusal)


def test_a_moved_and_a_deleted_page_are_gone():
    moved = {"title": "New", "ns": 0, "lastrevid": 7, "fullurl": "https://example.org/wiki/New"}
    query = {"redirects": [{"from": "Old", "to": "New"}], "pages": [moved, {"title": "Lost", "missing": True}]}
    reply = wiki_reply(Step(Task.CHANGES), query=query)
    assert ([post.name for post in reply.posts], reply.gone) == (["New"], ("Lost", "Old"))


@pytest.mark.parametrize(
    ("end", "is_teaser"),
    [
        ("<p>[&hellip;]</p>\n", True),
        ("<p>and then...</p>", True),
        ('<p>and then&#8230; <a href="/join/">Jetzt <b>abonnieren</b></a></p>', True),
        ('<p><a class="more-link" href="https://example.org/pier/#more-7">続きを読む</a></p>', True),
        ('<p>See <a href="/pier/">this</a> and <a href="/plan/">the plan</a></p>', False),
        ('<ol><li>A note. <a href="#back">↩</a></li></ol>', False),
        ("<p>It said [&hellip;] no more.</p>", False),
    ],
)
def test_a_teaser_is_not_taken_for_the_text(end, is_teaser):
    api = Endpoint("wordpress", "https://example.org/wp-json/", wants_text=True)
    texts = {"title": {"rendered": "The pier"}, "content": {"rendered": f"<p>The pier is shut.</p>{end}"}}
    body = json.dumps([{"id": 7, "link": "https://example.org/pier/", "date": "2020-01-01T12:00:00", **texts}])
    reply = software.read_reply(api, Step(Task.LIST, "wp/v2/posts"), Response(api.root, 0, 200, body=body.encode()))
    assert [post.text is None for post in reply.posts] == [is_teaser]

"""Crawls of an imitated blog. The real software is on the proving ground."""

import json
import threading

import pytest

from tests.support.blog import Blog
from tests.support.sites import article, page, paths, text
from tests.support.user import site_command, wait_until


def verdict(user):
    (report,) = json.loads(user.run("coverage", "--json"))["sites"]
    return report["verdict"], report["reasons"][0]["explanation"]


@pytest.mark.databases
def test_lists_are_sampled_and_a_recrawl_fetches_what_has_changed_or_has_a_rule(user, serve):
    site = serve(blog := Blog(8))
    blog.links.append("/page/2/")
    blog.others |= {"/page/2/": page("/page/3/", title="Page 2"), "/page/3/": page(title="Page 3")}
    user.crawl(site.url)
    assert "/page/3/" in paths(site)  # as no sitemap checks the API
    assert verdict(user) == ("complete", "Its API lists 8 articles, and the collection has all.")
    assert len([path for path in paths(site) if "/tag/" in path]) == 1
    ruled, edited, frozen, deleted = (blog.posts[number].path for number in range(4))
    blog.edit(1)
    blog.edit(2)
    del blog.posts[3]
    site.log.clear()
    user.set_clock(hours=24 * 10)
    user.recrawl(rules=f".*{ruled}\t0.001\n.*{frozen}\tnever\n")
    assert sorted(path for path in paths(site) if "story" in path or "/tag/" in path) == [ruled, edited, deleted]
    assert user.outcome(site.url + deleted) == "removed"


def test_trust_is_withdrawn_when_a_sample_leads_to_an_article_that_the_api_lacks(user, serve):
    site = serve(blog := Blog(3))
    for number, tag in enumerate(blog.links, 100):
        blog.others |= {tag: page(path := f"/letters/a-letter-to-us-{number}", title=tag), path: article(number)}
    user.crawl(site.url)
    assert len(user.articles()) == 3 + len(blog.links)
    word, reason = verdict(user)
    assert word == "unknown"
    assert "Its API is not the whole site" in reason
    user.assert_every_url_is_accounted_for()


@pytest.mark.databases("postgresql")
def test_via_api_is_killed_and_two_workers_go_on_from_there(user, serve):
    site, released = serve(blog := Blog(110)), threading.Event()
    blog.fault = lambda path: "before" in path and released.wait(60) and None
    command = site_command(site.url, via="api")
    first = user.start(*command)
    wait_until(lambda: any("before" in path for path in paths(site)))
    first.kill()
    first.communicate()
    released.set()
    site.log.clear()
    assert [worker.wait() for worker in [user.start(*command), user.start(*command)]] == [0, 0]
    assert len(user.articles()) == 110
    listed = [path for path in paths(site) if "/posts" in path and "orderby" not in path]
    assert ["before" in path for path in listed] == [True]
    blog.edit(0)
    del blog.posts[1]
    user.recrawl("-O", "news.jsonl")
    assert [(each["url"], each["version"]) for each in user.read_lines("news.jsonl")] == [
        (site.url + blog.posts[0].path, 2)
    ]
    assert user.outcome(f"{site.url}/a-story-of-ours-1/") == "removed"
    assert not [path for path in paths(site) if "story" in path or "/tag/" in path]


def test_via_api_says_so_when_there_is_none_to_read(user, serve):
    forbidden, plain = serve(blog := Blog(3)), serve(lambda request: page("/a-story-of-ours-1/"))
    blog.others["/robots.txt"] = text("User-agent: *\nDisallow: /wp-json/")
    (user.folder / "sites.txt").write_text(f"{forbidden.url}\n{plain.url}")
    output = " ".join(user.crawl(None, scope="sites.txt", via="api", code=(0, 1)).split())
    assert "Its API cannot be read (robots.txt forbids" in output
    assert "It names no API of WordPress or MediaWiki" in output
    assert paths(forbidden) == paths(plain) == ["/robots.txt", "/"]

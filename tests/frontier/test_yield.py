"""What pages have yielded decides what is fetched next, and what is not fetched at all. No network is involved."""

import itertools
from datetime import UTC, datetime, timedelta

import frontera
import pytest

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Role
from article_crawl.core.responses import Response
from article_crawl.frontier import shape_ledger
from article_crawl.frontier.backend import CrawlBackend
from article_crawl.frontier.messages import ADMITTED, FINDINGS, LEASE, Content, Find, ListingFindings, PageFindings
from article_crawl.frontier.policy import shapes

pytestmark = pytest.mark.databases
SITE = "http://a.example"
NAMES = ["".join(letters).title() for letters in itertools.product("bdfgklmnp", "aeiou", "rstvz")]


class Crawl:
    """`site` gives a path's links, each a path or a path and its text, or None if there is no such page."""

    def __init__(self, backend):
        self.backend, self.asked = backend, []

    def run(self, site, is_article, sitemap=(), pages=1000):
        self.backend.add_seeds([frontera.Request(SITE)])
        while len(self.asked) < pages and not self.backend.finished():
            for request in self.backend.get_next_requests(1):
                self._answer(request, site, is_article, sitemap)
        return self.asked

    def _answer(self, request, site, is_article, sitemap):
        lease, path, backend = request.meta[LEASE], request.url.removeprefix(SITE), self.backend
        links = site(path) if lease.role.is_page else None

        def settle(now):
            if links is not None:
                request.meta[FINDINGS] = PageFindings(content=Content(is_article(path), True, bool, tuple))
                pairs = [(link, "") if isinstance(link, str) else link for link in links]
                backend.links_extracted(request, [Find(SITE + link, text) for link, text in pairs])
                backend.store.links.save(lease.page, request.meta[ADMITTED].pages)
                if is_article(path):
                    backend.store.pages.update(lease.page, outcome=Outcome.ARTICLE)
            elif lease.role is Role.SITEMAP:
                request.meta[FINDINGS] = ListingFindings(Role.SITEMAP, [])
                backend.links_extracted(request, [Find(SITE + entry, modified=day) for entry, day in sitemap])
            status = 404 if links is None else 200
            backend.page_crawled(frontera.Response(request.url, status, {}, b"", request))

        backend.transact(settle)
        self.asked += [path] * lease.role.is_page

    def outcome(self, path):
        return self.backend.store.pages.at(SITE + path).outcome


@pytest.fixture
def crawl(user, monkeypatch):
    monkeypatch.setattr(shape_ledger, "BATCH", 10)
    url = user.environment.get("ARTICLE_CRAWL_CRAWL_DATABASE_URL", "")
    settings = {"CRAWL_DIR": user.crawl_dir, "CRAWL_DATABASE_URL": url, "LEASE_SECONDS": 10_000}
    backend = CrawlBackend(Config.from_settings(settings | {"DOWNLOAD_DELAY": 0, "TRAP_BUDGET": 12}))
    backend.frontier_start()
    yield Crawl(backend)
    backend.frontier_stop()


def days_ago(days):
    return datetime.now(UTC) - timedelta(days)


@pytest.mark.parametrize(
    ("story", "topic"),
    [
        ("/noticias/{}.html", "/etiqueta/{}.html"),
        ("/a-story-of-{}/", "/%E6%A8%99%E7%B1%A4/all-we-have-on-{}/"),
        ("/a-story-of-{}/", "/{}/index.html"),
        ("/index.php?ansicht=beitrag&name={}", "/index.php?ansicht=thema&name={}"),
        ("/{}.html", "/{}/liste.html"),
    ],
)
def test_a_sitemap_s_articles_go_before_its_newer_lists_and_the_newest_first(crawl, story, topic):
    stories = [story.format(name) for name in NAMES[:30]]
    sitemap = [(topic.format(name), days_ago(1)) for name in NAMES[:45]]
    sitemap += reversed([(path, days_ago(2 + age)) for age, path in enumerate(stories)])
    asked = crawl.run(lambda path: [], stories.__contains__, sitemap, pages=25)
    assert [path for path in asked if path in stories][:20] == stories[:20]


def test_links_that_were_queued_or_come_later_go_first_once_their_shape_has_held_articles(crawl):
    stories = [f"/lesen?n={name}" for name in NAMES[:40]]
    topics = [f"/thema/{name}" for name in NAMES[:45]]
    links = {"/": [*topics, *stories[2:30]], stories[2]: stories[30:]}
    sitemap = [(path, days_ago(1)) for path in stories[:2]]
    asked = crawl.run(lambda path: links.get(path, []), stories.__contains__, sitemap, pages=48)
    assert set(stories) <= set(asked)


def test_a_shape_that_was_misjudged_recovers(crawl):
    stories = [f"/{name}" for name in NAMES[:30]]
    others = ["/impressum", *(f"/thema/{name}" for name in NAMES[:45])]
    sitemap = [(path, days_ago(1 + age)) for age, path in enumerate(others + stories)]
    assert set(stories) <= set(crawl.run(lambda path: [], stories.__contains__, sitemap, pages=38))


def test_a_host_has_only_so_many_shapes(crawl, monkeypatch):
    monkeypatch.setattr(shapes, "MOST_SHAPES", 8)
    paths = [f"/{name}/{name}" for name in NAMES[:20]]
    assert set(paths) <= set(crawl.run(lambda path: paths, lambda path: False))
    assert crawl.backend.store.shapes.count(crawl.backend.store.pages.at(SITE + "/").host) <= 8


def test_no_more_pages_of_an_untried_shape_are_out_than_it_takes_to_judge_it(crawl):
    crawl.run(lambda path: [f"/thema/{name}" for name in NAMES[:9]], lambda path: False, pages=1)
    backend, out = crawl.backend, []
    for _ in range(5):
        for request in backend.get_next_requests(1):
            answer = Response(request.url, backend.now(), 200, [], b"", [])
            backend.transact(
                lambda now, request=request, answer=answer: backend.leasing.end_turn(request.meta[LEASE], answer)
            )
            out.append(request.url)
    assert sum("/thema/" in url for url in out) == 1


@pytest.mark.parametrize("address", ["/wiki/{}", "/index.php?title={}"])
def test_a_wiki_s_tools_cost_few_requests_and_no_article(crawl, address):
    stories = [address.format(name) for name in NAMES[:30]]
    index, rest = address.format("Spezial:Alle_Seiten"), "/index.php?title=Spezial:Alle_Seiten&from=Fir"
    titled = list(zip(stories, NAMES, strict=False))
    lists = {
        "/": [*titled[:20], address.format("Spezial:Spezialseiten")],
        index: [*titled[:20], rest],
        rest: titled[20:],
    }
    lists[address.format("Spezial:Spezialseiten")] = [index]

    def site(path):
        name = NAMES[len(crawl.asked)]
        verbs = ("action=edit", "action=history", f"oldid={len(crawl.asked)}", "diff=2&oldid=1", "printable=yes")
        tools = [f"/index.php?title={name}&{verb}" for verb in verbs] + [f"/wiki/Spezial:Linkliste/{name}"]
        return [*tools, f"/index.php?title=Spezial:Logbuch&page={name}", *lists.get(path, [])]

    asked = crawl.run(site, stories.__contains__, pages=100)
    assert set(stories) <= set(asked)
    assert len(asked) <= len(stories) + len(lists) + 6
    assert not [path for path in asked if "edit" in path or "diff" in path]
    assert not crawl.backend.store.tallies.of_run()[Outcome.TRAP]


def test_articles_at_addresses_that_look_like_a_tool_s_are_all_fetched(crawl):
    stories = [f"/read?action=print&n={name}" for name in NAMES[:12]]
    assert set(stories) <= set(crawl.run(lambda path: stories, stories[::2].__contains__))


def test_a_sitemap_may_ask_for_what_a_link_may_not(crawl):
    listed, linked = "/a?do=edit", "/b?do=edit"
    asked = crawl.run(lambda path: [listed, linked], lambda path: False, [(listed, None)])
    assert asked == ["/", listed]
    assert crawl.outcome(linked) is Outcome.TOOL


def with_maze(crawl, links):
    """Every other page under /w/ is barren, and leads to two more."""
    return lambda path: links.get(path) or [f"/w/room{len(crawl.asked)}{door}" for door in "ab"]


def test_a_barren_family_does_not_close_on_a_shape_that_holds_articles(crawl):
    stories = [f"/w/{name}" for name in NAMES[:20]]
    links = {
        "/": ["/w/hall", *stories[:2]],
        "/w/hall": ["/w/room0", "/w/stairs"],
        "/w/stairs": ["/w/room1", "/w/attic"],
    }
    links |= {"/w/attic": [f"/w/room{number}c" for number in range(20)] + stories[2:]} | dict.fromkeys(stories, ("/",))
    asked = crawl.run(with_maze(crawl, links), stories.__contains__, pages=100)
    assert set(stories) <= set(asked)
    assert len(asked) < 60


def test_what_a_fruitful_list_links_to_by_its_title_is_fetched_though_a_trap_found_it_first(crawl):
    story, other = "/news/a-story-of-the-pier", "/w/A2"
    links = {"/": ["/w/hall", "/list?a=1"], "/w/hall": ["/w/room0"], "/list?a=1": [("/w/A1", "A1"), other, story]}
    links |= {"/w/room0": [*(f"/w/room{number}c" for number in range(30)), "/w/A1", other], story: ["/"]}
    asked = crawl.run(with_maze(crawl, links), story.__eq__, pages=100)
    assert "/w/A1" in asked
    assert crawl.outcome(other) is Outcome.TRAP

"""Rounds of an imitated WordPress API, with no crawl around them."""

from datetime import datetime
from types import SimpleNamespace

import frontera
import pytest
from scrapy.settings import Settings

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Route
from article_crawl.core.responses import Response
from article_crawl.core.scope import Scope
from article_crawl.download.gate import NotYet
from article_crawl.extraction.site_apis import software
from article_crawl.extraction.site_apis.steps import Endpoint, Refusal, Reply, Step, Task
from article_crawl.frontier.admission import Source
from article_crawl.frontier.api_ledger import endpoint_of
from article_crawl.frontier.backend import CrawlBackend
from article_crawl.frontier.messages import SCOPE, Find
from article_crawl.store.apis import ApiState
from tests.support.blog import Blog, Post, as_json
from tests.support.sites import page, text

SITE = "http://blog.example"


class Reading:
    def __init__(self, folder):
        self.backend = CrawlBackend(Config.from_settings(Settings({"CRAWL_DIR": str(folder)})))
        self.store = self.backend.store
        self.backend.frontier_start()

    def begin(self, blog, **scope):
        self.blog = blog
        self.backend.add_seeds([frontera.Request(SITE, meta={SCOPE: Scope(**scope)})])
        seed = self.store.pages.at(f"{SITE}/")
        self.backend.transact(lambda _: self.backend.apis.note(seed.id, 1, Endpoint("wordpress", f"{SITE}/wp-json/")))
        return self.round()

    def round(self):
        """Returns the number of requests."""
        self.requests = 0
        self.backend.transact(self.backend.apis.begin_rounds)
        while self.api.is_due:
            self.backend.transact(self._step)
            assert self.requests < 100
        return self.requests

    @property
    def api(self):
        return self.store.apis.get(1)

    def listed(self):
        return {int(name) for (name,) in self.store.database.rows("SELECT name FROM api_posts")}

    def _step(self, now):
        ledger, api = self.backend.apis, self.api
        step, reply = Step(*api.steps[0]), Reply()
        if step.task != Task.SWEEP:
            self.requests += 1
            url = software.url_of(endpoint_of(api), step)
            sent = self.blog(SimpleNamespace(path=url.removeprefix(SITE), headers={"Host": "blog.example"}))
            headers = [(name.encode(), value.encode()) for name, value in sent.headers.items()]
            reply = software.read_reply(endpoint_of(api), step, Response(url, now, sent.status, headers, sent.body))
        if isinstance(reply, Refusal):
            ledger.fail(api, reply, now)
        else:
            ledger.advance(api, reply, ledger.wanted(api, reply), now)


@pytest.fixture
def reading(tmp_path):
    reading = Reading(tmp_path)
    yield reading
    reading.backend.frontier_stop()


def test_a_deletion_and_a_scheduled_post_are_found_by_halving(reading):
    blog = Blog(2500)
    assert reading.begin(blog) == 28  # the types, the closed type, and 26 replies that overlap by one post
    assert reading.round() == 1
    del blog.posts[700]
    assert reading.round() <= 13
    assert reading.listed() == blog.posts.keys()
    blog.posts[3000] = Post(3000, datetime(2026, 12, 1), modified=datetime(2019, 1, 1))
    assert reading.round() <= 13
    assert reading.listed() == blog.posts.keys()
    assert reading.round() == 1


def test_posts_of_one_second_hidden_ones_and_a_deletion_in_the_midst_of_the_listing(reading):
    blog = Blog(450)
    for number in range(50, 300):
        blog.posts[number].date = datetime(2020, 3, 1)
    blog.posts[400].is_hidden = True
    blog.fault = lambda path: "before" in path and blog.posts.pop(449, None) and None
    reading.begin(blog)
    assert reading.listed() == set(range(450)) - {400}
    reading.round()
    assert reading.round() == 1
    assert (reading.api.shortfall, reading.api.is_trusted) == (1, False)


@pytest.mark.parametrize(("cap", "has_totals"), [(10, True), (10, False), (100, False)])
def test_a_cap_on_replies_and_a_dropped_count_hide_no_post_and_no_deletion(reading, cap, has_totals):
    blog = Blog(6 * cap + 4)
    blog.cap, blog.has_totals = cap, has_totals
    reading.begin(blog)
    assert reading.listed() == blog.posts.keys()
    assert reading.api.is_trusted
    del blog.posts[9]
    reading.round()
    assert reading.listed() == blog.posts.keys()
    assert reading.round() == (1 if has_totals else 2)


def test_a_headline_is_fetched_unless_it_is_dated_outside_the_window(reading):
    reading.begin(Blog(100), since="2020-02", until="2020-02")
    backend, pages, site = reading.backend, reading.store.pages, reading.store.sites.get(1)
    names = ("pier", "ferry", "market")
    finds = [Find(f"{SITE}/the-{name}-is-shut/", f"Council shuts the {name} until next summer") for name in names]
    others = [Find(f"{SITE}/an-older-story-{number}/") for number in range(2)]
    source = Source(pages.at(f"{SITE}/"), Route.LINK, 1)

    def check(now):
        backend.admission.add_pages([*others, *finds], source, now)
        for find, day in zip(finds, ("2020-02-10", "2020-03-10"), strict=False):
            pages.update(pages.at(find.url).id, listed_at=day)
        posts = reading.store.database.rows("SELECT page FROM api_posts")
        for (post,) in posts:
            pages.update(post, routes=Route.API | Route.SITEMAP)
        return [backend.leasing.api_trust.check(pages.at(each.url), site, (), now) for each in [*others, *finds]]

    *_, within, outside, undated = backend.transact(check)
    assert (type(within), outside.outcome, undated) == (NotYet, Outcome.OUT_OF_WINDOW, None)


def test_a_window_without_posts_is_not_believed(reading):
    reading.begin(Blog(5), since="2019", until="2019")
    assert (reading.api.state, reading.api.is_trusted) == (ApiState.LISTED, False)


def test_many_edits_take_more_than_one_reply(reading):
    reading.begin(blog := Blog(250))
    for number in range(120):
        blog.edit(number)
    assert reading.round() == 2
    assert all("2026" in reading.store.apis.post(1, str(number)).stamp for number in range(120))


def test_a_window_has_both_its_ends(reading):
    blog = Blog(100)
    blog.posts[31].date, blog.posts[59].date = datetime(2020, 2, 1), datetime(2020, 2, 29, 23, 59, 59)
    blog.posts[30].date, blog.posts[60].date = datetime(2020, 1, 31, 23, 59, 59), datetime(2020, 3, 1)
    reading.begin(blog, since="2020-02", until="2020-02")
    assert reading.listed() == set(range(31, 60))


def test_a_page_limit_ends_the_listing(reading):
    assert reading.begin(Blog(1000), max_pages=20) == 2
    assert not reading.api.is_trusted


def test_smaller_replies_are_asked_for_when_full_ones_fail(reading):
    blog = Blog(50)
    blog.fault = lambda path: "per_page=100" in path and text("Allowed memory size exhausted", 500)
    reading.begin(blog)
    assert reading.listed() == blog.posts.keys()


@pytest.mark.parametrize(
    "reply",
    [text("", 403), as_json({"code": "rest_no_route"}, 404), page(), as_json([1]), as_json({"post": None}), text("")],
)
def test_an_api_that_is_off_costs_one_request(reading, reply):
    blog = Blog(5)
    blog.fault = lambda path: reply
    assert reading.begin(blog) == 1
    assert reading.api.state == ApiState.OFF


@pytest.mark.parametrize(("count", "size"), [(300, 100), (24, 10)])
def test_a_cache_that_ignores_the_query_is_not_asked_for_ever(reading, count, size):
    blog = Blog(count)
    first = blog(SimpleNamespace(path=f"/wp-json/wp/v2/posts?per_page={size}", headers={"Host": "blog.example"}))
    blog.fault = lambda path: "/posts" in path and first
    assert reading.begin(blog) == 3
    assert not reading.api.is_trusted


def test_an_outage_is_forgiven_twice_and_an_empty_list_removes_nothing(reading):
    reading.begin(blog := Blog(50))
    blog.fault = lambda path: text("", 503)
    trust = [reading.round() and reading.api.is_trusted for _ in range(3)]
    assert trust == [True, True, False]
    blog.fault = lambda path: as_json([], **{"X-WP-Total": "0"}) if "/posts" in path else None
    for _ in range(2):
        reading.round()
        assert len(reading.listed()) == 50

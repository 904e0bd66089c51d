"""`since` and `until`, through the real command line."""

import json
from datetime import UTC, datetime, timedelta, timezone

import pytest

from article_crawl.core.window import Window
from tests.crawls.test_kills import kill
from tests.support.archives import Archive, days_of
from tests.support.dated_sites import START, DatedSite, slug
from tests.support.growing import GrowingSite, path_of
from tests.support.sites import article, paths, routes, text
from tests.support.user import site_command, wait_until

SPRING = {"since": "2022-03", "until": "2022-05"}  # the articles 71 to 85
IN_SPRING = datetime(2022, 4, 9, tzinfo=UTC)
EDGES = {  # in the window by their own clocks, and not by UTC
    70: datetime(2022, 3, 1, 0, 30, tzinfo=timezone(timedelta(hours=13))),
    86: datetime(2022, 5, 31, 23, 30, tzinfo=timezone(timedelta(hours=-11))),
}


def shown(number, day):
    return f"<span>{day.astimezone(UTC):%d %B %Y}</span>"


def dated(number, day):
    return f"/{day.astimezone(UTC):%Y/%m/%d}/{slug(number)}"


def numbered(number, day):
    return f"/story/{5000 + 3 * number}"


def with_events(events):
    """Their slugs have other days than those of their publication."""
    return lambda number, day: f"/news/{events.get(number, f'{day:%Y-%m-%d}')}-{slug(number)}"


def paged(number):
    return f"/strona/{number}"


def sites():
    """Each with the most requests that it may take. All of it would take one for each article, and more."""
    edited = {75: START + timedelta(1100)}
    topics = [range(76, 82) if at == 6 else range(at, 70, 8) for at in range(8)]
    return {
        "dated addresses": (DatedSite(path=dated, sitemap="whole", dates=EDGES), 30),
        "monthly sitemaps": (DatedSite(sitemap="monthly"), 50),
        "ids": (DatedSite(path=numbered, sitemap="whole"), 55),
        "lastmod": (DatedSite(sitemap="whole", lastmod=lambda number, day: edited.get(number, day)), 55),
        "pages alone": (DatedSite(pager=paged, pinned=(80,), is_chained=True), 80),
        "offsets": (DatedSite(pager=lambda number: f"/?od={10 * number - 10}", beside=shown, dates=EDGES), 45),
        "a cursor": (DatedSite(pager=lambda number: f"/?cursor={slug(number)}", beside=shown), 45),
        "a calendar": (DatedSite(has_calendar=True, beside=shown), 65),
        "backdated": (DatedSite(path=numbered, sitemap="whole", pager=paged, beside=shown, dates={170: IN_SPRING}), 60),
        "an update beside the link": (
            DatedSite(sitemap="whole", pager=paged, beside=lambda number, day: shown(number, edited.get(number, day))),
            80,
        ),
        "a false lastmod": (DatedSite(sitemap="whole", lastmod=lambda number, day: START), 60),
        "ids like dates": (DatedSite(path=lambda n, day: f"/a/{2010 + n // 20}01{n % 20 + 1:02}", sitemap="whole"), 60),
        "events in slugs": (
            DatedSite(count=120, path=with_events({74: "2021-06-01", 75: "2022-11-01"}), pager=paged),
            70,
        ),
        "far events": (
            DatedSite(count=90, path=with_events({74: "1953-01-31", 80: "2099-05-01"}), sitemap="whole"),
            100,
        ),
        "two sections in a list": (
            DatedSite(count=120, pager=paged, beside=shown, second_section=range(0, 120, 4)),
            50,
        ),
        "a topic of its own": (
            DatedSite(count=120, pager=paged, beside=shown, unlisted=range(76, 82), topics=topics),
            60,
        ),
        "an undated list": (DatedSite(count=120, sitemap="whole", pager=paged), 70),
        "a chain of articles": (DatedSite(count=100, path=dated, is_chained=True), 45),
    }


def exported(user, name, server):
    urls = (record["url"] for record in user.read_lines(name))
    return sorted(url.removeprefix(server.url) for url in urls if url.startswith(f"{server.url}/"))


def test_every_kind_of_site_gives_its_whole_window_for_few_requests(user, serve):
    servers = {name: (serve(site), site, most) for name, (site, most) in sites().items()}
    (user.folder / "sites.txt").write_text("\n".join(server.url for server, _, _ in servers.values()))

    user.crawl(None, "-O", "spring.jsonl", scope="sites.txt", **SPRING)

    for name, (server, site, most) in servers.items():
        assert exported(user, "spring.jsonl", server) == sorted(site.paths(Window(**SPRING))), name
        assert len(server.log) <= most, (name, paths(server))
    user.assert_every_url_is_accounted_for()
    reports = {report["site"]: report for report in json.loads(user.run("coverage", "--json"))["sites"]}

    def site_of(name):
        return servers[name][0].url.removeprefix("http://")

    report = reports[site_of("backdated")]
    assert (report["verdict"], report["window"]["articles"], report["sudden_start"]) == ("complete", 16, None)
    assert list(report["months"]) == ["2022-03", "2022-04", "2022-05"]
    assert reports[site_of("dated addresses")]["verdict"] == "complete"
    for name in ("ids", "lastmod", "an undated list", "offsets"):  # their skips rest on guesses
        report = reports[site_of(name)]
        (doubt,) = (each for each in report["reasons"] if each["cause"] == "out_of_window")
        assert report["verdict"] == "unknown" and user.outcome(doubt["example"]) == "out_of_window", name


@pytest.mark.databases
def test_a_killed_crawl_resumes_and_a_wider_window_gets_the_rest_once(user, serve):
    site = DatedSite(count=95, sitemap="monthly", pager=paged, beside=shown)
    server = serve(site)
    process = user.start(*site_command(server.url, **SPRING))
    wait_until(lambda: len(server.log) > 15)
    assert kill(process)
    user.crawl(server.url, **SPRING)
    spring, stored = site.paths(Window(**SPRING)), {url.removeprefix(server.url) for url in user.article_urls()}
    assert spring < stored and len(stored) < 35
    assert user.outcome(server.url + min(site.paths(Window("2022-07")) - stored)) in ("out_of_window", None)

    before = len(server.log)
    user.recrawl("-a", "all=1")
    assert set(paths(server)[before:]) & site.paths(Window()) == spring

    before = len(server.log)
    user.crawl(server.url, "-O", "rest.jsonl")
    assert exported(user, "rest.jsonl", server) == sorted(site.paths(Window()) - spring)
    assert not stored & set(paths(server)[before:])
    user.assert_every_url_is_accounted_for()


class TrueArchive(Archive):
    """Its articles have the days that their results show."""

    def __call__(self, request):
        if request.path in (places := self.paths()):
            day = self.days[place := places.index(request.path)]
            return article(place, published=datetime(day.year, day.month, day.day, 12, tzinfo=UTC))
        return super().__call__(request)


@pytest.mark.databases
def test_a_search_is_narrowed_by_its_parameters_or_its_form_or_else_left_past_the_window(user, serve):
    form = '<form><input type="date" name="from"><input type="date" name="to"></form>'
    typed, with_form, plain = (
        serve(TrueArchive(days_of(90, 1), "next", batch=5, head=head)) for head in ("", form, "")
    )
    urls = [
        f"{typed.url}/search?q=a&from=2001-01-01&to=2024-12-31",
        f"{with_form.url}/search?q=a",
        f"{plain.url}/search?q=a",
    ]
    (user.folder / "searches.txt").write_text("\n".join(urls))
    words = ["crawl", "search_archive", "-a", "file=searches.txt", "-O", "found.jsonl", "-a", "since=2024-02-10"]

    output = user.run(*words, "-a", "until=2024-02-15")

    assert "3 of 3 complete" in output and "the list has passed the window" in output
    for server in (typed, with_form, plain):
        assert exported(user, "found.jsonl", server) == [f"/story/report-{place}.html" for place in range(24, 30)]
        assert sum("/story/" in path for path in paths(server)) <= 14
    assert "/search?q=a&from=2024-02-08&to=2024-02-17" in set(paths(typed)) & set(paths(with_form))
    assert sum(path.startswith("/search") for path in paths(plain)) == 9

    user.run(*words, "-a", "until=2024-02-25")
    for server in (typed, with_form, plain):
        assert exported(user, "found.jsonl", server) == [f"/story/report-{place}.html" for place in range(14, 24)]


def test_a_search_that_robots_txt_forbids_says_so_once(user, serve):
    server = serve(routes({"/robots.txt": text("User-agent: *\nDisallow: /search")}))
    output = user.run("crawl", "search_archive", "-a", f"url={server.url}/search?q=a", code=1)
    assert output.count("robots.txt") == 1


def test_a_growing_list_is_left_past_the_window_and_taken_up_for_a_wider_one(user, serve):
    site = GrowingSite(count=60)
    days = {path_of(number): IN_SPRING - timedelta(6 * number) for number in range(60)}
    server = serve(
        lambda ask: article(site.paths().index(ask.path), published=days[ask.path]) if ask.path in days else site(ask)
    )
    settings = {"SEARCH_PATIENCE": 0.5, "DOWNLOAD_DELAY": 0.02}

    user.crawl(server.url, "-O", "new.jsonl", since="2022-03", settings=settings)
    assert exported(user, "new.jsonl", server) == [path_of(number) for number in range(7)]
    assert user.outcome(server.url + path_of(59)) is None

    user.crawl(server.url, "-O", "old.jsonl", settings={"SEARCH_PATIENCE": 0.5})
    assert exported(user, "old.jsonl", server) == sorted(path_of(number) for number in range(7, 60))

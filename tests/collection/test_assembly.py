import asyncio

import orjson
import pytest

from article_crawl.collection.assembly import MOST_PAGES, Part, assemble
from article_crawl.core.responses import Response
from article_crawl.demo import Reply
from article_crawl.extraction.reading import Download, read_html
from article_crawl.store.warc import Capture
from tests.support.sites import HTML, page
from tests.support.split import numbers, onward, paragraphs, shown, split, title

SITE = "https://news.example"
TEXTS = paragraphs(1)
PROSE = "".join(f"<p>{text}</p>" for text in TEXTS)


def assembled(table, first=None):
    """The result, and the paths that were asked for."""
    asked, first = [], first or next(iter(table))

    def read(path):
        return read_html(Download(table[path].body, SITE + path, HTML["Content-Type"], None))

    async def get(url, claim):
        asked.append(path := url.removeprefix(SITE))
        return Part(Capture(Response(url, 0, 200)), read(path)) if path in table else None

    return asyncio.run(assemble(SITE + first, read(first), get)), asked


def html(text):
    return Reply(200, HTML, text.encode())


ADDRESSES = [
    ["/pier/", "/pier/2/", "/pier/3/"],
    ["/?p=7", "/?p=7&page=2", "/?p=7&page=3"],
    ["/a/pier.html", "/a/pier-2.html", "/a/pier-3.html"],
    ["/2024/0302/991.shtml", "/2024/0302/991_2.shtml", "/2024/0302/991_3.shtml"],
    ["/politik/pier", "/politik/pier/seite-2", "/politik/pier/seite-3"],
    ["/node/12", "/node/12?page=1", "/node/12?page=2"],
    ["/art/0,1518,77,00.html", "/art/0,1518,77-2,00.html", "/art/0,1518,77-3,00.html"],
    ["/pier/1", "/pier/2", "/pier/3"],
    ["/read/k3x", "/read/zq", "/read/a-b"],
]
PAGERS = [numbers, onward("Next page »"), onward("次のページへ"), onward("Áfram", "next"), onward("›")]


@pytest.mark.parametrize("pager", PAGERS, ids=["numbers", "words", "japanese", "rel", "arrow"])
@pytest.mark.parametrize("paths", ADDRESSES, ids=lambda paths: paths[1])
def test_pages_are_joined_in_order_and_each_is_asked_for_once(paths, pager):
    assembly, asked = assembled(split(1, paths, pager))
    document = assembly.reading.document
    assert (document.text.split("\n"), document.title, document.is_partial) == (TEXTS, title(1), False)
    assert asked == paths[1:]
    assert assembly.urls == [SITE + path for path in paths[1:]]
    assert orjson.loads(document.details)["word_count"] == len(document.text.split())


@pytest.mark.parametrize(
    "each",
    [
        lambda n: {"heading": f"{title(1)} – Page {n + 1} of 3"} if n else {},
        lambda n: {"heading": f"{title(1)}（{n + 1}/3）"},
        lambda n: {"heading": ["The pier", "Who pays for the repairs", "What the winter will bring"][n]},
        lambda n: {"head": "<link rel=canonical href=/pier/all>"},
        lambda n: {"head": f"<link rel=canonical href=/pier/{n + 1}>"},
    ],
    ids=["page in title", "count in title", "chapters", "view of all", "numbered canonical"],
)
def test_headings_and_canonical_links_do_not_matter(each):
    document = assembled(split(1, ["/pier", "/pier/2", "/pier/3"], each=each))[0].reading.document
    assert document.text.split("\n") == TEXTS
    assert document.canonical_url in (None, f"{SITE}/pier")


@pytest.mark.parametrize(
    ("paths", "pager"),
    [
        (["/pier.html", "/pier-2.html", "/pier-3.html"], onward("Lesen Sie weiter, wer am Ende die Rechnung zahlt")),
        (["/pier/", "/pier/?PAGEN_1=2", "/pier/?PAGEN_1=3"], onward("След.")),
        (["/pier", "/pier?start=1", "/pier?start=2"], onward("The money")),
        (["/pier", "/pier?page=1", "/pier?page=2"], onward("Következő oldal")),
        (["/pier", "/pier/2", "/pier/3"], lambda paths, n: f"<select>{'<option value={}>Go' * 3}".format(*paths)),
    ],
)
def test_the_own_address_with_a_number_is_tried_whatever_its_link_says(paths, pager):
    text = assembled(split(1, paths, pager))[0].reading.document.text
    assert [line for line in text.split("\n") if line in TEXTS] == TEXTS


def test_a_page_with_only_a_picture_and_a_short_last_one_under_the_lead():
    paths, lead, end = ["/pier", "/pier/2", "/pier/3"], paragraphs(2)[0], "The board will vote on Monday, it says."
    parts = [[lead, *TEXTS], [], [lead, end]]
    table = {path: shown(1, parts[n], numbers(paths, n) if parts[n] else "") for n, path in enumerate(paths)}
    table["/pier/2"] = html(table["/pier/2"].body.decode() + f"<nav>{numbers(paths, 1)}</nav>")
    assert assembled(table)[0].reading.document.text.split("\n") == [lead, *TEXTS, end]


def test_what_every_page_repeats_stands_once():
    lead, note = paragraphs(2)[:2]
    table = split(
        1,
        ["/pier", "/pier/2", "/pier/3"],
        lambda paths, n: f"<p>{note}</p><p>Page {n + 1} of 3</p>{numbers(paths, n)}",
        each=lambda n: {"before": f"<p>{lead}</p>"},
    )
    assert assembled(table)[0].reading.document.text.split("\n") == [lead, *TEXTS, note]


def test_a_pager_that_shows_only_some_numbers_and_then_the_next_story():
    def pager(paths, n):
        story = "<a rel=next href=/other>Next</a>" * (n == 5)
        return "".join(f"<a href={paths[k]}>{k + 1}</a> " for k in (n - 1, n + 1) if 0 <= k < 6) + story

    paths = ["/pier", *(f"/pier?page={n}" for n in range(2, 7))]
    assembly, asked = assembled(split(1, paths, pager))
    assert (assembly.reading.document.text.split("\n"), asked) == (TEXTS, paths[1:])


@pytest.mark.parametrize(
    ("link", "path", "other", "is_asked"),
    [
        (f"<a rel=next href=/story/2>{title(2)}</a>", "/story/2", {}, False),
        ("<a rel=next href=/story/2>Next »</a>", "/story/2", {"day": "2024-03-02"}, True),
        (numbers(["/story/1", "/story/2"], 0), "/story/2", {"day": "2024-03-02"}, True),
        ("<a rel=next href=/story/2>Next</a>", "/story/2", {"heading": title(1)}, True),
        (f"<a href=/story/1-2>{title(1)}</a>", "/story/1-2", {"heading": title(1), "day": "2024-03-02"}, False),
        ("<p>Comments <a href=/story/2>2</a></p>", "/story/2", {}, False),
        ("<table><td>1<td><a href=/2024/03/02/>2</a><td>3</table>", "/2024/03/02/", {}, False),
        (f"<table><tr><td>1<td><a href=/?d=2>2</a>{'<tr><td>9' * 4}</table>", "/?d=2", {}, False),
        ("<a rel=next href=/story/tram-plan-approved>Next</a>", "/story/tram-plan-approved", {}, False),
        (f"<div id=comments>{numbers(['', '?page=2'], 0)}</div>", "/story/1?page=2", {}, False),
        (numbers(["", "/story/1/comment-page-2/"], 0), "/story/1/comment-page-2/", {}, False),
    ],
)
def test_another_story_is_no_next_page(link, path, other, is_asked):
    assembly, asked = assembled({"/story/1": shown(1, TEXTS, link), path: shown(2, paragraphs(2), **other)})
    assert (assembly.urls, assembly.reading.document.is_partial, asked) == ([], False, [path] * is_asked)


def test_a_page_that_repeats_the_story_adds_nothing():
    table = {path: shown(1, TEXTS, numbers(["/pier", "/pier/2"], n)) for n, path in enumerate(["/pier", "/pier/2"])}
    assembly, _ = assembled(table)
    assert (assembly.urls, assembly.reading.document.is_partial) == ([], False)


def test_a_missing_page_makes_the_text_partial():
    table = split(1, ["/pier", "/pier/2", "/pier/3"])
    del table["/pier/3"]
    reading = assembled(table)[0].reading
    assert (reading.document.text.split("\n"), reading.document.is_partial, reading.lacks_part) == (
        TEXTS[:4],
        True,
        True,
    )


def test_the_pages_after_a_missing_one_are_no_articles_of_their_own():
    table = split(1, ["/pier", "/pier/2", "/pier/3"])
    del table["/pier/2"]
    assembly, _ = assembled(table)
    assert (assembly.reading.document.text.split("\n"), assembly.urls) == (TEXTS[:2] + TEXTS[4:], [f"{SITE}/pier/3"])


def test_a_first_page_of_one_line():
    line, paths = "Here is what to know about the pier.", ["/pier", "/pier/2"]
    table = {"/pier": shown(1, [line], numbers(paths, 0)), "/pier/2": shown(1, TEXTS, numbers(paths, 1))}
    document = assembled(table)[0].reading.document
    assert (document.is_article, document.text.split("\n")) == (True, [line, *TEXTS])


def test_a_later_page_names_the_first_and_gathers_nothing():
    assembly, asked = assembled(split(1, ["/pier", "/pier/2", "/pier/3"]), "/pier/2")
    assert (assembly.reading.pager.first, asked) == (f"{SITE}/pier", [])


def test_an_endless_story_is_cut_off():
    paths = ["/pier", *(f"/pier/{n}" for n in range(2, MOST_PAGES + 9))]
    texts = [f"{TEXTS[0]} {TEXTS[1]} This is number {n}." for n in range(len(paths))]
    assembly, asked = assembled(split(1, paths, onward("Next"), texts))
    assert (len(asked), assembly.reading.document.is_partial) == (MOST_PAGES - 1, True)


@pytest.mark.parametrize(
    "outer",
    [
        shown(1, [], "<iframe src=/body></iframe>"),
        shown(1, [], "<div class=ad><iframe src=/offer></iframe></div><iframe height=900 data-src=/body></iframe>"),
        shown(1, [], "<iframe src=/offer width=300 height=250></iframe><iframe src=/body></iframe>"),
        shown(1, [], "<iframe src=/offer style='width: 640px; height: 360px'></iframe><iframe src=/body></iframe>"),
        shown(1, [], "<iframe src=/body width=100% height=0></iframe>"),
        shown(1, [], "<object type=text/html data=/body></object>"),
    ],
    ids=["plain", "named advert", "banner", "styled banner", "growing", "object"],
)
def test_a_body_in_a_frame(outer):
    offer = html("".join(f"<p>{text}</p>" for text in paragraphs(2)))
    assembly, asked = assembled({"/pier": outer, "/body": html(PROSE), "/offer": offer})
    document = assembly.reading.document
    assert (document.is_article, document.title, document.published) == (True, title(1), "2024-03-02")
    assert (document.text.split("\n"), asked) == (TEXTS, ["/body"])


def test_a_lead_stands_before_the_body_in_a_tall_frame():
    lead = paragraphs(2)[:2]
    table = {"/pier": shown(1, lead, "<iframe src=/body width=100% height=900></iframe>"), "/body": html(PROSE)}
    assert assembled(table)[0].reading.document.text.split("\n") == [*lead, *TEXTS]


def test_a_frameset_has_the_story_of_its_main_frame_unless_it_is_the_front_page():
    frameset = html("<title>Courier</title><frameset><frame src=/left><frame src=/right></frameset>")
    table = {"/pier": frameset, "/": frameset, "/left": page("/a", "/b"), "/right": shown(1, TEXTS)}
    document = assembled(table)[0].reading.document
    assert (document.title, document.text.split("\n")) == (title(1), TEXTS)
    assert assembled(table, "/")[0].urls == []


@pytest.mark.parametrize(
    ("texts", "frame"),
    [
        (TEXTS, html(PROSE * 2)),
        (TEXTS[:1], shown(2, paragraphs(2))),
        ([], html("<p>Buy now</p>")),
    ],
    ids=["beside a story", "another story", "a few words"],
)
def test_other_frames_are_no_body(texts, frame):
    assert assembled({"/pier": shown(1, texts, "<iframe src=/inner></iframe>"), "/inner": frame})[0].urls == []

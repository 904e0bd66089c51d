"""Which of a page's dates is the article's. The pages are invented and model-labelled."""

import json
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.extraction import extract_article, extract_dates
from article_crawl.extraction.dates import find_candidates, find_dates
from article_crawl.extraction.dates.scan import Scan
from article_crawl.extraction.parsed_page import ParsedPage

SITE = "https://news.example.com"
URL = f"{SITE}/local/pier"
NOW = datetime(2025, 3, 10, 12, tzinfo=UTC)
LISTED = datetime(2024, 6, 14, 8, tzinfo=UTC)
TITLE = "Ferry pier to be repaired"
PROSE = "<p>" + "The harbour board agreed to repair the old ferry pier after a long debate. " * 3 + "</p>"


def page(under="", *, language="en", head="", before="", above="", end="", after=""):
    return (
        f'<html lang="{language}"><head><title>{TITLE}</title>{head}</head><body>{before}'
        f"<article>{above}<h1>{TITLE}</h1>{under}{PROSE * 3}{end}</article>{after}</body></html>"
    )


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def script(data, kind="ld+json"):
    return f'<script type="application/{kind}">{json.dumps(data)}</script>'


def story(headline, day):
    return {"@type": "NewsArticle", "headline": headline, "datePublished": day}


def teasers(box, dateline):
    items = (f'<li><a href="/local/{n}">Another story of the town {n}</a> {dateline.format(n)}</li>' for n in (1, 2, 3))
    return f"<{box}><ul>{''.join(items)}</ul></{box.split()[0]}>"


def dates(html, url=URL):
    """Both entry points must give the same answer."""
    found = find_dates(ParsedPage(html, url), NOW, None)
    assert extract_dates(html, url, NOW) == found
    return found


def iso(found):
    return found and found.value.isoformat()


STATE = {
    "more": [{"title": "Bus fares frozen", "publishedAt": "2025-01-02T10:00:00Z"}],
    "story": {"title": TITLE, "publishedAt": "2024-04-03T10:00:00Z"},
}
FOUND = {
    "one of several articles": (
        page(head=script([story("Bus fares frozen", "2025-01-02"), story(TITLE, "2024-04-03")])),
        ("2024-04-03", "json-ld"),
    ),
    "application state": (page(after=script(STATE, "json")), ("2024-04-03T10:00:00+00:00", "json")),
    "tracker variable": (
        page(head="<script>dataLayer.push({'publishDate': '2024-04-03'})</script>"),
        ("2024-04-03", "json"),
    ),
    "pdate": (page(head=meta("pdate", "20170113")), ("2017-01-13", "meta")),
    "commented-out tag": (
        page("<p>3 April 2024</p>", head=f"<!-- {meta('article:published_time', '2011-01-05')} -->"),
        ("2024-04-03", "text"),
    ),
    "future placeholder": (page("<p>3 April 2024</p>", head=meta("pubdate", "2099-01-01")), ("2024-04-03", "text")),
    "microdata": (page(end='<meta itemprop="datePublished" content="2024-04-03">'), ("2024-04-03", "microdata")),
    "title attribute": (
        page(end='<abbr class="published" title="2024-04-03T09:00:00+02:00">9:00</abbr>'),
        ("2024-04-03T09:00:00+02:00", "time"),
    ),
    "data attribute": (page('<span data-timestamp="1712138400"></span>'), ("2024-04-03T10:00:00+00:00", "time")),
    "above the headline": (page(above="<div>03.04.2024</div>", language="de"), ("2024-04-03", "text")),
    "label after the date": (
        page(end="<p>Dieser Beitrag wurde am 3. April 2024 veröffentlicht.</p>", language="de"),
        ("2024-04-03", "text"),
    ),
    "opens the story": (page(f"<p>Oslo, 3 April 2024 – {PROSE[3:]}"), ("2024-04-03", "text")),
    "beside teasers": (
        page("<p>3 de abril de 2024</p>", language="es", before=teasers("div", '<time datetime="2025-01-0{}"></time>')),
        ("2024-04-03", "text"),
    ),
    "relative": (page('<p class="meta">Publié il y a 2 jours</p>', language="fr"), ("2025-03-08", "text")),
    "update without a label": (
        page('<time datetime="2024-05-09">9 May</time>', head=script(story(TITLE, "2024-04-03"))),
        ("2024-04-03", "json-ld"),
    ),
}


@pytest.mark.parametrize("name", FOUND)
def test_finds_the_date(name):
    html, expected = FOUND[name]
    published = dates(html).published
    assert (iso(published), published and published.method) == expected


UNDATED = {
    "sidebar": page(after=teasers("aside", '<time datetime="2025-01-0{}">January</time>')),
    "teasers in the story's box": page(end=teasers("div", "<span>Publié le 0{}/01/2025</span>"), language="fr"),
    "one teaser": page(after='<div><h3><a href="/bus">Bus fares frozen for a year</a></h3><p>2 May 2024</p></div>'),
    "comment": page(after='<div id="kommentare"><p>Geschrieben am 03.04.2024</p><p>Endlich.</p></div>'),
    "masthead": page(before='<div id="top"><span>Lunes, 10 de marzo de 2025</span></div>', language="es"),
    "masthead of an old copy": page(before="<header><p>Montag, 3. Juni 2024</p></header>", language="de"),
    "copyright": page(after="<footer>© 1 January 2024 Example Post</footer>"),
    "past event": page("<p>The storm of 3 April 2024 tore off the deck.</p>"),
    "marked-up event": page('<p>The storm of <time datetime="2024-04-03">3 April</time> tore off the whole deck.</p>'),
    "caption": page("<figure><figcaption>The pier on 3 April 2024</figcaption></figure>"),
    "sidebar in the story": page(end="<aside><h3>Next meeting</h3><p>3 April 2024</p></aside>"),
    "source": page(end="<p>Harbour survey. Retrieved 3 April 2024</p>"),
    "epoch": page(head=meta("article:published_time", "1970-01-01T00:00:00Z")),
    "expiry": page(head=meta("article:expiration_time", "2024-04-03")),
    "other stories' state": page(after=script([*STATE["more"], {"publishedAt": "2025-01-05"}], "json")),
    "other stories' JSON-LD": page(head=script([story("Bus fares", "2025-01-02"), story("Library", "2025-01-05")])),
}


@pytest.mark.parametrize("name", UNDATED)
def test_other_dates_are_not_the_articles(name):
    assert dates(UNDATED[name]).published is None


def test_times_tags():
    found = dates(
        page(head=meta("pdate", "20170113") + meta("ptime", "20170113000004") + meta("utime", "20170114033838"))
    )
    assert (iso(found.published), iso(found.modified)) == ("2017-01-13T00:00:04", "2017-01-14T03:38:38")


@pytest.mark.parametrize(
    ("language", "under"),
    [
        ("de", "<p>Aktualisiert am 09.05.2024</p><p>Veröffentlicht am 03.04.2024</p>"),
        ("ja", "<p>公開 2024年4月3日 更新 2024年5月9日</p>"),
        ("ru", "<dl><dt>Обновлено</dt><dd>9 мая 2024</dd><dt>Опубликовано</dt><dd>3 апреля 2024</dd></dl>"),
        ("en", "<p>3 April 2024, updated 9 May 2024</p>"),
        ("en", "<p>3 April 2024 (updated 9 May 2024)</p>"),
    ],
)
def test_labels_keep_the_two_dates_apart(language, under):
    found = dates(page(under, language=language))
    assert (iso(found.published), iso(found.modified)) == ("2024-04-03", "2024-05-09")


def test_last_change_stands_in_with_low_confidence():
    found = dates(page(after="<footer>This page was last edited on 9 May 2024.</footer>"))
    assert iso(found.published) == iso(found.modified) == "2024-05-09"
    assert found.published.confidence < 0.5


@pytest.mark.parametrize(
    ("language", "utc", "under", "expected"),
    [
        ("en", "2024-03-01T02:15:00Z", "<p>February 29, 2024, 6:15 p.m.</p>", "2024-02-29T18:15:00-08:00"),
        ("it", "2024-02-29T23:15:00Z", "<p>1 marzo 2024</p>", "2024-03-01T00:15:00+01:00"),
        ("en", "2024-03-01T02:15:00Z", "", "2024-03-01T02:15:00+00:00"),
    ],
)
def test_the_day_is_the_publishers(language, utc, under, expected):
    assert iso(dates(page(under, language=language, head=meta("article:published_time", utc))).published) == expected


def test_host_gives_the_order_of_day_and_month_in_english():
    assert iso(dates(page("<p>03/04/2024</p>"), "https://news.example.co.uk/pier").published) == "2024-04-03"


def test_answer_carries_its_evidence_and_conflict_lowers_confidence():
    head = meta("article:published_time", "2024-06-14T08:00:00+02:00")
    alone = dates(page(head=head)).published
    assert (alone.method, alone.evidence) == ("meta", "article:published_time: 2024-06-14T08:00:00+02:00")
    assert dates(page("<p>2 May 2020</p>", head=head)).published.confidence < 0.9 <= alone.confidence < 1


@pytest.mark.parametrize("under", ["<p>14 June 2024</p>", "<p>Published 2 May 2020</p>"])
def test_listed_date_does_not_touch_the_pages_answer(under):
    assert find_dates(ParsedPage(page(under), URL), NOW, LISTED) == dates(page(under))


@pytest.mark.parametrize("under", ["", "<p>Updated 9 July 2024</p>"])
def test_listed_date_fills_in(under):
    published = find_dates(ParsedPage(page(under), URL), NOW, LISTED).published
    assert (published.value, published.method) == (LISTED, "listing")


@pytest.mark.parametrize("path", ["2024/06/14/pier", "2024/jun/14/pier", "2024-06/14/c_11.htm", "pier-20240614.html"])
def test_day_in_the_url(path):
    published = dates(page(), f"{SITE}/{path}").published
    assert (published.value, published.method) == (date(2024, 6, 14), "url")
    assert published.confidence <= 0.6


@pytest.mark.parametrize("path", ["2024/06/14/", "calendar/2024-06-14", "2024/06/14/page/2", "calendar?day=3"])
@pytest.mark.parametrize("heading", ["14 June 2024", "Events on 14 June 2024"])
def test_indexes_get_no_date_from_their_address_or_heading(path, heading):
    html = f"<title>{heading}</title><h1>{heading}</h1>{teasers('div', '')}"
    assert dates(html, f"{SITE}/{path}").published is None


@pytest.mark.parametrize("path", ["2024/06/14/sport/", "diary"])
def test_a_subheading_gives_no_confident_date(path):
    html = f"<title>Diary</title><h1>Diary</h1><h2>14 June 2024</h2>{teasers('div', '')}"
    published = dates(html, f"{SITE}/{path}").published
    assert published is None or published.confidence <= 0.6


@pytest.mark.parametrize("html", [page(head=meta("pubdate", "2024-04-03")), page("<p>Posted 3 April 2024</p>")])
def test_plain_cases_need_no_outline(html):
    document = ParsedPage(html, URL)
    assert iso(find_dates(document, NOW, None).published) == "2024-04-03"
    assert "outline" not in vars(document)
    assert find_candidates(Scan(html, URL), NOW, lambda _: pytest.fail("the scan asked for a tree"))


@pytest.mark.parametrize("hiding", ["<!-- {} -->", "<script>show('{}')</script>"])
def test_a_headline_that_is_not_shown_has_no_dateline(hiding):
    before = hiding.format(f"<h1>{TITLE}</h1><p>Posted 1 May 2023</p>")
    assert iso(dates(page("<p>Posted 3 April 2024</p>", before=before)).published) == "2024-04-03"


def test_a_long_page_keeps_the_date_at_its_foot():
    html = page(end=f"{PROSE * 40}<p>Posted on 3 April 2024</p>", after=f'<div id="comments">{PROSE * 500}</div>')
    assert iso(dates(html).published) == "2024-04-03"


PIECES = [
    *("<h1>", "</h1>", TITLE, f"<title>{TITLE}</title>", "<p>", "</p>", "<time datetime='", "'>", "<script>", "<!--"),
    *("</script>", "<meta name=pubdate content=", ">", "2024-04-03", "T23:30Z", "0001-01-01T00:00+10:00", "9999-12-31"),
    *(
        "updated ",
        "3 days ago",
        '{"title":',
        '"publishedAt":"',
        "\0",
        "\ud800",
        "<aside>",
        "<li>",
        "<a href=/x>",
        "<svg>",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_markup_gives_storable_answers(pieces):
    found = extract_dates("".join(pieces), URL, NOW)
    for answer in filter(None, (found.published, found.modified)):
        assert 0 <= answer.confidence <= 1
        assert b"\0" not in answer.evidence.encode()


@pytest.mark.parametrize(
    ("heading", "foot"),
    [
        ('<span class="date">03.05.2024</span> Neuer Steg', ""),
        ("Neuer Steg", "<div>Dieser Beitrag wurde am 3. Mai 2024 um 14:48 von Ines in Hafen und Stadt abgelegt.</div>"),
    ],
)
def test_a_date_kicker_and_a_closing_sentence_count(heading, foot):
    story = "<p>Der Hafenrat will den alten Steg nach langer Debatte reparieren lassen, sagte er am Abend. </p>" * 3
    html = f'<html lang="de"><title>Neuer Steg</title><article><h1>{heading}</h1>{story}{foot}</article>'
    assert extract_article(html, "https://example.com/steg").published.value.isoformat()[:10] == "2024-05-03"

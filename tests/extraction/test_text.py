"""The main text. The pages are model-written and model-labelled."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.extraction import extract_article

URL = "https://news.example.com/local/pier"
STORIES = {
    "en": [
        "The harbour board agreed on Tuesday to repair the old ferry pier, ending a debate that had run for years.",
        "Fishing crews said the work was overdue, and that two boats had been damaged at their moorings last winter.",
        "“We cannot wait,” one said.",
        "Shop owners asked that the shore road stay open while the timbers are replaced, which may take until autumn.",
    ],
    "de": [
        "Der Hafenrat hat am Dienstag beschlossen, den alten Fähranleger nach jahrelangem Streit zu erneuern.",
        "Die Fischer nannten die Arbeiten überfällig, denn im Winter waren zwei Boote am Steg beschädigt worden.",
        "Die Händler verlangen, dass die Uferstraße während der Bauzeit bis zum Herbst befahrbar bleibt.",
    ],
    "ja": [
        "港湾委員会は火曜日、長年の議論の末に古い桟橋を修理することを決めた。",
        "漁師たちは、昨年の冬に二隻の船が壊れたとして、工事は遅すぎると話している。",
        "商店主らは、秋まで続く工事の間も海岸道路を通れるようにしてほしいと求めた。",
    ],
    "ar": [
        "وافق مجلس الميناء يوم الثلاثاء على إصلاح رصيف العبارات القديم بعد نقاش استمر سنوات طويلة.",
        "وقال الصيادون إن العمل تأخر كثيرا وإن قاربين تضررا عند الرصيف في الشتاء الماضي.",
        "وطلب أصحاب المتاجر أن يبقى طريق الشاطئ مفتوحا طوال فترة العمل التي قد تمتد إلى الخريف.",
    ],
}
STORY = STORIES["en"]
MARKUPS = {
    "paragraphs": lambda lines: "".join(f"<p>{line}</p>" for line in lines),
    "line breaks": "<br><br>".join,
    "wrapped": lambda lines: "".join(f'<div class="x1"><div><span>{line}</span></div></div>' for line in lines),
    "layout table": lambda lines: f"<table><tr><td><font>{'<p>'.join(lines)}</font></td></tr></table>",
}


def page(body, head="", after=""):
    return f"""<html><head><title>Pier to be repaired</title>{head}</head><body><nav><a href="/">Home</a></nav>
    <main><article><h1>Pier to be repaired</h1><div>{body}</div></article>{after}</main><footer>© Post</footer>"""


def lines_of(html):
    return extract_article(html, URL).text.splitlines()


def with_insert(markup):
    paragraphs = MARKUPS["paragraphs"]
    return page(paragraphs(STORY[:2]) + markup + paragraphs(STORY[2:]))


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize("language", STORIES)
def test_paragraphs_are_kept_whatever_the_language_and_markup(language, markup):
    assert lines_of(page(MARKUPS[markup](STORIES[language]))) == STORIES[language]


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<h2>What it costs</h2>", ["What it costs"]),
        ("<ul><li>New timbers</li><li>A wider ramp</li></ul>", ["New timbers", "A wider ramp"]),
        ("<table><tr><th>Item<th>Price<tr><td>Timber<td>40</table>", ["Item Price", "Timber 40"]),
        ("<blockquote><p>It should have been done long ago.</p></blockquote>", ["It should have been done long ago."]),
        ("<p>They met in <ruby><rb>横浜</rb><rt>よこはま</rt></ruby> last May.</p>", ["They met in 横浜 last May."]),
        ("<p>The <x-term>quay</x-term> will stay open to walkers.</p>", ["The quay will stay open to walkers."]),
        (
            '<p>The full cost is given in the report of the board<span class="sr-only"> (new tab)</span>.</p>',
            ["The full cost is given in the report of the board."],
        ),
        ("<figure><img src=p.jpg><figcaption>The pier at low tide, from the lighthouse.</figcaption></figure>", []),
        ('<p>Read more: <a href="/local/ferry">Ferry fares are to rise again in the spring</a></p>', []),
        (f'<div class="x2"><p>{STORY[0]}</p><p class="share">Share</p></div>', []),
    ],
)
def test_what_stands_between_paragraphs(markup, lines):
    assert lines_of(with_insert(markup)) == STORY[:2] + lines + STORY[2:]


def test_a_section_under_a_linked_heading_is_no_teaser():
    section = STORIES["de"]
    heading = '<h2><a href="/local/ferry">What our German neighbours wrote</a></h2>'
    assert lines_of(page(f"<p>{STORY[0]}</p>{heading}{MARKUPS['paragraphs'](section)}")) == [STORY[0], *section]


def test_an_unclosed_menu_does_not_lose_the_story():
    assert lines_of(f'<nav><a href="/">Home</a><h1>Pier</h1>{MARKUPS["paragraphs"](STORY)}') == STORY


def declaring(body):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", "articleBody": body})}</script>'


@pytest.mark.parametrize("shown", ["", "<p>Loading…</p>", "<p>Please turn on JavaScript to see this page.</p>"])
@pytest.mark.parametrize("join", ["\n\n".join, MARKUPS["paragraphs"], "&lt;br&gt;".join])
def test_text_held_only_in_jsonld(shown, join):
    article = extract_article(page(shown, declaring(join(STORY))), URL)
    assert article.text.splitlines() == STORY
    assert article.is_article


def test_jsonld_text_on_a_page_with_nothing_to_see():
    assert lines_of(declaring("\n".join(STORY))) == STORY


def test_a_page_that_shows_only_its_opening_gives_only_that():
    assert lines_of(page(f"<p>{STORY[0]}</p>", declaring("\n".join(STORY * 3)))) == STORY[:1]


WORDS = st.sampled_from(["storm", "council", "ferry", "school", "wins", "closes", "again", "after", "the", "new"])
TITLES = st.lists(WORDS, min_size=5, max_size=12).map(" ".join)
BLURBS = st.lists(WORDS, min_size=5, max_size=90).map(lambda words: " ".join(words).capitalize() + ".")
COUNTS = st.integers(0, 2_000_000).map("{:,}".format)
COUNTERS = st.sampled_from(
    ["# comments", "Views: #", "# Aufrufe", "Комментарии (#)", "阅读 #", "# views | # shares", "Read # times"]
)
CLOCKS = st.times().map("{:%H:%M:%S}".format) | st.integers(1, 59).map("Updated {} minutes ago".format)


@st.composite
def furniture(draw):
    def several(template):
        pairs = draw(st.lists(st.tuples(TITLES, BLURBS), min_size=2, max_size=6))
        return "".join(
            template.format(f'<a href="/s/{n}">{title}</a>', blurb) for n, (title, blurb) in enumerate(pairs)
        )

    kinds = [
        lambda: "",
        lambda: f"<p>{draw(COUNTERS).replace('#', draw(COUNTS))}</p>",
        lambda: f"<div>{draw(CLOCKS)}</div>",
        lambda: f'<div>Advertisement</div><div class="ad-slot"><p>{draw(BLURBS)}</p></div>',
        lambda: f"<aside>{several('<p>{1}</p>')}</aside>",
        lambda: f'<div class="most-read"><h3>Most read</h3><ol>{several("<li>{0}</li>")}</ol></div>',
        lambda: f"<ul>{several('<li>{0}</li>')}</ul>",
        lambda: f"<div>{several('<div><h3>{0}</h3><p>{1}</p></div>')}</div>",
        lambda: f'<div id="comments">{several("<p>{1}</p>")}</div>',
    ]
    return draw(st.sampled_from(kinds))()


@given(st.sampled_from(list(STORIES.values())), furniture(), furniture(), furniture(), furniture())
def test_the_text_stays_the_same_whatever_the_furniture(story, above, inside, below, after):
    paragraphs = MARKUPS["paragraphs"]
    assert lines_of(page(above + paragraphs(story[:2]) + inside + paragraphs(story[2:]) + below, after=after)) == story


@pytest.mark.parametrize(("body", "text"), [('<img src="/cartoon.png">', ""), ("<p>Gone fishing</p>", "Gone fishing")])
def test_labels_beside_a_story_of_next_to_no_words_are_not_its_text(body, text):
    labels = "<div><p>Posted</p><p>in</p><p>by</p></div>"
    html = f'<main><h1>This week</h1><div class="entry-content">{body}</div>{labels}</main>'
    assert extract_article(html, "https://example.com/this-week/").text == text


@pytest.mark.parametrize("name", ["entry-content", "flash"])
def test_a_teaser_that_is_named_like_a_story_does_not_take_the_place_of_a_brief(name):
    teaser = '<aside><div class="post-content"><a href="/budget">Council votes on the budget</a></div></aside>'
    brief = f'<article><h1>Road closed</h1><div class="{name}"><p>Mill Road is shut after a crash</p></div></article>'
    for html in (teaser + brief, brief + teaser):
        assert extract_article(html, "https://example.com/road/").text == "Mill Road is shut after a crash"

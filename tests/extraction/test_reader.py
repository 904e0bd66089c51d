import json
import pickle
import subprocess
import sys
from datetime import UTC, datetime

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.core.records import Link
from article_crawl.extraction import Article, extract_article
from article_crawl.extraction.link_scan import scan_links
from article_crawl.extraction.reader import read_page

URL = "https://news.example.com/local/pier"
NOW = datetime(2025, 3, 10, tzinfo=UTC)
PAGE = """<html lang="en_gb"><head><title>Pier to be repaired | Example Post</title>
<link rel="canonical" href="/local/pier?utm_source=x"><meta property="og:image" content="/pier.jpg">
<meta name="description" content="Work &amp;amp; delays"><meta name="keywords" content="ferries, harbour">
<script type="application/ld+json">{"@type": "NewsArticle", "articleSection": ["Local"],
"isAccessibleForFree": "False", "datePublished": "2024-06-14"}</script></head>
<body><nav><a href="/">Home</a></nav><div class="content-sidebar-wrap"><article><h1>Pier to be repaired</h1>
<p class="byline">By Ines Varga</p><p>The <a href="/board">harbour board</a> agreed to re<b>pair</b> the old pier.</p>
<figure><figcaption>The pier at low tide, seen from the lighthouse.</figcaption></figure><h2>Costs</h2>
<table><tr><th>Item</th><th>Price</th></tr><tr><td>Timber</td><td>40</td></tr></table>
<p>Fishing crews said the work was overdue.<br>Shop owners asked that the road stay open.</p></article>
<div id="comments"><p>About time too, we have waited for this for years.</p></div></div></body></html>"""


def test_all_fields():
    article = extract_article(PAGE.encode(), URL)
    assert article == Article(
        title="Pier to be repaired",
        authors=("Ines Varga",),
        text="The harbour board agreed to repair the old pier.\nCosts\nItem Price\nTimber 40\n"
        "Fishing crews said the work was overdue.\nShop owners asked that the road stay open.",
        published=article.published,
        section="Local",
        tags=("ferries", "harbour"),
        description="Work & delays",
        language="en-GB",
        image="https://news.example.com/pier.jpg",
        paywalled=True,
        canonical_url=URL,
        links=(Link("https://news.example.com/board", "harbour board"),),
        word_count=29,
        is_article=True,
    )
    assert article.published.value.isoformat() == "2024-06-14"


def test_results_travel_between_processes():
    page = read_page(PAGE, URL)
    assert pickle.loads(pickle.dumps(page)) == page


def test_empty_page():
    assert extract_article(b"", URL) == Article()


def test_an_english_page_loads_no_heavy_library():
    code = (
        f"import sys; from article_crawl.extraction.reader import read_page; read_page({PAGE.encode()!r}, {URL!r});"
        "print(sorted({'dateparser', 'charset_normalizer', 'lxml'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def check_survives(body, url=URL, content_type=None):
    page = read_page(body, url, NOW, content_type)
    assert all(link.url.startswith("http") for link in (*page.links, *scan_links(body, url, content_type)))
    stored = orjson.dumps(pickle.loads(pickle.dumps(page)))  # refuses lone surrogates
    assert b"\\u0000" not in stored.replace(b"\\\\", b"")


@given(st.binary() | st.text(st.characters()), st.text() | st.just(URL), st.none() | st.text())
def test_arbitrary_input_never_raises(body, url, content_type):
    check_survives(body, url, content_type)


@given(st.lists(st.sampled_from([f"<{piece}" for piece in PAGE.split("<")] + ["<time>", "<svg>", "\0", "3/4/2024"])))
def test_shuffled_markup_never_raises(pieces):
    check_survives("".join(pieces))


KEYS = st.sampled_from(
    ["@id", "@type", "@graph", "author", "name", "headline", "image", "hasPart", "datePublished"]
) | st.just("articleBody")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.just("9999-12-31T23:59:59-23:00"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.sampled_from(["\0", "\ud800", "&#0;", "&#xd800;", "<p>", "<script>", "\n", "A long day. " * 9])))
def test_any_declared_text_can_be_stored(pieces):
    entity = {"@type": "Article", "articleBody": "".join(pieces)}
    check_survives(f'<script type="application/ld+json">{json.dumps(entity)}</script>')


@given(st.dictionaries(KEYS, VALUES))
def test_jsonld_of_any_shape_never_raises(entity):
    check_survives(f'<script type="application/ld+json">{json.dumps({"@type": "Article"} | entity)}</script><p>Hi')


@pytest.mark.parametrize(
    "body",
    ["<div>" * 3000 + "Deep", "<a href=/a>&#" + "9" * 5000, "<h1>Pier</h1><p>9999 years ago", "<a " * 20_000],
    ids=["deep", "long reference", "long ago", "unclosed"],
)
def test_odd_pages(body):
    check_survives(body)

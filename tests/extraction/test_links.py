import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from article_crawl.core.records import Link
from article_crawl.core.urls import normalize
from article_crawl.extraction.link_list import Base
from article_crawl.extraction.link_scan import scan_links
from article_crawl.extraction.reader import read_page

SITE = "https://news.example.com"
URL = f"{SITE}/local/pier"


@pytest.fixture(params=["tree", "scan"])
def links(request):
    if request.param == "scan":
        return lambda html: scan_links(html.encode(), URL)
    return lambda html: read_page(html.encode(), URL).links


def test_every_kind_of_link_in_order(links):
    html = """<link rel="stylesheet" href="/s.css"><link rel="NEXT" href="/2"><link rel=prev href=/0>
        <meta http-equiv="Refresh" content="5; URL='/moved'"><meta http-equiv=refresh content=300>
        <A HREF=bus>Bus</A><map><area href="/map" alt="Map"></map><iframe src="/embed"></iframe>
        <a href="mailto:a@example.com">Mail</a><a href="javascript:go()">Go</a><a name=top>Top</a>"""
    assert links(html) == (
        Link(f"{SITE}/2", is_next=True),
        Link(f"{SITE}/0"),
        Link(f"{SITE}/moved"),
        Link(f"{SITE}/local/bus", "Bus"),
        Link(f"{SITE}/map", "Map"),
    )


def test_frames(links):
    assert links('<frameset><frame src="/menu"></frameset>') == (Link(f"{SITE}/menu"),)


def test_first_base_applies(links):
    assert links('<base href="/a/"><base href="/b/"><a href="x">X</a>') == (Link(f"{SITE}/a/x", "X"),)


def test_repeats_merge_and_keep_the_longest_text(links):
    html = '<a href="/a" rel=next>More</a><a href="/a#top">Fish &amp;\n <b>chips</b></a><a href="/a">Go</a>'
    assert links(html) == (Link(f"{SITE}/a", "Fish & chips", True),)


def test_labels_stand_in_for_text(links):
    html = '<a href=/1 title="One"> </a><a href=/2 aria-label="Two"></a><a href=/3><img alt="a > b"></a>'
    assert [link.text for link in links(html)] == ["One", "Two", "a > b"]


def test_words_of_a_card_stay_apart_and_styles_stay_out(links):
    html = "<a href=/1><style>p{}</style><h2>Pier</h2><p>Work <b>be</b>gins</p></a>"
    assert links(html)[0].text == "Pier Work begins"


def test_query_parameters_are_not_entities(links):
    assert links('<a href="/a?b=1&amp;copy=2&region=3">A</a>')[0].url == f"{SITE}/a?b=1&copy=2&region=3"


def test_comments_and_scripts_hold_no_links(links):
    html = '<!-- <a href="/1">1</a> --><script>"<a href=/2>"</script><noscript><a href="/3">3</a></noscript>'
    assert links("<body>" + html) == (Link(f"{SITE}/3", "3"),)


def test_limits(links):
    found = links("".join(f"<a href=/{n}>{'x' * 300 * (n == 0)}</a>" for n in range(20_050)))
    assert (len(found), len(found[0].text)) == (20_000, 200)


def test_feeds_but_not_apis():
    announced = [
        ("application/rss+xml; charset=utf-8", "/rss"),
        ("application/atom+xml", "/atom"),
        ("application/feed+json", "/latest"),
        ("application/json", "/feed.json"),
        ("application/rss+xml", "/rss"),
        ("application/json", "/wp-json/wp/v2/posts/1"),
        ("application/json", "/api/stories/feeding-the-gulls"),
        ("application/json+oembed", "/embed?url=feed"),
        ("text/html", "/fr/"),
    ]
    html = "".join(f'<link rel="alternate" type="{kind}" href="{href}">' for kind, href in announced)
    assert read_page(html, URL).feeds == tuple(SITE + path for path in ("/rss", "/atom", "/latest", "/feed.json"))


def test_a_feed_of_comments_is_left_out_but_not_that_of_a_comment_section():
    titles = {"/quay/feed/": "The quay Comments Feed", "/comment/feed/": "Comment Category Feed"}
    link = '<link rel="alternate" type="application/rss+xml" href="{}" title="{}">'
    assert read_page("".join(link.format(*each) for each in titles.items()), URL).feeds == (f"{SITE}/comment/feed/",)


def test_a_feed_of_comments_is_also_known_by_its_address():
    link = '<link rel="alternate" type="application/rss+xml" href="{}">'
    html = "".join(map(link.format, ["/comments/feed/", "/?feed=comments-rss2", "/local/pier/feed/", "/feed/"]))
    story = "<article><h1>Pier</h1><time>3 May 2024</time><p>" + "The old pier will be repaired in spring. " * 40
    assert read_page(html, URL).feeds == (f"{URL}/feed/", f"{SITE}/feed/")
    assert read_page(html + story, URL).feeds == (f"{SITE}/feed/",)


ORIGINS = ["", "/", SITE, "http://a.b", "https://News.example.com", "https://xn--a.com", f"{SITE}:443", "http://1.2.3"]
PATH_PIECES = ["/", "/pier", "/A_b-1", ".", "..", ",", ".html", "é", "%7e", "?utm_source=x", "#top", " ", "\n"]
addresses = st.builds(str.__add__, st.sampled_from(ORIGINS), st.lists(st.sampled_from(PATH_PIECES)).map("".join))


@settings(max_examples=300)
@given(addresses, st.just(URL) | addresses)
def test_the_shortcut_for_plain_addresses_agrees_with_the_url_parser(href, page_url):
    assert Base(None, page_url).resolve(href) == normalize(href, page_url)


def test_cards_and_rows_that_a_script_makes_clickable():
    html = """<div data-href="/a"><h2>Pier reopens</h2><p>At last.</p></div>
        <table><tr onclick="window.location.href = 'b?id=2'; return false"><td>Tram plan</table>
        <li data-url="/c"><h3>Mill sold</h3></li><a href="#" onClick='window.open("/d", "_blank")'>Dam</a>
        <button data-url="/like/3">Like</button><i data-href="tab-2"></i><b onclick="location='/e/' + id">E</b>"""
    assert [(link.url.removeprefix(SITE), link.text) for link in read_page(html.encode(), URL).links[1:]] == [
        ("/a", "Pier reopens"),
        ("/local/b?id=2", "Tram plan"),
        ("/c", "Mill sold"),
        ("/d", "Dam"),
    ]


def test_no_link_agrees_for_the_user():
    html = """<div class="cookie-bar"><a href="/ok">Accept all</a><span onclick="location='/ja'">Zustimmen</span></div>
        <a href="/?consent=yes">I agree</a><a href="/wiki/Consent">Consent</a><a href="/a">Agreement reached</a>"""
    assert [link.url for link in read_page(html.encode(), URL).links] == [f"{SITE}/wiki/Consent", f"{SITE}/a"]


def test_other_editions(links):
    html = """<link rel=alternate hreflang=de href=/de/pier><link rel=stylesheet hreflang=de href=/de.css>
        <link rel=alternate hreflang=de type=application/rss+xml href=/de/feed>"""
    assert links(html) == (Link(f"{SITE}/de/pier"),)


@pytest.mark.parametrize("read", [scan_links, lambda body, url: read_page(body, url).links], ids=["scan", "tree"])
@pytest.mark.parametrize(
    ("encoding", "href", "path"),
    [
        ("iso-8859-1", "/fähre?q=fähre#ä", "/f%C3%A4hre?q=f%E4hre"),
        ("windows-1251", "/?t=мост", "/?t=%EC%EE%F1%F2"),
        ("shift_jis", "/?t=表", "/?t=%95%5C"),
        ("iso-8859-1", "/?t=&#34920;", "/?t=%26%2334920%3B"),
        ("utf-16", "/?t=ä", "/?t=%C3%A4"),
    ],
)
def test_a_query_is_in_the_encoding_of_its_page(read, encoding, href, path):
    assert read(f'<meta charset={encoding}><a href="{href}">x</a>'.encode(encoding), URL)[0].url == SITE + path


def test_inline_frames_are_kept_apart_from_links():
    page = read_page(b'<iframe src="/embed"></iframe>', URL)
    assert (page.frames.inline, page.links) == ((f"{SITE}/embed",), ())


@pytest.mark.parametrize(
    "card",
    [
        "<table><tr data-url=/local/the-old-pier><td>2 March<td>{}</table>",
        "<div onclick=\"goTo('/local/the-old-pier')\"><span>{}</span></div>",
        "<a href=\"javascript:window.open('the-old-pier','w')\">{}</a>",
        "<div onclick=\"location.href='\\/local\\/the-old-pier'\">{}</div>",
        "<div data-href=the-old-pier>{}</div>",
    ],
)
def test_cards_of_other_makes(card):
    links = read_page(card.format("The old pier is to be repaired").encode(), URL).links
    assert [link.url for link in links] == [f"{SITE}/local/the-old-pier"]

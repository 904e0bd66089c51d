"""Which pages are worth a look in the browser, as their lists may grow."""

import pytest

from article_crawl.extraction.lists.offer import Sign, find_offer, read_batch
from article_crawl.extraction.reading import Download
from tests.support.growing import BUTTON, DECOYS, path_of, row

SITE = "https://example.com"
SCRIPT = "<script src=/app.js></script>"


def offer_of(below, script=SCRIPT, path="/sport/", above=""):
    html = f"<h1>Sport</h1><main>{above}<ul class=latest>{''.join(map(row, range(5)))}</ul>{below}</main>{script}"
    return find_offer(Download(html.encode(), SITE + path, "text/html; charset=utf-8", None))


@pytest.mark.parametrize(
    ("below", "sign"),
    [
        (BUTTON, Sign.BUTTON),
        ("<p>5 of 60</p><div><a href='#'>Weitere Artikel</a></div>", Sign.BUTTON),
        ("<div class=js-load-more>Rohkem</div>", Sign.BUTTON),
        ("<a class=load-more href='/ajax/comment/list?page=2'>Veel</a>", Sign.BUTTON),
        (f"<div class=x><h2>Our letter</h2></div>{BUTTON}<a href='/sport/?cat=3'>More</a>", Sign.BUTTON),
        ("<div class=css-1x>Load more</div>", Sign.BUTTON),
        ("<a href=/football><span class=more>More news</span></a>", Sign.NONE),
        ("<button>Rohkem lugusid</button>", Sign.MARK),
        ("<div class=spinner></div>", Sign.MARK),
        ("<div hx-get=/rows hx-trigger=revealed></div>", Sign.MARK),
        ("", Sign.NONE),
        (DECOYS.rpartition("<div")[0], Sign.NONE),
        ("<p>We use cookies.<button>OK</button></p>", Sign.NONE),
        ("<button hidden>Load more</button><button disabled>Load more</button>", Sign.NONE),
        (f"<h2>Letters</h2>{BUTTON}", Sign.NONE),
        ("<a href=/football>More news</a>", Sign.NONE),
        ("<a href=/sport/2024/05>›</a><a href=/weather/page/2>2</a>", Sign.NONE),
    ],
)
def test_the_sign_of_more_is_read_from_what_stands_below_the_list(below, sign):
    assert offer_of(below).sign is sign


@pytest.mark.parametrize(
    "link",
    [
        "<a href=/sport/page/2/ class=load-more>Load more</a>",
        f"{BUTTON}<noscript><a href='?page=2'>Veel</a></noscript>",
        "<a rel=next href='/sport/?after=x9'>Veel</a>",
        "<a href=/sport/index2.html>2</a>",
        "<a href='/sport/?start=5'>Next</a>",
    ],
)
def test_a_list_with_a_link_to_its_next_page_needs_no_browser(link):
    assert offer_of(link) is None


def test_a_list_cannot_grow_without_a_script_that_could_make_it():
    assert offer_of(BUTTON, "<script type=application/ld+json>{}</script>") is None
    assert offer_of("", "<script>menu.onclick = () => menu.classList.toggle('open')</script>") is None
    assert offer_of("", "<script>onscroll = more</script>").sign is Sign.NONE
    assert offer_of("", path="/sport/page/9/") is None


def test_the_list_above_the_button_is_chosen_over_a_longer_one():
    offer = offer_of(BUTTON, above=f"<div><ol class=top>{''.join(map(row, range(10, 30)))}</ol></div><h2>Latest</h2>")
    assert offer.headlines == tuple(SITE + path_of(number) for number in range(5))


def test_a_batch_gives_all_of_its_links_and_tells_its_headlines():
    batch = read_batch([f"<tr><td><a href=tag/x>x</a><td>{row(1)}</tr>"], f"{SITE}/sport/")
    assert [link.url for link in batch.links] == [f"{SITE}/sport/tag/x", SITE + path_of(1)]
    assert batch.headlines == (SITE + path_of(1),)

import pytest

from article_crawl.extraction.reader import read_page
from tests.support.sites import anchors, article

APP = '<script src="/app.4f2.js"></script>'
MENU = f"<nav>{anchors([f'/section/{number}' for number in range(30)])}</nav>"
FOOTER = f"<footer><p>{'All rights are reserved by the publisher. ' * 3}</p></footer>"
BRIEF = f"<h1>Road closed</h1><p>{'The road by the mill is closed until Friday, the council said. ' * 5}</p>"


HEAD = "<h1>Satamalautakunta hyväksyi uuden laiturin pitkän ja kiivaan kokouksen jälkeen</h1><p>By Ada Moss</p>"
HEAD += "<time datetime=2025-03-01>1 March 2025</time>"


def read(body):
    return read_page(f"<!doctype html><title>Gazette</title><body>{body}", "https://example.com/news/1")


def shell_of(body):
    return read(body).shell


@pytest.mark.parametrize(
    "body",
    [
        f'<div id="root"></div>{APP}',
        f"<noscript>You need to enable JavaScript to run this app.</noscript><div id=x9></div>{APP}",
        f'{MENU}<main><div class="spinner"></div></main>{FOOTER}{APP}',
        f'{MENU}<div id="app"><p>Loading…</p></div>{FOOTER}{APP}',
        f"{MENU}<story-view></story-view><p>{'Sign up for the morning newsletter today. ' * 3}</p>{APP}",
        f'{MENU}<article><h1>Ferry returns</h1><p>By Ada Moss</p><div class="article-body"></div></article>{APP}',
        f'<h1>Latest</h1><ul id="stories"></ul><a href="/about">About</a>{APP}',
        f'{MENU}<div id="root"><img src="/spin.gif">One moment, fetching the story…</div>{FOOTER}{APP}',
        f"{MENU}<div><h1>{{{{ story.title }}}}</h1><p>{{{{ story.text }}}}</p></div>{FOOTER}{APP}",
        f'<article>{BRIEF}<div class="article-body"></div></article>{APP}',
        f'<article>{BRIEF}</article><div id="content"></div>{APP}',
        f"<article>{BRIEF}<p>{{{{ story.rest }}}}</p></article>{APP}",
        f'{MENU}<article><h1>Ferry</h1><div itemprop="articleBody"><img src="/spinner.png"></div></article>{APP}',
        '<script>location.href = "/elsewhere"</script>',
        f"{MENU}<article>{HEAD}<div class=x1><p>Ladataan</p></div></article>{APP}",
        f"{MENU}<article>{HEAD}<div class=x1><p>Odota hetki, artikkelia ladataan…</p></div></article>{APP}",
        '<script type="module">document.body.textContent = "News"</script>',
    ],
)
def test_shells(body):
    assert shell_of(body) is not None


@pytest.mark.parametrize(
    "body",
    [
        '<div id="root"></div>',
        '<div id="root"></div><script type="application/ld+json">{}</script>',
        f'<h1>Index</h1><ul>{anchors(["/a", "/b"])}</ul><div id="ad-slot"></div>{APP}',
        f'<h1>Index</h1><ul>{anchors([f"/{number}" for number in range(20)])}</ul><div id="app"></div>{APP}',
        f"<article><h1>Road closed</h1><p>{'The road is closed until Friday for repairs. ' * 3}</p></article>{APP}",
        f'{MENU}<article><h1>The quay</h1><div class="entry-content"><img src="/uploads/q.png"></div></article>{APP}',
        f'{MENU}<main><img src="/cartoon.png"><p>The cartoon of the week, drawn in ink.</p></main>{APP}',
        f'<article>{BRIEF}</article><div class="content"></div><article class="card"></article>{APP}',
        f"<article>{BRIEF}</article><footer><p v-cloak>Edition: {{{{ country }}}}</p></footer>{APP}",
        article(1, extra=f'<div id="app"></div>{APP}').body.decode(),
    ],
)
def test_pages_that_are_whole_as_served(body):
    assert shell_of(body) is None


def test_shells_of_one_make_are_alike():
    first, second = (f'<div id="root"></div><script src="/app.js?v={version}"></script>' for version in "ab")
    assert shell_of(first) == shell_of(second) != shell_of('<div id="root"></div><script src="/player.js"></script>')


@pytest.mark.parametrize(
    "line",
    [
        "<p>Loading…</p>",
        "<p>Đang tải...</p>",
        "<p>記事を読み込んでいます…</p>",
        "<p aria-busy=true>Hetkinen</p>",
        "<div class=Spinner_a8>جارٍ التحميل</div>",
    ],
)
def test_a_placeholder_is_no_part_of_the_text(line):
    alone = read(f"{MENU}<article>{HEAD}<div class=x1>{line}</div></article>{APP}")
    assert set(alone.article.text.splitlines()) <= {"By Ada Moss", "1 March 2025"}
    assert alone.template.is_blank
    assert alone.shell


def test_a_story_loses_its_placeholder_but_may_trail_off():
    def last_line(line, script=APP):
        return read(f"<article>{BRIEF}<p>{line}</p></article>{script}").article.text.splitlines()[-1]

    assert last_line("Ladataan…").startswith("The road")
    assert last_line("And after that, nobody knows…") == "And after that, nobody knows…"
    assert last_line("Loading starts on Monday.") == "Loading starts on Monday."


@pytest.mark.parametrize(
    ("script", "may_change"),
    [
        ("", False),
        ('<script type="application/ld+json">{}</script>', False),
        ('<script async src="https://www.googletagmanager.com/gtag/js?id=1"></script>', False),
        ("<script>window.dataLayer = []; function gtag(){dataLayer.push(arguments)} gtag('js', 1)</script>", False),
        ("<script>rest.outerHTML = atob(data)</script>", True),
        ("<script>rest['inner' + 'HT' + 'ML'] = data</script>", True),
        ('<script src="https://cdn.example.net/widget.js"></script>', True),
        (APP, True),
    ],
)
def test_only_scripts_that_might_change_a_page_give_it_a_template(script, may_change):
    assert (read(f"<article>{BRIEF}</article>{script}").template is not None) == may_change


def test_a_template_is_its_scripts_and_the_end_of_its_text():
    def template(number, extra):
        return read(article(number, extra=extra).body.decode()).template

    assert template(1, APP).name == template(2, APP.replace("4f2", "7f9")).name
    assert template(1, APP).name != template(1, '<script src="/reader.js"></script>').name
    whole, with_gap = (read(f"<article>{BRIEF}{gap}</article>{APP}").template for gap in ("", "<div id=r></div>"))
    assert (whole.has_gap, with_gap.has_gap) == (False, True)
    assert whole.name != with_gap.name

import pytest

from article_crawl.extraction.reading import Download, read_html
from article_crawl.extraction.walls.notices import (
    BOT_CHECK,
    CONSENT_WALL,
    EMPTY_PAGE,
    LOGIN_WALL,
    OUTAGE,
    PARKED_DOMAIN,
)

MENU = "".join(f'<a href="/{name}/">{name}</a>' for name in ("town", "sport", "arts", "work", "weather"))
DATE = '<time datetime="2025-03-04">4 March 2025</time>'
SIGNED = f'<p class="byline">By Ada Moss</p>{DATE}'
NOINDEX = '<meta name="robots" content="noindex">'
APP = '<script src="/app.js"></script>'
LOGIN = '<form method="post"><input name="user"><input type="password"><button>OK</button></form>'
BANNER = """<div class="cookie-banner"><p>We and our partners use cookies and process personal data to show adverts.</p>
    <form method="post" action="/consent"><button>Accept all</button><button>Settings</button></form></div>"""
BRIEF = "<p>The road by the mill is closed until Friday, while workers lay a new water main under it.</p>"
HEADLINES = "".join(f'<li><a href="/news/{n}">The harbour board meets again in ward {n}</a></li>' for n in range(6))
SWAHILI = "<p>Sisi na washirika wetu tunahifadhi taarifa kwenye kifaa chako ili kukuonyesha matangazo yanayokufaa.</p>"


def bare(title, body, head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}"


def themed(title, main, head="", after=""):
    body = f"<nav>{MENU}</nav><main><h1>{title}</h1>{main}</main>{after}<footer>© Gazette</footer>"
    return bare(f"{title} | Gazette", body, head)


def notice_of(html):
    return read_html(Download(html.encode(), "https://gazette.example/news/pier-to-reopen", None, None)).notice


NOTICES = {
    CONSENT_WALL: {
        "English": themed(
            "Before you continue to the Gazette",
            "<p>We and our partners store cookies and process personal data to show and measure adverts.</p>" * 4
            + '<form method="post"><button>Accept all</button><button>Manage</button></form>',
        ),
        "German, with links for buttons": themed(
            "Mit Werbung lesen",
            "<p>Wir und unsere Partner nutzen Cookies und Tracking, wofür wir Ihre Einwilligung brauchen.</p>"
            '<a class="btn" href="/weiter">Zustimmen und weiter</a>',
        ),
        "Swahili": bare("Karibu", f'{SWAHILI}<form method="post"><button>Ndiyo</button><button>Hapana</button></form>'),
        "Japanese": bare(
            "続行する前に", "<p>当サイトは広告の表示のためにクッキーを使用します。</p><button>同意する</button>"
        ),
        "a dialog and nothing else": bare("Gazette", BANNER),
        "Sourcepoint": bare(
            "Ihre Privatsphäre", '<div id="sp_message_container_1"></div><script src="/cmp.js"></script>'
        ),
    },
    LOGIN_WALL: {
        "English": themed("Sign in", LOGIN),
        "French": themed("Espace lecteurs", f"<p>Veuillez vous identifier pour accéder au journal.</p>{LOGIN}"),
        "Georgian": bare("შესვლა", f"<h1>შესვლა</h1>{LOGIN}{APP}"),
        "without a form": themed("For members only", '<p>Please log in to see it.</p><a href="/login">Log in</a>'),
        "with today's date": themed("Log in", DATE + LOGIN),
    },
    BOT_CHECK: {
        "by its words": bare(
            "Just a moment...", "<h1>Checking your browser</h1><p>We review the security of your connection.</p>"
        ),
        "Cloudflare": bare("Hetkinen", "<div id=content></div><script>window._cf_chl_opt={}</script>"),
        "DataDome": bare("gazette.example", '<p>JS</p><script src="https://ct.captcha-delivery.com/c.js"></script>'),
        "PerimeterX": bare("Gazette", f'<div id="px-captcha"></div>{APP}'),
        "Akamai": bare("Access Denied", "<h1>Access Denied</h1>You don't have permission to access this. #18.4f"),
        "Imperva": f'<html><head>{NOINDEX}<script src="/_Incapsula_Resource?SWJIYLWA=1"></script><body>',
        "AWS WAF": bare("", '<script>window.gokuProps={}</script><div id="challenge-container"></div>'),
        "Anubis": bare("Oh", f'<main><h1>Oh</h1><script id="anubis_challenge">{{}}</script>{APP}</main>'),
        "home-made": bare("", "<script>document.cookie='ok='+(6*7);location.reload()</script>"),
        "a captcha": bare("Tarkistus", '<h1>Tarkistus</h1><form><div class="h-captcha" data-sitekey="1"></div></form>'),
        "Russian": themed("Вы не робот?", "<p>Подтвердите, что запросы отправляли вы.</p>"),
        "Chinese": bare("安全验证", "<p>请完成验证后继续访问。</p>"),
    },
    OUTAGE: {
        "English": themed("We'll be back soon", "<p>We are moving to new servers.</p>"),
        "with a script": bare("Site under maintenance", f"<h1>Site under maintenance</h1>{APP}"),
        "German": themed("Wartungsarbeiten", "<p>Wir sind in Kürze wieder für Sie da.</p>"),
        "Spanish": themed("Sitio en mantenimiento", "<p>Disculpe las molestias.</p>"),
        "Japanese": themed("ただいまメンテナンス中です", "<p>ご迷惑をおかけします。</p>"),
        "Hungarian, refreshing": bare(
            "Türelem", "<p>Hamarosan jövünk.</p>", '<meta http-equiv="refresh" content="30">'
        ),
        "Swahili, unlisted": bare("Tunarudi", "<h1>Tunarudi</h1><p>Tovuti iko kwenye matengenezo.</p>", NOINDEX),
        "refreshing to its own address": bare(
            "Tunarudi", "<p>Subiri.</p>", '<meta http-equiv="refresh" content="30; URL=/news/pier-to-reopen">'
        ),
        "under the site's name": themed(
            "Gazette", "<p>Our site is currently down for maintenance. Check back soon.</p>"
        ),
        "a proxy's": bare("502 Bad Gateway", "<center><h1>502 Bad Gateway</h1></center><hr><center>nginx</center>"),
        "a database's": bare("Database Error", "<h1>Error establishing a database connection</h1>"),
        "one bare line": "Service temporarily unavailable",
    },
    PARKED_DOMAIN: {
        "dated": themed("Buy this domain", DATE + "<p>This domain may be for sale, and our brokers can help.</p>" * 9),
        "Sedo, with adverts": bare("gazette.example", f'<ul>{HEADLINES}</ul><img src="//img.sedoparking.com/l.png">'),
        "Bodis": bare("", f'<div id="target"></div><script>window.park = "e30=";</script>{APP}'),
        "German": bare("gazette.example", "<h1>gazette.example</h1><h2>Diese Domain steht zum Verkauf!</h2>"),
        "Russian": bare("Домен продается", "<p>Напишите нам.</p>"),
    },
    EMPTY_PAGE: {
        "no bytes": "",
        "white space": " \n",
        "only tags": bare("Gazette", "<div></div>"),
        "only a way home": bare("Gazette", '<header><a href="/">Gazette</a></header><main></main>'),
    },
}
LOOK_ALIKES = {
    "a brief under a cookie banner": themed("Road closed", SIGNED + BRIEF, after=BANNER),
    "an undated brief under a cookie banner": bare("Road closed", f"<h1>Road closed</h1>{BRIEF}{BANNER}"),
    "a brief beside a login box": themed("Road closed", BRIEF, after=f"<aside><h2>Log in</h2>{LOGIN}</aside>"),
    "a dated brief above a login box": themed("Road closed", f"<article>{DATE}{BRIEF * 2}</article>{LOGIN}"),
    "a front page with a banner and a login box": themed("News", f"{LOGIN}<ul>{HEADLINES}</ul>", after=BANNER),
    "a small front page": bare("Gazette", f'<h1>Gazette</h1><a href="/1">Pier to reopen</a>{BANNER}'),
    "a front page that refreshes": themed("News", f"<ul>{HEADLINES}</ul>", '<meta http-equiv="refresh" content="300">'),
    "a page of only a menu": bare("Gazette", f"<nav>{MENU}</nav>"),
    "a vendor's everyday script": themed(
        "Road closed", BRIEF + '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'
    ),
    "a story about cookies": themed(
        "We value your privacy, say sites that do not",
        SIGNED + "<p>Banners say that our partners use cookies and personal data out of legitimate interest.</p>",
        after=BANNER,
    ),
    "a story about bots": themed(
        "Are you a robot?", SIGNED + "<p>A captcha asks you to prove that you are human, and machines now can.</p>"
    ),
    "a story about an outage": bare(
        "Tax website down for maintenance",
        f"<h1>Tax website down for maintenance</h1>{DATE}<p>The office told callers to try again on Monday.</p>",
    ),
    "a German story about an outage": themed(
        "Wartungsarbeiten am Stadtbad", f"{DATE}<p>Wegen Wartungsarbeiten bleibt das Bad am Montag geschlossen.</p>"
    ),
    "an undated story about maintenance": bare(
        "Bridge maintenance begins", f"<h1>Bridge maintenance begins</h1>{BRIEF}"
    ),
    "a story about a domain sale": themed(
        "Town finds its domain is for sale",
        SIGNED + "<p>Visitors were told: this domain is for sale, make an offer.</p>",
    ),
    "a contact form with a captcha": themed(
        "Write to us", '<form><textarea></textarea><div class="g-recaptcha"></div>'
    ),
    "a shell": bare("Gazette", f'<div id="root"></div>{APP}', NOINDEX),
    "a shell with a splash": bare("Gazette", f'<div id="root">Just a moment…</div>{APP}'),
    "a shell with a banner": bare("Gazette", f'<div id="root"></div>{BANNER}{APP}'),
    "a shell with a login box": bare("Gazette", f'<div id="root"></div><div>{LOGIN}</div>{APP}'),
    "an unlisted brief": bare("Road closed", f"<h1>Road closed</h1>{DATE}{BRIEF}", NOINDEX),
    "a picture": bare("Pier", '<img src="/pier.jpg">'),
    "frames": '<html><frameset><frame src="/news"></frameset></html>',
    "a forwarding page": bare("", "", '<meta http-equiv="refresh" content="0; url=/new">'),
    "a page that is gone": themed("Error", "<p>The page could not be found. Please try again.</p>"),
}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind, pages in NOTICES.items() for name in pages])
def test_notices(kind, name):
    assert notice_of(NOTICES[kind][name]) == kind


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_look_alikes_are_no_notices(name):
    assert notice_of(LOOK_ALIKES[name]) is None

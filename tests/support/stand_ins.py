"""What sites send in place of an article. Each is an app, and none is worded or marked up as another is."""

import itertools
import re
from urllib.parse import quote

from article_crawl.demo import Reply
from tests.support.sites import HTML, redirect

_serial = itertools.count(7_301_554)
CONSENT_PATH = "/zustimmung"


def _html(title, body, status=200):
    return Reply(status, HTML, f"<!doctype html><title>{title}</title>{body}".encode())


def consent_wall(request):
    return _html(
        "Willkommen",
        """<main><article><h1>Wie möchten Sie weiterlesen?</h1>
        <p>Wir und unsere 180 Partner speichern Angaben auf Ihrem Gerät und werten sie aus, um Anzeigen auszuspielen,
        deren Erfolg zu messen und unser Angebot zu verbessern. Dafür brauchen wir Ihre Einwilligung.</p>
        <p>Sie können die Einwilligung jederzeit über den Verweis am Ende jeder Seite widerrufen. Einige Partner sitzen
        in Ländern, in denen ein anderes Schutzniveau gilt als bei uns.</p>
        <p>Ohne Werbung lesen Sie mit dem Pur-Abo, das monatlich kündbar ist und auf allen Geräten gilt.</p>
        <a class=btn href=#>Einverstanden</a></article></main>""",
    )


def login_wall(request):
    return _html(
        "Connexion",
        f"""<h1>Identifiez-vous</h1><form method=post><input type=hidden name=retour value="{request.path}">
        <input name=courriel><input type=password name=secret><button>Valider</button></form>""",
    )


def bot_check(request):
    return _html(
        "確認中", f"<div>接続を確認しています。しばらくお待ちください。</div><code>ID: {next(_serial):x}a7f0</code>"
    )


def maintenance(request):
    return _html("Volvemos enseguida", f"<h2>Estamos de obras</h2><p>Son las 10:{next(_serial) % 60:02}. Gracias.</p>")


def unworded_notice(request):
    """No list of phrases has its language, so only its sameness gives it away."""
    sentence = "Tovuti yetu inapumzika kwa muda mfupi, na wahandisi wetu wanaishughulikia usiku na mchana bila kuchoka."
    paragraphs = "".join(f"<p>{sentence} {word}</p>" for word in ("Asante.", "Karibu tena.", "Pole sana.", "Kwaheri."))
    return _html(
        "Samahani", f"<article><h1>Samahani sana wasomaji wetu</h1>{paragraphs}<p>{request.path}</p></article>"
    )


def waiting_room(request):
    sentence = "Sinua ennen jonossa on {} lukijaa, ja sivu avautuu itsestään heti, kun vuorosi tulee. Älä sulje sitä."
    return _html("Jono", "<article><h1>Olet jonossa</h1>" + f"<p>{sentence}</p>".format(next(_serial) % 9000) * 3)


def database_error(request):
    return Reply(200, HTML, b"<b>Warning</b>: mysqli_connect(): Too many connections in <b>db.php</b> on line <b>9</b>")


def plain_text(request):
    return Reply(200, {"Content-Type": "text/plain"}, b"upstream connect error")


def empty_body(request):
    return Reply(200, HTML, b"")


def parked_domain(request):
    offers = "".join(f'<li><a href="/?q={word}">{word}</a></li>' for word in ("кредиты", "туры", "окна", "авто"))
    return _html("Домен продаётся", f"<h1>Этот домен продаётся</h1><ul>{offers}</ul>")


def moved_to_front_page(request):
    return redirect("/", 301)


def sent_to_front_page(request):
    return redirect("/", 302)


def sent_to_consent_page(request):
    return redirect(f"{CONSENT_PATH}?weiter={quote(request.path, safe='')}", 302)


def sent_through_gate(request):
    return redirect(CONSENT_PATH + request.path, 301)


def sent_to_another_site(request):
    return redirect(f"http://consent.example/?back={quote(request.origin + request.path, safe='')}", 302)


def sent_by_refresh(request):
    return _html("", f'<meta http-equiv=refresh content="0; url={CONSENT_PATH}?von={quote(request.path, safe="")}">')


def forbidden(request):
    return _html("403", "<h1>Forbidden</h1>", 403)


def unauthorized(request):
    return _html("401", "<h1>Unauthorized</h1>", 401)


def unavailable(request):
    return _html("503", "<h1>Service unavailable</h1>", 503)


WALLS = (consent_wall, login_wall, bot_check, maintenance, unworded_notice, waiting_room, parked_domain)
FAULTS = (database_error, plain_text, empty_body)
REDIRECTS = (
    moved_to_front_page,
    sent_to_front_page,
    sent_to_consent_page,
    sent_through_gate,
    sent_to_another_site,
    sent_by_refresh,
)
ERRORS = (forbidden, unauthorized, unavailable)


def teaser(reply, prompt="<p>Lue koko juttu tilaamalla lehti.</p>"):
    """A story of the generated site, cut after its first paragraph."""
    body = re.sub(rb'(?s)(<div class="article-body">.*?</p>).*?(</div>)', rb"\1%b\2" % prompt.encode(), reply.body)
    return Reply(reply.status, reply.headers, body)


def under_own_head(reply):
    """A story of the generated site, with its title, date and byline, and a notice for a text."""
    notice = b"<p>Maudhui haya hayapatikani katika nchi yako kwa sababu za kisheria. Tunaomba radhi kwa usumbufu.</p>"
    body = re.sub(rb'(?s)(<div class="article-body">).*?(</div>)', rb"\1%b\2" % notice, reply.body)
    return Reply(reply.status, reply.headers, body)


REWRITES = (teaser, under_own_head)


class Weather:
    """An app that answers as `site` does, except where `stand_in` is set and `covers` says so."""

    def __init__(self, site):
        self.site = site
        self.clear()

    def clear(self):
        self.stand_in, self.covers = None, None

    def set(self, stand_in, covers=None, after=0):
        """By default it covers the stories. It begins with the request that follows `after` covered ones."""
        self.stand_in, self.covers, self._grace = stand_in, covers or self.is_story, after

    def is_story(self, path):
        return path.startswith("/print/") or any(path.partition("?")[0] == each.path for each in self.site.stories)

    def __call__(self, request):
        if request.path.startswith(CONSENT_PATH):
            return consent_wall(request)
        is_loop = self.stand_in in (moved_to_front_page, sent_to_front_page) and request.path == "/"
        if self.stand_in and self.covers(request.path) and not is_loop:
            self._grace -= 1
            if self._grace < 0:
                return self.stand_in(self.site(request) if self.stand_in in REWRITES else request)
        return self.site(request)

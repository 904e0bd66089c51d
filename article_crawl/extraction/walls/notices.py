"""Recognises a page that holds only a wall or a notice. Each kind earns points, and signs of a story cost some."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.results import Article
from article_crawl.extraction.shell import awaits_content
from article_crawl.extraction.tree.outline import CONTENT, Block, Element
from article_crawl.extraction.walls import controls, wording
from article_crawl.extraction.walls.phrases import Phrases, spaced

CONSENT_WALL = "a consent wall"
LOGIN_WALL = "a login wall"
BOT_CHECK = "a bot check"
OUTAGE = "a maintenance or error notice"
PARKED_DOMAIN = "a parked domain"
EMPTY_PAGE = "an empty page"

_ENOUGH = 4  # points
_LINE = 60  # sizes of text
_SHORT = 400
_LONG = 1200
_LONGEST = 4000
_HEADLINE = 25
_LIST_LINKS = 4
_FEW_LINKS = 3
_LONGEST_MARKUP = 60_000  # that is searched for vendors' markers: their pages are small, or say so early

# Only what vendors put on the page that stops a reader. Their other scripts run on every page of a site.
_CHALLENGE_MARKERS = (
    *("_cf_chl_opt", "cf-browser-verification", "/orchestrate/chl_page", "cf-chl-widget", "cf-captcha-container"),
    *("captcha-delivery.com", "px-captcha", "captcha.px-cdn.net", "_incapsula_resource?cwudnsai", "incapsula incident"),
    *(
        "_incapsula_resource?swudnsai",
        "sec-if-cpt-container",
        "/_sec/cp_challenge",
        "bm-verify",
        "errors.edgesuite.net",
    ),
    *("window.gokuprops", "awswafcookiedomainlist", "anubis_challenge", "/.within.website/x/", "sucuri_cloudproxy_js"),
    *("/.well-known/ddos-guard/js-challenge", "/.well-known/sgcaptcha", "/_fs-ch-", "validate.perfdrive.com"),
)
_PARKING_MARKERS = (
    *("sedoparking.com", "parkingcrew.net", "bodiscdn.com", "window.park =", "data-adblockkey", "parking-lander"),
    *("/adsense/domains/caf.js", "parklogic.com", 'location.href="/lander"', "hugedomains.com/domain_profile"),
)
_BROKER_MARKERS = ("sedo.com/", "bodis.com", "afternic.com", "//dan.com", "hugedomains.com", "godaddy.com/forsale")
_CONSENT_MARKERS = (
    *("sp_message_container", "privacy-mgmt.com", "onetrust", "cookielaw.org", "didomi", "privacy-center.org"),
    *("cookiebot", "usercentrics", "consentmanager", "contentpass", "trustarc", "myprivacy.dpgmedia"),
)
_CAPTCHA = '.g-recaptcha, .h-captcha, .cf-turnstile, altcha-widget, form[action*="captcha" i], img[src*="captcha" i]'
_MEDIA = "img, picture, video, audio, iframe, frame, embed, object, canvas, svg, form, area"
_TIMED_REFRESH = re.compile(r"\s*\d+\s*;?\s*")
_SERVER_STATUS = re.compile(r" (?:(?:http|error) )*(?:429|50[0234]|52\d) (?:$|error|service|bad|gateway|internal|too)")
_TITLE_PARTS = re.compile(r" [-–—·•] |[|｜]")


@dataclass(frozen=True, slots=True)
class _Kind:
    name: str
    title: Phrases
    text: Phrases


_KINDS = (
    _Kind(BOT_CHECK, wording.BOT_TITLE, wording.BOT),
    _Kind(PARKED_DOMAIN, wording.PARKED, wording.PARKED),
    _Kind(LOGIN_WALL, wording.LOGIN_TITLE, wording.LOGIN),
    _Kind(CONSENT_WALL, wording.CONSENT_TITLE, wording.CONSENT),
    _Kind(OUTAGE, wording.OUTAGE_TITLE, wording.OUTAGE),
)


def find_notice(page: ParsedPage, article: Article, *, is_shell: bool) -> str | None:
    """What the page is, as a phrase for users, if it holds nothing but a wall or a notice."""
    size = sum([block.size for block in page.main_text])
    if size > _LONGEST or article.is_partial:
        return None
    doubt = _story_points(page, article) + (size > _LONG)
    if doubt >= _ENOUGH and size > _LINE:
        return None
    evidence = _Evidence(page, article, size, is_shell)
    if evidence.is_list:
        return None
    points, name = max(((evidence.points(kind), kind.name) for kind in _KINDS), key=lambda scored: scored[0])
    if points - doubt >= _ENOUGH:
        return name
    return EMPTY_PAGE if not is_shell and evidence.is_empty else None


def is_notice_title(title: str) -> bool:
    return any(_title_points(kind.title, [title]) >= _ENOUGH for kind in _KINDS)


def _story_points(page: ParsedPage, article: Article) -> int:
    """A date in the address or a feed says nothing of what the page holds."""
    method = article.published.method if article.published else "url"
    date = 0 if method in ("url", "listing") else 1 if method in ("text", "time") else 2
    return date + bool(article.authors) * (1 + bool(date)) + bool(page.article_entity)


def _title_points(phrases: Phrases, titles: Sequence[str]) -> int:
    """A notice's title says nothing else, while a headline names who or what it is about."""
    share = max((phrases.share_of(spaced(title[:200])) for title in titles), default=0)
    return _ENOUGH if share >= 0.85 else 2 if share >= 0.4 else int(share > 0)


class _Evidence:
    def __init__(self, page: ParsedPage, article: Article, size: int, is_shell: bool) -> None:
        self._page, self._article, self._size, self._is_shell = page, article, size, is_shell
        self._body = page.outline.elements[0].node

    def points(self, kind: _Kind) -> int:
        structure = self._structure(kind.name)
        title = _title_points(kind.title, self._titles)
        text = min(len(kind.text.found_in(self._text)), 2)
        if kind.name == OUTAGE:
            if wording.GONE.occur_in(self._text + spaced(" ".join(self._titles))):
                return 0
            title = _ENOUGH if any(_SERVER_STATUS.match(spaced(each)) for each in self._titles) else title
        if not (structure or title or text):
            return 0
        if kind.name not in (BOT_CHECK, PARKED_DOMAIN) and title < _ENOUGH and self._is_waiting:
            return 0  # its banner or login box is all that there is to see until the story comes
        if kind.name == BOT_CHECK and not (structure or text) and self._is_waiting:
            return 0  # "Just a moment" is also what a splash screen says
        if kind.name == CONSENT_WALL and not structure:
            text, title = min(text, 1), min(title, 2 if self._size > _SHORT else title)  # it may be the privacy policy
        return structure + title + text + self._bareness

    @cached_property
    def is_list(self) -> bool:
        links = (block for block in self._page.outline.blocks if block.link_size >= _HEADLINE)
        headlines = (block for block in links if block.is_link and block.element.role is CONTENT)
        return len(list(islice(headlines, _LIST_LINKS))) == _LIST_LINKS and not self._is_parked_list

    @property
    def _is_parked_list(self) -> bool:
        return len(self._page.html) < _LONGEST_MARKUP and self._has_marker(_PARKING_MARKERS)

    @property
    def is_empty(self) -> bool:
        if any(block.element.role is CONTENT for block in self._page.outline.blocks) or self._link_count:
            return False
        leads_on = self._page.meta.first("refresh") or self._page.declarations("link")
        return not (self._size or leads_on or self._body.css_first(_MEDIA))

    def _structure(self, name: str) -> int:
        if name == BOT_CHECK:
            if self._size <= _LONG and self._has_marker(_CHALLENGE_MARKERS):
                return _ENOUGH if self._size <= _SHORT else 2
            return 2 * (self._is_the_matter(self._body.css(_CAPTCHA)[:5]) and not self._body.css_first("textarea"))
        if name == PARKED_DOMAIN:
            return _ENOUGH if self._has_marker(_PARKING_MARKERS) else int(self._has_marker(_BROKER_MARKERS))
        if name == LOGIN_WALL:
            return 3 * self._is_the_matter(controls.password_fields(self._body))
        if name == CONSENT_WALL:
            if self._is_the_matter(controls.accept_buttons(self._body)):
                return 3 if self._size <= _LONG or wording.CONSENT.occur_in(self._text) else 2
            if self._is_the_matter(controls.choice_forms(self._body)):
                return 2
            is_worded = _title_points(wording.CONSENT_TITLE, self._titles) > 1
            return int(is_worded and self._has_marker(_CONSENT_MARKERS))
        return 2 * (self._refreshes_itself and self._size <= _SHORT and self._link_count <= _FEW_LINKS)

    @cached_property
    def _bareness(self) -> int:
        """What most notices share. A dated brief is short too, and may stand on a bare template."""
        is_unlisted = "noindex" in (self._page.meta.first("robots") or "").lower()
        if self._article.published and self._article.published.method not in ("url", "listing"):
            return is_unlisted
        return min(is_unlisted + (self._size <= _SHORT) + (self._link_count <= _FEW_LINKS), 2)

    def _is_the_matter(self, nodes: list[LexborNode]) -> bool:
        """Whether one of the controls goes with all that the page says, as those of a banner or a sidebar do not."""
        return any(map(self._holds_the_text, controls.boxes_around(self._page, nodes).values()))

    def _holds_the_text(self, box: Element) -> bool:
        blocks = self._page.outline.blocks
        for each in box.lineage():
            if each.hidden:
                return False
            box = each
            if each.covers(self._page.headline) or any(b.size >= _LINE for b in blocks[each.start : each.end]):
                break
        outside = [block for block in self._page.main_text if not box.covers(block)]
        if box.role is not CONTENT and self._page.headline and not box.covers(self._page.headline):
            return False
        return sum(block.size for block in outside) < _LINE

    @cached_property
    def _titles(self) -> list[str]:
        page = self._page
        in_head = _TITLE_PARTS.split((page.title_tag or "")[:200])[0]
        first_line = [block.text for block in page.main_text[:1] if not page.headline and self._size <= _SHORT]
        return list({*filter(None, (self._article.title, page.headline and page.headline.text, in_head)), *first_line})

    @cached_property
    def _text(self) -> str:
        """What the page says. A wall's own names may have kept all of it out of the main text."""
        page = self._page
        said: list[Block] = page.main_text
        if self._size < _LINE:
            said = [block for block in page.outline.blocks[:50] if not block.is_link and block is not page.headline]
            said = [block for block in said if block.element.role is CONTENT] or said
        return spaced(" ".join(block.text for block in said)[:_LONG])

    @cached_property
    def _link_count(self) -> int:
        return sum(link not in ("", "/") and not link.startswith("#") for link in self._hrefs)

    @property
    def _hrefs(self) -> list[str]:
        return [node.attrs.get("href") or "" for node in islice(self._page.landmarks, 200) if node.tag == "a"]

    @cached_property
    def _is_waiting(self) -> bool:
        return self._is_shell and awaits_content(self._page)

    @property
    def _refreshes_itself(self) -> bool:
        return _TIMED_REFRESH.fullmatch(self._page.meta.first("refresh") or "") is not None

    def _has_marker(self, markers: Sequence[str]) -> bool:
        return any(marker in self._markup and marker not in self._shown for marker in markers)

    @cached_property
    def _markup(self) -> str:
        html = self._page.html
        return html.lower() if len(html) <= _LONGEST_MARKUP or self._link_count <= _FEW_LINKS else ""

    @cached_property
    def _shown(self) -> str:
        """A story may quote a vendor's marker."""
        return self._article.text.lower() if self._size > _SHORT else ""

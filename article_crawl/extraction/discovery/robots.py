"""robots.txt, per RFC 9309.

Protego matches the paths. The group is chosen here, because Protego also takes groups that name only a part of the
agent ("article", "Mozilla"), misses "article_crawl/1.0", and lets unknown lines split a group.
"""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass, field
from urllib.parse import quote

from protego import Protego

from article_crawl.core.compression import unpack
from article_crawl.core.text import decode
from article_crawl.core.urls import normalize

MAX_ROBOTS_BYTES = 500 * 1024
LONGEST_DELAY = 7 * 86400.0  # the next fetch of robots.txt waits too, so a mistyped delay must end some day

_RECORD = re.compile(
    r"(?:(?P<agent>user[-_ ]?agent)|(?P<allow>allow)|(?P<disallow>dis{1,2}al{1,2}[oa]w)|(?P<delay>crawl[-_ ]?delay)"
    r"|(?P<sitemap>site-?maps?))(?:\s*:|\s)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[\w-]+|\*(?!\w)")
_BROWSER_PRODUCTS = {"mozilla", "applewebkit", "gecko", "chrome", "safari", "firefox", "version", "mobile"}
_SECONDS = re.compile(r"(\d+(?:[.,]\d*)?|\.\d+)\s*(?:s|secs?|seconds?)?", re.IGNORECASE)
_ASCII = bytes(range(33, 127))
_HIGH_ESCAPE = re.compile(r"%[89A-F][0-9A-F]", re.IGNORECASE)
_HEX_TO_LETTERS = str.maketrans("89ABCDEF", "GHIJKLMN")


@dataclass
class _Group:
    agents: set[str] = field(default_factory=set)
    rules: list[str] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)


class Robots:
    """What one robots.txt asks of one agent, named by its product token or its whole User-Agent string."""

    def __init__(self, body: bytes, url: str, agent: str) -> None:
        groups, sitemaps = _parse(_lines(body))
        token = _product_token(agent)
        ours = [group for group in groups if token in group.agents] or [
            group for group in groups if "*" in group.agents
        ]
        self._rules = Protego.parse("\n".join(["User-agent: *", *(rule for group in ours for rule in group.rules)]))
        self.crawl_delay: float | None = max((delay for group in ours for delay in group.delays), default=None)
        self.sitemaps = tuple(dict.fromkeys(found for link in sitemaps if (found := normalize(link, url))))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(_as_octets(url.partition("#")[0]), "*")


def _lines(body: bytes) -> list[str]:
    data = unpack(body, MAX_ROBOTS_BYTES + 1).data
    # Rules match octets, so bytes that are not UTF-8 must survive: as guessed letters they would forbid other URLs.
    text = decode(data) if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else data.decode("utf-8", "surrogateescape")
    # The zeros and the mark of any other wide encoding would hide every rule, and so allow everything.
    lines = re.split(r"\r\n|[\r\n]", text.replace("\0", "").removeprefix("\udcfe\udcff"))
    # Half a rule would cover more than the whole one.
    return lines[:-1] if len(data) > MAX_ROBOTS_BYTES else lines


def _parse(lines: list[str]) -> tuple[list[_Group], list[str]]:
    groups = [_Group()]  # the first collects rules that name no agent
    sitemaps = []
    closed = True
    for whole_line in lines:
        group = groups[-1]
        # By the RFC only a rule ends a list of agents, but a paragraph that sets only a delay is meant to stand alone.
        closed = closed or (bool(group.delays) and not whole_line.strip())
        line = whole_line.partition("#")[0].strip().lstrip("\ufeff")
        record = _RECORD.match(line)
        if record is None:
            continue
        value = line[record.end() :].strip()
        if record["agent"]:
            if closed:
                groups.append(_Group())
                closed = False
            tokens = (_TOKEN.match(name.strip()) for name in value.lower().split(","))
            groups[-1].agents.update(token[0] for token in tokens if token)
        elif record["allow"] or record["disallow"]:
            closed = True
            group.rules.append(_rule(value, allow=bool(record["allow"])))
        elif record["delay"]:
            if seconds := _SECONDS.fullmatch(value):
                group.delays.append(min(float(seconds[1].replace(",", ".")), LONGEST_DELAY))
        elif value:
            sitemaps.append(value)
    return groups, sitemaps


def _rule(pattern: str, *, allow: bool) -> str:
    pattern = _as_octets(pattern)
    if not allow:
        return f"Disallow: {pattern}"
    # Without the star, Protego would allow the directory of an index.html as well.
    return f"Allow: {pattern}*" if pattern.endswith("/index.html") else f"Allow: {pattern}"


def _as_octets(text: str) -> str:
    """Respell non-ASCII octets so that Protego leaves them alone: it takes all that are not UTF-8 for the same one."""
    escaped = quote(text, safe=_ASCII, errors="surrogateescape")
    return _HIGH_ESCAPE.sub(lambda escape: escape[0].upper().translate(_HEX_TO_LETTERS), escaped)


def _product_token(agent: str) -> str:
    agent = agent.lower()
    if compatible := re.search(r"compatible;\s*([\w-]+)", agent):
        return compatible[1]
    products: list[str] = re.findall(r"(?:^|\s)([\w-]+)", re.sub(r"\([^()]*\)", " ", agent))
    return next((product for product in products if product not in _BROWSER_PRODUCTS), "*")

"""A forgiving scanner for the few XML tags that a reader wants.

Real listings are often ill-formed, and a recovering XML parser then drops text from URLs or nests the rest of the
file inside one unclosed tag. This scanner builds no tree, expands no declared entity and loads nothing. Its
patterns never backtrack past a "<", so time is linear.
"""

import re
from collections.abc import Iterator
from html.entities import html5
from typing import NamedTuple

_COMMENT = r"!--.*?(?:-->|\Z)"
_CDATA = r"!\[CDATA\[.*?(?:\]\]>|\Z)"
_ATTRIBUTES = r"""(?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+"""

_CONTENT = re.compile(rf"(?:[^<]++|<{_CDATA}|<{_COMMENT})*+(?=<)", re.DOTALL)
_ESCAPED = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)\]\]>|<!--.*?-->"
    r"|&(?:#(?P<decimal>[0-9]{1,7})|#[xX](?P<hex>[0-9a-fA-F]{1,6})|(?P<name>\w{2,32}));",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_LONGEST_INNER_TEXT = 2000


class Tag(NamedTuple):
    name: str  # lower case, without its prefix
    prefix: str
    opens: bool
    closes: bool  # <empty/> both opens and closes
    match: re.Match[str]

    def attributes(self) -> dict[str, str]:
        found = _ATTRIBUTE.findall(self.match["attributes"].removesuffix("/"))
        return {name.lower(): _unescape(double or single or bare) for name, double, single, bare in found}

    def text(self) -> str:
        """Return the text up to the next tag, or nothing if the file is cut off within it."""
        content = None if self.closes else _CONTENT.match(self.match.string, self.match.end())
        return _unescape(content[0]).strip() if content else ""

    def inner_text(self) -> str:
        """Return the start of all that the element holds, with its tags: an Atom title may be XHTML."""
        end = self.match.end()
        content = "" if self.closes else self.match.string[end : end + _LONGEST_INNER_TEXT]
        closing = re.search(rf"</(?:[\w.-]++:)?+{self.name}\s*+>", content, re.IGNORECASE)
        return _unescape(content[: closing.start()]).strip() if closing else self.text()


class Scanner:
    """Finds the tags with the given names under any prefix, outside comments and CDATA."""

    def __init__(self, *names: str) -> None:
        self._pattern = re.compile(
            rf"<(?:{_COMMENT}|{_CDATA}|(?P<end>/?+)(?:(?P<prefix>[\w.-]++):)?+(?P<name>{'|'.join(names)})"
            rf"(?=[\s/>])(?P<attributes>{_ATTRIBUTES})>)",
            re.DOTALL | re.IGNORECASE | re.ASCII,
        )

    def scan(self, text: str, start: int = 0) -> Iterator[Tag]:
        for match in self._pattern.finditer(text, start):
            end, prefix, name, attributes = match.groups("")
            if name:
                yield Tag(name.lower(), prefix, not end, bool(end) or attributes.endswith("/"), match)


def _unescape(text: str) -> str:
    # html.unescape would turn the query "?a=1&copy=2" into "?a=1©=2".
    return _ESCAPED.sub(_replacement, text) if "&" in text or "<" in text else text


def _replacement(match: re.Match[str]) -> str:
    if match["name"]:
        return html5.get(f"{match['name']};", match[0])
    if match["decimal"] or match["hex"]:
        code = int(match["decimal"]) if match["decimal"] else int(match["hex"], 16)
        return chr(code) if code <= 0x10FFFF else match[0]
    return match["cdata"] or ""

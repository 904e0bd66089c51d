"""Learns which shapes of URL hold a host's articles, from what their pages turned out to be.

A shape keeps the names of a path's directories, and reduces the rest to kinds: /etiqueta/puerto.html is
/etiqueta/w.html. Its outline, /w/w.html, has no names at all. It hears only of the first page of each of its shapes,
and so tells what to expect of a shape that is still untried.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from article_crawl.core import tool_urls, url_shapes

MOST_SHAPES = 1000  # of one host; beyond that, only outlines that it already has learn
MEMORY = 64  # pages; older ones fade
BARREN_SHARE = 0.25
FRUITFUL_SHARE = 0.5
FEWEST_ARTICLES = 2
PATIENCE = 4  # with a shape that looks like an article's. A verdict only orders the queue, so it may be hasty.
_LONG_NAME = 40  # characters, as escaped: a headline in a script without spaces
_LONGEST_NAME = 200
_NAMED_DIRECTORIES = 3
_ESCAPE = re.compile(r"%[0-9A-F]{2}")
_ENDING = re.compile(r"\.[a-z]{2,5}$")
_INDEX = re.compile(r"(?<=./)index\.[a-z]+$")
_has_digit = re.compile(r"\d").search


class Standing(IntEnum):
    """These numbers are stored."""

    UNKNOWN = 0
    BARREN = 1
    FRUITFUL = 2


class Shape(NamedTuple):
    name: str
    outline: str
    patience: int  # the pages that it takes to find it barren


class Harvest(NamedTuple):
    """What the pages of a shape have been."""

    pages: int = 0
    share: float = 0  # of articles
    standing: int = Standing.UNKNOWN


def shape_of(path: str, has_headline: bool) -> Shape:
    """URLs that came with a headline are kept apart, as /pier and /contact differ in nothing else."""
    address, _, query = _INDEX.sub("", path).partition("?")
    above, _, leaf = address.rstrip("/").rpartition("/")
    named, plain = _directories(above)
    kind = _kind(leaf)
    ending = "/" if address.endswith("/") else found[0] if (found := _ENDING.search(leaf)) else ""
    named += tool_urls.namespace(path) + (leaf if query and ending[:1] == "." else kind + ending)
    plain += kind[:1] + ending
    if query:
        pairs = sorted(pair.partition("=") for pair in query.split("&"))
        # One of several parameters may say what the script is to show: view=story.
        named += "?" + "&".join(f"{key}={value if _is_switch(value, len(pairs)) else ''}" for key, _, value in pairs)
        plain += "?" + "&".join(key for key, _, _ in pairs)
    mark = "headline " if has_headline else ""
    is_likely = has_headline or kind in ("s", "N") or _has_digit(query)
    return Shape((mark + named)[:_LONGEST_NAME], f"any {mark}{plain}"[:_LONGEST_NAME], PATIENCE if is_likely else 1)


def after(harvest: Harvest, is_article: bool, patience: int) -> Harvest:
    """Between the two shares a shape keeps its standing, so that the queue is not sorted over and over."""
    pages = min(harvest.pages + 1, MEMORY)
    share = harvest.share + (is_article - harvest.share) / pages
    if share >= FRUITFUL_SHARE:
        return Harvest(pages, share, Standing.FRUITFUL if round(share * pages) >= FEWEST_ARTICLES else Standing.UNKNOWN)
    return Harvest(pages, share, Standing.BARREN if share < BARREN_SHARE and pages >= patience else harvest.standing)


def standing_of(own: Harvest, outline: Harvest) -> Standing:
    """The outline decides until the shape's own pages do, or contradict it."""
    is_contradicted = own.pages and (own.share >= FRUITFUL_SHARE) != (outline.standing == Standing.FRUITFUL)
    return Standing(own.standing if own.standing or is_contradicted else outline.standing)


@lru_cache(maxsize=1024)
def _directories(above: str) -> tuple[str, str]:
    names = above.split("/")[1:]
    kinds = [_kind(name) for name in names]
    kept = [
        url_shapes.template(name) if kind[:1] == "w" and place < _NAMED_DIRECTORIES else kind
        for place, (name, kind) in enumerate(zip(names, kinds, strict=True))
    ]
    return "/".join(["", *kept, ""]), "/".join(["", *kinds, ""])


def _kind(segment: str) -> str:
    """N is an id, s a slug of three words or more, w anything shorter, and wN that with a small number in it."""
    stem = _ENDING.sub("", segment)
    if stem.isdigit() or not stem:
        return "N" if stem else ""
    if stem.count("-") + stem.count("_") >= 2 or len(stem) > _LONG_NAME:
        return "s"
    digits = sum(map(str.isdigit, _ESCAPE.sub("", stem)))
    return "N" if digits > 3 else "wN" if digits else "w"


def _is_switch(value: str, parameters: int) -> bool:
    return parameters > 1 and value.isalpha() and value.islower()

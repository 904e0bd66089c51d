"""Finds the list of results on a page that no profile describes."""

import re
from collections import Counter, defaultdict
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from article_crawl.sources.search_archive.links import headline_weight, lineage, names_of, target_of

_FURNITURE_NAME = re.compile(
    r"(?:^| )(?:(?:site|page|main|global|right|left)-)?"
    r"(?:nav|navbar|navigation|menu|footer|contentinfo|banner|masthead|sidebar|complementary|rail|breadcrumbs?)(?: |$)"
    r"|\b(?:most-(?:read|popular|viewed)|trending|popular|recommended|related|pagination|pager|facets?|cookie)\b"
)
_RESULT_NAME = re.compile("result|search|treffer")
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*(?:\d\w*[A-Za-z]\w*)?")  # not post-123
_PASSING_CLASS = re.compile("first|last|odd|even|active|load|^(?:is|has|tag|category|format)-")
_LEAST_WEIGHT = 0.2
_MOST_LINKS = 3000
_DEEPEST = 60

_Chain = list[LexborNode]  # from a node up to the body


def is_furniture(chain: _Chain) -> bool:
    for node in chain:
        if node.tag in ("nav", "aside", "footer", "select", "noscript") or "hidden" in node.attributes:
            return True
        if _FURNITURE_NAME.search(names_of(node)):
            return True
        if node.tag == "header":
            is_in_item = any(outer.tag in ("article", "li", "main") for outer in lineage(node))
            if not is_in_item and not (node.parent and _RESULT_NAME.search(names_of(node.parent))):
                return True
    return False


def result_selector(tree: LexborHTMLParser, url: str, base: str) -> str | None:
    """A selector for the largest family of headlines, which also fits those that are yet to be loaded."""
    families: dict[tuple[str | None, ...], dict[str, tuple[_Chain, float]]] = defaultdict(dict)
    for anchor in tree.css("a[href]")[:_MOST_LINKS]:
        target = target_of(anchor, base)
        if target is None or _is_same_search(target, url):
            continue
        chain = list(islice(lineage(anchor), _DEEPEST))
        if (weight := headline_weight(anchor, target)) >= _LEAST_WEIGHT and not is_furniture(chain):
            weight *= 3 if any(_RESULT_NAME.search(names_of(node)) for node in chain[:6]) else 1
            families[tuple(node.tag for node in chain)].setdefault(target, (chain, weight))
    lists = [found for family in families.values() for found in _lists(list(family.values()))]
    items, weight = max(lists, key=lambda found: found[1], default=([], 0))
    return _selector(tree, items) if weight >= 1 else None


def _is_same_search(target: str, url: str) -> bool:
    """Another page, order or filter of it. Articles such as /?p=12 share only the path."""
    (path, _, query), (own_path, _, own_query) = target.partition("?"), url.partition("?")
    return target == url or (path == own_path and not set(query.split("&")).isdisjoint(own_query.split("&")))


def _lists(headlines: list[tuple[_Chain, float]]) -> list[tuple[list[_Chain], float]]:
    """Widens headlines to their results, and parts those that stand in unlike containers."""
    chains = [chain for chain, _ in headlines]
    level = 0
    while level + 1 < len(chains[0]) and chains[0][level].tag not in ("li", "article", "tr"):
        parents = {chain[level + 1].mem_id for chain in chains}
        if len(parents) < len(chains) or (len(chains) == 1 and level == 2):
            break
        level += 1
    lists: dict[tuple[str, ...], list[tuple[_Chain, float]]] = defaultdict(list)
    for chain, weight in headlines:
        lists[tuple(_step([node]) for node in chain[level + 2 :])].append((chain[level:], weight))
    return [([chain for chain, _ in found], sum(weight for _, weight in found)) for found in lists.values()]


def _selector(tree: LexborHTMLParser, items: list[_Chain]) -> str:
    """The shortest that matches nothing in the page's furniture or within a result."""
    own = {chain[0].mem_id for chain in items}
    containers = {chain[1].mem_id for chain in items if len(chain) > 1}
    steps: list[str] = []
    for level in range(len(items[0])):
        steps.insert(0, _step([chain[level] for chain in items]))
        selector = " > ".join(steps)
        others = (node for node in tree.css(selector) if node.mem_id not in own)
        if not selector.isalnum() and all(node.parent and node.parent.mem_id in containers for node in others):
            return selector
    usual = {_step([node]) for chain in items for node in chain}
    strangers = {"nav", "aside", "footer"}
    for node in tree.css(selector):
        if node.parent and node.parent.mem_id not in containers:
            marks = (_step([outer]) for outer in lineage(node.parent))
            strangers.update(islice((mark for mark in marks if mark not in usual and not mark.isalnum()), 1))
    exclusions = ", ".join(f"{mark} *" for mark in sorted(strangers - usual))
    return f"{selector}:not({exclusions})" if exclusions else selector


def _step(nodes: list[LexborNode]) -> str:
    """What the nodes have in common."""
    marks: Counter[str] = Counter()
    for node in nodes:
        attributes = node.attributes
        classes = [name for name in (attributes.get("class") or "").split() if not _PASSING_CLASS.search(name)]
        marks.update(f".{name}" for name in dict.fromkeys(classes) if _PLAIN_NAME.fullmatch(name))
        for name in ("id", "data-testid"):
            if _PLAIN_NAME.fullmatch(value := attributes.get(name) or ""):
                marks[f'[{name}="{value}"]'] += 1
    tag = nodes[0].tag or ""
    shared = [mark for mark, count in marks.items() if count == len(nodes)]
    return (tag if re.fullmatch(r"[a-z][a-z\d-]*", tag) else "*") + "".join(shared[:1])

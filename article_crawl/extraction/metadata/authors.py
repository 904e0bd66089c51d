"""The authors: the best of the bylines that the metadata declares and the page shows."""

import re
from collections.abc import Iterator
from itertools import islice, permutations

from article_crawl.extraction.metadata.bylines import Sighting, is_plain_byline, visible_bylines
from article_crawl.extraction.metadata.names import is_agency, looks_personal, split_names
from article_crawl.extraction.metadata.ranking import Candidate, best, fitted_weights
from article_crawl.extraction.metadata.site import Site
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import words
from article_crawl.extraction.tree.jsonld import Entity, types

Names = tuple[str, ...]

_AUTHOR_KEY = re.compile(r"(?:authors?(?:[_:.-]?name)?|^dc(?:terms)?[.:]creator|byline)$")
_KEY_ENDINGS = ("author", "authors", "name", "creator", "byline")  # much quicker to look for
_WRITTEN_BY = re.compile(r"written|author|verfasst|geschrieben|écrit|escrito|scritto|geschreven|skrevet|napisane", re.I)
_META_FEATURES = {"author": "meta author", "twitter:data1": "twitter card"}
_CREDITING = {"declared", "sign-off", "source line", "bare name beside a date"} | {
    source + where
    for source in ("class", "profile link", "lead-in", "inner lead-in")
    for where in ("", " in furniture")
}
_MAX_AUTHORS = 50
_MAX_CANDIDATES = 30


def find_authors(page: ParsedPage) -> Names:
    if names := split_names(page.meta.first("byl") or ""):  # the byline as printed
        usual = {name.upper(): name for byline in page.meta.all("author") for name in split_names(byline)}
        return tuple(usual.get(name.upper(), name) for name in names)
    return best(author_candidates(page), fitted_weights("authors")) or ()


def author_candidates(page: ParsedPage) -> list[Candidate[Names]]:
    """Unless the metadata names someone, one candidate is "nobody", which wins when the rest are too weak."""
    site = page.site
    found: dict[frozenset[str], Candidate[Names]] = {}
    for sighted, features in _sightings(page, site):
        names = tuple({name.casefold(): name for name in sighted[:_MAX_AUTHORS]}.values())
        others = tuple(name for name in names if not site.is_called(name))
        if not all(map(is_agency, others)):  # beside a writer, the site's name is an affiliation
            names = others
        if key := frozenset(words(" ".join(names))):
            candidate = found.setdefault(key, Candidate(names))
            candidate.features |= features
            if candidate.value[0].isupper():  # another source may have the usual spelling
                candidate.value = names
    credible = ((key, candidate) for key, candidate in found.items() if not _is_mere_phrase(candidate))
    found = dict(islice(credible, _MAX_CANDIDATES))
    for (few, inner), (many, outer) in permutations(found.items(), 2):
        if few < many:
            more = "names" if len(outer.value) > len(inner.value) else "words"
            inner.features.add(f"another has more {more}")
            outer.features.add(f"has more {more} than another")
    for candidate in found.values():
        candidate.features.update(_shape(candidate.value, site))
    candidates = list(found.values())
    is_declared = any("declared" in candidate.features for candidate in candidates)
    return candidates if is_declared else [*candidates, Candidate((), {"nobody"})]


def _sightings(page: ParsedPage, site: Site) -> list[Sighting]:
    """Searching the page is the costly part, and needless when two sources agree on people's full names."""
    declared = [sighting for sighting in (*_in_jsonld(page, site), *_in_meta(page, site)) if sighting[0]]
    if declared and all(names == declared[0][0] for names, _ in declared):
        names = declared[0][0]
        are_people = all(looks_personal(name) and not site.resembles(name) for name in names)
        if are_people and (len(declared) > 1 or is_plain_byline(page, names)):
            return declared
    return [*declared, *visible_bylines(page)]


def _is_mere_phrase(candidate: Candidate[Names]) -> bool:
    """A line of capitalised words is a byline only beside a date, or when something else names the same people."""
    return candidate.features.isdisjoint(_CREDITING)


def _in_jsonld(page: ParsedPage, site: Site) -> Iterator[Sighting]:
    jsonld = page.jsonld
    pages = (entity for entity in jsonld.entities if any(name.endswith("page") for name in types(entity)))
    article = page.article_entity
    twins = (entity for entity in jsonld.articles if entity.get("headline") == article.get("headline"))
    for entity in article, *islice(twins, 3), *islice(pages, 3):
        authors = (jsonld.values(entity, "author") or jsonld.values(entity, "creator"))[:_MAX_AUTHORS]
        people = [author if isinstance(author, dict) else {"name": author} for author in authors]
        if names := [name for person in people for name in _names_of(page, person, site)]:
            is_news = any("news" in name for name in types(entity))
            yield names, {"declared", "json-ld", "json-ld of news" if is_news else "json-ld of another page"}
            return


def _names_of(page: ParsedPage, person: Entity, site: Site) -> list[str]:
    strings = page.jsonld.strings
    bylines = strings(person, "name") or [" ".join(strings(person, "givenName") + strings(person, "familyName"))]
    return _declared_names(bylines, site)


def _declared_names(bylines: list[str], site: Site) -> list[str]:
    """A site's name stays whole, though it may look like a number or a list: "24 Heures", "Town & Country"."""
    return [
        name
        for byline in bylines[:_MAX_AUTHORS]
        for name in ([byline] if _is_site(byline, site) else split_names(byline))
    ]


def _is_site(byline: str, site: Site) -> bool:
    return site.is_called(byline) and not any(mark in byline for mark in "@/|")


def _in_meta(page: ParsedPage, site: Site) -> Iterator[Sighting]:
    meta = page.meta
    if credited := meta.microdata("author"):
        yield _declared_names([credited], site), {"declared", "microdata"}
    keys = [key for key in meta.names if key.endswith(_KEY_ENDINGS) and _AUTHOR_KEY.search(key)][:10]
    if _WRITTEN_BY.search(meta.first("twitter:label1") or ""):
        keys.append("twitter:data1")
    for key in keys:
        names = _declared_names(meta.all(key), site)
        yield names, {"declared", _META_FEATURES.get(key, "other meta")}


def _shape(names: Names, site: Site) -> Iterator[str]:
    if all(map(site.resembles, names)):
        yield "the site itself"
    elif all(map(is_agency, names)):
        yield "agency"
    elif all(map(looks_personal, names)):
        yield "full names"
    elif any(name.count(" ") > 2 for name in names):
        yield "wordy"
    if len(names) > 1:
        yield "several names" if len(names) < 4 else "many names"
    if names[0].islower():
        yield "lower case"

"""Turns a byline into separate clean names."""

import re

_BY = r"(?:(?:written|posted|story|words|reporting|text|geschrieben)\s)?(?:by|von|par|por|door|av|af|di|przez)\b:?"
_LABEL = r"(?:authors?|autor(?:in|en|a)?|auteur|text|автор|作者|记者|文)\s?[:：/]"
LEAD_IN = re.compile(rf"(?:{_BY}\s|{_LABEL})\s?", re.I)

_ADDRESS = re.compile(r"https?://\S+|www\.\S+|\S*@\S+|\([^()]*\)")
_SEPARATOR = re.compile(r"[,;|/•·、，]|\s(?:and|und|et|y|och|и|&|[-–—])\s")
_TAIL = re.compile(r"\s(?:on|am|le|in|for|für|at|published|updated|posted)\s.*|\s\S*\d.*")
_NOT_A_NAME = re.compile(
    r"\b(?:staff|writers?|reporters?|correspondents?|editors?|columnist|contributor|redakteur(?:in)?|journaliste?"
    r"|korrespondent(?:in)?|admin|administrator|authors?|autor|follow|share|e-?mail|contact|message|comments?"
    r"|published|updated|posted|read|more|about|posts|twitter|facebook)\b",
    re.I,
)
_MAX_BYLINE = 300
_MAX_WORDS = 5


def split_names(byline: str) -> list[str]:
    names: list[str] = []
    for part in _SEPARATOR.split(_ADDRESS.sub(" ", byline[:_MAX_BYLINE])):
        part = " ".join(part.split())
        if lead_in := LEAD_IN.match(part):
            part = part[lead_in.end() :]
        name = _TAIL.sub("", part).strip(" :-–—")
        if name in ("Jr.", "Jr", "Sr.") and names:
            names[-1] += f", {name}"
        elif _is_name(name):
            names.append(name)
    return names


def _is_name(text: str) -> bool:
    return len(text) > 1 and text[0].isalpha() and len(text.split()) <= _MAX_WORDS and not _NOT_A_NAME.search(text)

"""Cuts the sentence around a citation out of its text."""

import re

REACH = 300  # characters on either side of the citation, at most
_BYTES = 4 * REACH + 4
_STOP = re.compile(r"[.!?…؟۔।。！？](?:(?<=[。！？])[」』”’）]*|[\"'”’»)\]]*(?= ))")
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof gen lt col sgt maj capt cmdr adm brig gov sen rep rev hon pres amb supt det "  # noqa: SIM905
    "st mt ft jr sr inc corp co ltd bros dept univ ave blvd vs vol fig approx cf "
    "jan feb aug sep sept oct nov dec calif fla mme mlle sra dra hr fr nr bzw ca".split()
)
_is_initials = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]").fullmatch


def sentence_around(text: bytes, start: int, end: int) -> str:
    """A sentence never spans paragraphs. Where a long one is cut, it has an ellipsis."""
    first, last = max(start - _BYTES, 0), end + _BYTES
    first = text.rfind(b"\n", first, start) + 1 or first
    line_end = text.find(b"\n", end, last)
    before = text[first:start].decode(errors="ignore")[-REACH - 1 :]
    cited = text[start:end].decode(errors="ignore")
    after = text[end : last if line_end < 0 else line_end].decode(errors="ignore")[: REACH + 1]
    passage = before + cited + after
    opening, closing = 0, None
    for stop in reversed(list(_STOP.finditer(passage, 0, len(before)))):
        if _ends_sentence(passage, stop):
            opening = stop.end()
            break
    for stop in _STOP.finditer(passage, len(before)):
        if stop.end() >= len(before) + len(cited) and _ends_sentence(passage, stop):
            closing = stop.end()
            break
    sentence = passage[opening:closing].strip()
    if not opening and len(before) > REACH:
        sentence = "…" + sentence[sentence.find(" ", 0, 30) + 1 :]
    if closing is None and len(after) > REACH:
        space = sentence.rfind(" ", -30)
        sentence = sentence[: space if space > 0 else None] + "…"
    return sentence


def _ends_sentence(passage: str, stop: re.Match[str]) -> bool:
    following = passage[stop.end() + 1 : stop.end() + 2]
    if stop[0][0] in "。！？":
        return True
    if following.islower():
        return False
    if stop[0] != ".":
        return True
    word = passage[passage.rfind(" ", 0, stop.start()) + 1 : stop.start()].lstrip("\"'“‘([").rpartition("-")[2]
    if word == "No":
        return not following.isdigit()
    return word.lower() not in _ABBREVIATIONS and not _is_initials(word)

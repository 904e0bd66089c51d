"""Words, spellings and sentences in any script.

Texts are UTF-8 bytes and positions count bytes, as decoding every article would cost more than searching it.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import product

_LOOK_ALIKES = ("'’‘ʼ`´׳", '"”“״', "-‐‑–־")
_TO_ASCII = {ord(other): alike[0] for alike in _LOOK_ALIKES for other in alike[1:]}
_WORD = re.compile(r"[^ -]+")
_SMALL_WORD = re.compile(r"\b(?:the|of|and|for|in|on|al|el|la|le|les|il|de|del|della|du|der|die|das|het)(?=[ -])", re.I)
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_ODD_SPACE = re.compile(r"[^\S\n]{2,}|[^\S \n]")
_has_odd_punctuation = re.compile(rb"\xe2(?:\x80[\x80-\x8b\x8e\x8f\xaa-\xaf]|\x81[\xa0\xa6-\xa9])").search
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
# Hebrew and Arabic write "and", "in", "to" and the like as the first letters of the next word.
_PROCLITICS = re.compile(r"(?<!\w)(?:ו?(?:כ?ש)?[בכלמ]?ה?|[وف]?[بكل]?)$")
_SHORTEST_WITH_PROCLITIC = 4
REACH = 300  # characters on either side of the citation, at most
_BYTES = 4 * REACH + 4
_STOP = re.compile(r"[.!?…؟۔।。！？](?:(?<=[。！？])[」』”’）]*|[\"'”’»)\]]*(?= ))")
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof gen lt col sgt maj capt cmdr adm brig gov sen rep rev hon pres amb supt det "  # noqa: SIM905
    "st mt ft jr sr inc corp co ltd bros dept univ ave blvd vs vol fig approx cf "
    "jan feb aug sep sept oct nov dec calif fla mme mlle sra dra hr fr nr bzw ca".split()
)
_is_initials = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]").fullmatch


def plain(text: str) -> str:
    """Without invisible characters, with single ordinary spaces, and with accents joined to their letters."""
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def plain_bytes(text: bytes) -> bytes:
    """Like `plain`, but quick for an extracted text, which seldom has anything to change."""
    is_odd = (
        (b"\xc2" in text and (b"\xc2\xa0" in text or b"\xc2\xad" in text))
        or b"\xcc" in text  # starts the common combining accents
        or (b"\xe2" in text and _has_odd_punctuation(text))
    )
    return plain(text.decode(errors="replace")).encode() if is_odd else text


def spellings(alias: str, ignore_case: bool = False) -> set[str]:
    """The ways in which a text may write an alias. With `ignore_case`, the caller folds the case of ASCII letters."""
    base = alias.translate(_TO_ASCII)
    cased = _cases(base) | ({base.lower(), base.capitalize(), base.title()} if ignore_case else set())
    used = [alike for alike in _LOOK_ALIKES if alike[0] in base]
    tables = [{ord(alike[0]): mark for alike, mark in zip(used, marks, strict=True)} for marks in product(*used)]
    return {alias} | {spelling.translate(table) for spelling in cased for table in tables}


def _cases(alias: str) -> set[str]:
    """Keeps the capitals that tell "the Sun" from "The sun", and "WHO" from "Who"."""
    if alias.isupper() and " " not in alias:
        return {alias}
    cases = {alias, alias.upper()}
    for spelling in (alias, _WORD.sub(lambda word: word[0].capitalize(), alias)):
        lowered = _SMALL_WORD.sub(lambda word: word[0].lower(), spelling)
        cases.add(spelling)
        if lowered != lowered.lower():
            cases |= {lowered, spelling[0] + lowered[1:]}
    return cases


@lru_cache(maxsize=20_000)
def is_spaced_letter(character: str) -> bool:
    """Whether it belongs to a word, in a script that puts spaces between words."""
    is_letter = character.isalnum() or character == "_" or unicodedata.category(character) in ("Mn", "Mc")
    is_decoration = character in "ʼ\ufe0e\ufe0f" or unicodedata.category(character) == "No"  # such as a footnote's ¹
    return is_letter and not is_decoration and not unicodedata.name(character, "").startswith(_UNSPACED)


def is_whole(text: bytes, start: int, end: int, found: str) -> bool:
    """Whether `found`, which is at these positions, is not part of a longer word."""
    if text[start - 1 : start] == b" " and text[end : end + 1] in b" ,.":
        return True
    if start and is_spaced_letter(found[0]):
        before = text[max(start - 16, 0) : start].decode(errors="ignore")
        if before and is_spaced_letter(before[-1]) and not _has_proclitic(before, found):
            return False
    after = text[end : end + 4].decode(errors="ignore")[:1]
    if not after or not is_spaced_letter(after) or not is_spaced_letter(found[-1]):
        return True
    return "가" <= after <= "힣"  # Korean writes its particles at the end of the name


def _has_proclitic(before: str, found: str) -> bool:
    return len(found) >= _SHORTEST_WITH_PROCLITIC and not before.isascii() and bool(_PROCLITICS.search(before))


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

"""Turns text into the words that search compares: without case, accents or punctuation.

The index forgets a text by being given the same tokens again, so a change here needs a migration that rebuilds it.
"""

import re
import unicodedata
from operator import add

# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words, and Korean joins particles to them.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u9fff\uac00-\ud7ff\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(f"[{UNSPACED}]+|[^ {UNSPACED}]+")
_BEYOND_ASCII = re.compile("[^\x00-\x7f][^A-Za-z]*")
# Accents, the optional vowels of Hebrew, Arabic and Syriac, and variation selectors. Other marks spell the word.
_OPTIONAL_MARK = re.compile("[\u0300-\u074f\u08d3-\u08ff\u1ab0-\u1dff\u20d0-\u20ff\ufb1e-\ufe2f\U000e0100-\U000e01ef]")
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
# Letters that Unicode does not take apart, but that people type for each other.
_RESPELLED = {
    **dict(zip("øłđðħıŧ", "olddhit", strict=True)),
    **{"æ": "ae", "œ": "oe", "þ": "th", "ʼ": " ", "ʻ": " ", "\u0640": ""},
    **dict(zip("ךםןףץ", "כמנפצ", strict=True)),
    **dict(zip("ٱىیکة", "اييكه", strict=True)),
}


class _Folding(dict[int, str]):
    """What each character counts as. It is worked out on first sight."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _EMOJI.match(character):
            folded = f" {character} "
        elif unicodedata.category(character)[0] in "PS":  # checked before NFKD, which turns ™ into letters
            folded = " "
        else:
            parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
            folded = "".join(map(_fold_part, parts))
        self[code] = folded
        return folded


def _fold_part(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or (category[0] == "M" and _OPTIONAL_MARK.match(character)):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    return _RESPELLED.get(character, character) if category[0] in "LMN" or category == "Cn" else " "


FOLDING = _Folding()


def words_of(text: str) -> tuple[str, ...]:
    """A run of an unspaced script is one word."""
    return tuple(_WORD.findall(_fold(text)))


def is_unspaced(word: str) -> bool:
    return _UNSPACED_RUN.match(word) is not None


def pairs_of(run: str) -> list[str]:
    """A token for each character: itself and the next. Any part of the run is then a phrase of these."""
    return [*map(add, run, run[1:]), run[-1]]


def tokens_of(text: str) -> str:
    """The text to index. ASCII is left as it is, because the database's tokenizer folds it several times faster."""
    return text if text.isascii() else _BEYOND_ASCII.sub(_tokenize, text)


def _tokenize(stretch: re.Match[str]) -> str:
    folded = _fold(stretch[0])
    return folded if folded.isascii() else _UNSPACED_RUN.sub(lambda run: f" {' '.join(pairs_of(run[0]))} ", folded)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(FOLDING))

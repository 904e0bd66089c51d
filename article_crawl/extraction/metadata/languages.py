"""Guesses a text's language from its script and its commonest words, or declines to."""

import re
from collections import Counter

from article_crawl.extraction.strings import words

# The first row with enough letters wins, so Japanese kana come before the ideographs shared with Chinese.
_SCRIPTS = [
    (language, f"[{letters}]", share)  # compiled on first use, as nearly every page declares its language
    for language, letters, share in (
        ("ja", "\u3040-\u30ff", 0.1),
        ("ko", "\uac00-\ud7af", 0.3),
        ("zh", "\u4e00-\u9fff", 0.3),
        ("el", "\u0370-\u03ff", 0.4),
        ("hy", "\u0530-\u058f", 0.4),
        ("he", "\u0590-\u05ff", 0.4),
        ("bn", "\u0980-\u09ff", 0.4),
        ("ta", "\u0b80-\u0bff", 0.4),
        ("te", "\u0c00-\u0c7f", 0.4),
        ("th", "\u0e00-\u0e7f", 0.4),
        ("ka", "\u10a0-\u10ff", 0.4),
    )
]
_COMMON_WORDS = {
    "en": "the and of to is that was with for it are have has this from in a on",
    "de": "der die und das ist nicht mit den von zu ein eine auf für sich auch dem im in es des",
    "fr": "le la les des et est une du dans que pour qui pas sur au de en un à il",
    "es": "el la los las y que del por una con para es se su al de en un a no más",
    "pt": "o os as e que do da em não uma com para dos no na de um a se por é",
    "it": "il di che e è la per non una del della con sono gli nel un a in le ha si",
    "nl": "de het een en van is dat niet op voor met zijn te ook aan in die er",
    "sv": "och att det som är på för med inte av till den har ett jag i en om",
    "da": "og at det som er på for med ikke af til den har et jeg i en om blev efter hvad nu sig",
    "no": "og at det som er på for med ikke av til den har et jeg i en om ble etter hva nå seg å",
    "fi": "ja on ei että oli se hän mutta myös ovat kun mukaan tai sen",
    "pl": "i w nie na się z że do jest to o jak po przez od a",
    "cs": "a v se na je že s z do to o ale pro jako který podle také",
    "hu": "a az és hogy nem is egy meg volt de már csak szerint",
    "ro": "și şi în de la cu că pe nu este din pentru care un o a",
    "tr": "ve bir bu için ile da de olarak çok daha olan gibi sonra",
    "id": "yang dan di dengan untuk dari ini itu tidak pada akan dalam ke",
    "vi": "và của là có không được trong cho các người những với một",
    "ru": "и в не на что с по как это из к он был также от за",
    "uk": "і в не на що з по як це із до він був також від за у та",
    "bg": "и в не на че с по като това от за се да е са ще",
    "ar": "في من على أن إلى عن التي الذي مع هذا كان",
    "fa": "و در به از که این را با است برای آن",
    "ur": "کے میں کی ہے اور سے کو نے کا پر ہیں",
    "hi": "के में की है और से को ने का पर हैं",
}
_VOCABULARIES = {language: frozenset(common.split()) for language, common in _COMMON_WORDS.items()}
_PUNCTUATION = re.compile(r"[.,;:!?()\"“”„«»،।]")
_SAMPLE = 2000
_MIN_DISTINCT = 4
_MIN_SHARE = 0.12


def guess_language(text: str) -> str | None:
    sample = text[:_SAMPLE]
    if not sample.isascii():
        letters = sum(map(len, words(sample)))
        for language, script, share in _SCRIPTS:
            if len(re.findall(script, sample)) > max(share * letters, 5):
                return language
    counts = Counter(_PUNCTUATION.sub(" ", sample.lower()).split())
    hits = {language: [counts[word] for word in common & counts.keys()] for language, common in _VOCABULARIES.items()}
    first, second = sorted(hits, key=lambda language: sum(hits[language]), reverse=True)[:2]
    is_clear = sum(hits[first]) > max(sum(hits[second]), _MIN_SHARE * counts.total())
    return first if is_clear and len(hits[first]) >= _MIN_DISTINCT else None

"""Bytes to text: byte order mark, then header, then <meta>, as in a browser; detection if absent or false."""

import codecs
import re
from contextlib import suppress

import webencodings

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w:.-]+)""", re.I)
_COMMENT_OR_META = re.compile(r"<!--.*?(?:-->|\Z)|<meta[\s/][^<>]*", re.I | re.S)
_META_DECLARES = re.compile(r"""content-type|^(?:[^"']|"[^"]*+"|'[^']*+')*?charset\s*=""", re.I)
_XML_ENCODING = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w:.-]+)""")
_LOW_BYTES = bytes(range(128))
_HIRAGANA = re.compile("[\u3041-\u3093]")
_NON_ASCII_TEXT = re.compile(rb"(?<![^<>])[^<>\x80-\xff]*+[\x80-\xff][^<>]*+")
_HIGH_RUN = re.compile(rb"[\x80-\xff]{4,}")
_WESTERN = "cp1252"
_WEB_ENCODINGS = (
    *("cp1250", "cp1251", _WESTERN, "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "iso8859_2", "koi8_r"),
    *("gb18030", "big5hkscs", "cp932", "euc_jp", "cp949"),
)
# Browsers look at 1,024 bytes first, but start again if they meet a declaration later.
_PRESCAN_BYTES = 65_536
_SAMPLE_BYTES = 16_384


def decode_keeping_utf8(body: bytes | str, content_type: str | None) -> tuple[str, bytes | None]:
    """The text, and `body` if it is that text in UTF-8, which spares the parser encoding it again."""
    if isinstance(body, bytes) and not (body.isascii() or body.startswith(codecs.BOM_UTF8) or _unmarked_utf16(body)):
        with suppress(UnicodeDecodeError):
            return body.decode(), body
    return decode(body, content_type), None


def decode(body: bytes | str, content_type: str | None = None) -> str:
    if isinstance(body, str):
        return body.removeprefix("\ufeff").encode("utf-8", "replace").decode()  # drops lone surrogates
    for mark, encoding in _BOMS:
        if body.startswith(mark):
            return body[len(mark) :].decode(encoding, "replace")
    if encoding_of_wide_text := _unmarked_utf16(body):
        return body.decode(encoding_of_wide_text, "replace")
    # Text in another encoding is next to never valid UTF-8, so this outranks any declaration.
    if not body.isascii() and (text := _as_utf8(body)) is not None:
        return text
    for encoding in _declared(body, content_type):
        text = body.decode(encoding, "replace")
        if _is_credible(encoding, body, text):
            return text
    return body.decode(_detect(body), "replace")


def _unmarked_utf16(body: bytes) -> str | None:
    start = body[:16]
    if len(start) == 16:
        for encoding, zeros, letters in ("utf-16-le", start[1::2], start[::2]), ("utf-16-be", start[::2], start[1::2]):
            if not any(zeros) and all(letters):
                return encoding
    return None


def _as_utf8(body: bytes) -> str | None:
    """Decode as UTF-8 if it is that, allowing for a few stray or cut-off bytes."""
    try:
        return body.decode()
    except UnicodeDecodeError:
        text = body.decode("utf-8", "replace")
    errors = text.count("\ufffd")
    valid = len(text) - len(text.encode("ascii", "ignore")) - errors
    return text if valid >= 2 * errors else None


def _declared(body: bytes, content_type: str | None) -> list[str]:
    start = body[:_PRESCAN_BYTES].decode("latin-1")
    matches = [_CHARSET.search(content_type or "")]
    matches += (
        _CHARSET.search(tag)
        for tag in _COMMENT_OR_META.findall(start)
        if not tag.startswith("<!") and _META_DECLARES.search(tag)
    )
    matches.append(_XML_ENCODING.match(start))
    return list(dict.fromkeys(codec for match in matches if match and (codec := _codec(match[1]))))[:3]


def _codec(label: str) -> str | None:
    encoding = webencodings.lookup(label)
    # Had the page been in UTF-16, its zero bytes would have shown that already.
    if encoding is None or encoding.name in ("replacement", "utf-16le", "utf-16be"):
        return None
    return {"gbk": "gb18030", "x-user-defined": _WESTERN}.get(encoding.name) or str(encoding.codec_info.name)


def _is_credible(encoding: str, body: bytes, text: str) -> bool:
    if body.isascii():
        return True
    if encoding == _WESTERN and not _looks_western(body):  # servers send Latin-1 by default, whatever the page is in
        return False
    high_bytes = len(body.translate(None, _LOW_BYTES))
    return text.count("\ufffd") * 20 <= high_bytes


def _looks_western(body: bytes) -> bool:
    """Accented letters come one or two at a time; other scripts come in runs."""
    high_bytes = len(body.translate(None, _LOW_BYTES))
    in_runs = sum(len(run) for run in _HIGH_RUN.findall(body) if len(set(run)) > 2)
    return in_runs < 12 or in_runs * 4 < high_bytes


def _detect(body: bytes) -> str:
    if body.isascii():
        return "utf-8"
    from charset_normalizer import from_bytes

    # Markup and scripts would drown the few bytes that tell encodings apart.
    sample = b" ".join(_NON_ASCII_TEXT.findall(body))
    if len(sample) > _SAMPLE_BYTES:
        sample = sample[:_SAMPLE_BYTES].rsplit(b" ", 1)[0]
    # Japanese in EUC-JP also decodes as Korean or Chinese, but only Japanese is full of hiragana.
    if len(_HIRAGANA.findall(sample.decode("euc_jp", "replace"))) * 12 > len(sample.translate(None, _LOW_BYTES)):
        return "euc_jp"
    matches = from_bytes(sample, cp_isolation=list(_WEB_ENCODINGS), preemptive_behaviour=False)
    best = matches.best()
    if best is None:
        return _WESTERN
    if _looks_western(body) and any(_WESTERN in m.could_be_from_charset and m.chaos <= best.chaos for m in matches):
        return _WESTERN
    return best.encoding

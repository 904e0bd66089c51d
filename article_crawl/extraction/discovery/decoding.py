"""From the bytes that a server sent to text."""

import codecs
import re

import webencodings

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED_ENCODING = re.compile(r"""<\?xml[^<>]{0,100}encoding\s*=\s*["']([\w.:-]+)""")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)


def decode(data: bytes, content_type: str | None = None) -> str:
    """Decode by what the bytes show before what their labels claim. Stray bytes in UTF-8 become surrogates."""
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return codecs.utf_8_decode(data, "strict", False)[0]  # not final: a cut character is no error
    except UnicodeDecodeError:
        pass
    for label in (_DECLARED_ENCODING.search(data[:4096].decode("latin-1")), _CHARSET.search(content_type or "")):
        encoding = webencodings.lookup(label[1]) if label else None
        if encoding and not encoding.name.startswith(("utf-", "replacement")):
            return str(encoding.codec_info.decode(data, "replace")[0])
    return data.decode("utf-8", "surrogateescape")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in data[:8]]
    if zeros == [False, True] * 4:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False] * 4 else None

"""Streams the objects of a JSON file, be they one to a line, indented, in arrays or assigned in a script."""

import codecs
import io
import json
import re
from collections.abc import Iterator

import orjson

from article_crawl.sources.ingest.files import encoding_of
from article_crawl.sources.ingest.unpacking import CHUNK, Damage
from article_crawl.sources.ingest.values import BadLine, Json

MOST_BAD_IN_A_ROW = 10_000
# Files that were joined keep their byte order marks, and DOS tools end one with Ctrl-Z.
_GAP = re.compile(r"[\s,;\ufeff\x1a]*")
_ASSIGNMENT = re.compile(r"(?:window\.YTD|Grailbird\.data)[\w.]{1,100}\s{0,9}=")
_LOOK_AHEAD = 200
_DECODER = json.JSONDecoder()


class JsonValues:
    """`limit` is the most characters that an object may have. A bad one costs only itself, if lines set it apart."""

    def __init__(self, file: io.BufferedReader, limit: int) -> None:
        self._file = file
        decoder = codecs.getincrementaldecoder(encoding_of(file.peek(2)))("surrogateescape")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._limit = limit
        self._text, self._position, self._line, self._indent = "", 0, 1, 0
        self._has_ended = False
        self._damage: str | None = None

    def read(self, *, one_array: bool = False) -> Iterator[tuple[int, Json | BadLine]]:
        """Each with the number of its first line. Raises Damage."""
        open_arrays = fruitless = 0
        while first := self._skip_gap():
            if (fruitless := fruitless + 1) > MOST_BAD_IN_A_ROW:
                raise Damage(f"line {self._line}: {MOST_BAD_IN_A_ROW:,} values in a row were of no use")
            if first == "[" or (first == "]" and open_arrays):
                open_arrays += 1 if first == "[" else -1
                self._position += 1
                if one_array and not open_arrays:
                    return
            elif assignment := _ASSIGNMENT.match(self._text, self._position):
                self._position = assignment.end()
            else:
                line, value = self._line, self._next_value()
                if isinstance(value, dict) and value:
                    fruitless = 0
                yield line, value
        if self._damage or open_arrays:
            raise Damage(f"line {self._line}: {self._damage or 'the file ends too soon'}")

    def _skip_gap(self) -> str:
        """Returns the next character, if any."""
        while True:
            start, gap = self._position, _GAP.match(self._text, self._position)
            assert gap is not None
            if (newline := self._text.rfind("\n", start, gap.end())) >= 0:
                self._indent = gap.end() - newline - 1
            self._advance(gap.end())
            if len(self._text) - self._position > _LOOK_AHEAD or self._has_ended:
                return self._text[self._position : self._position + 1]
            if newline >= 0 and self._indent < _LOOK_AHEAD:  # the indent may go on in the next chunk
                self._position, self._line = newline, self._line - 1
            self._read_more()

    def _next_value(self) -> Json | BadLine:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                # No token spans lines, so more text can help only with an error in the last line.
                if self._text.find("\n", error.pos) >= 0:
                    return self._pass_over("it is not valid JSON")
                if len(self._text) - self._position > self._limit:
                    return self._pass_over("it is longer than DOWNLOAD_MAXSIZE")
                if not self._read_more():
                    return self._pass_over("it is not valid JSON")
            except (ValueError, RecursionError):
                return self._pass_over("it is not valid JSON")
            else:
                if not isinstance(value, dict):
                    return self._pass_over("it is not a JSON object")
                source = self._text[self._position : end]
                self._advance(end)
                return _encodable(value, source)

    def _pass_over(self, cause: str) -> BadLine:
        """Goes on at the next line that is indented no further, and so is no part of the bad value."""
        following = re.compile(rf'\n(?=[ \t]{{0,{self._indent}}}[^\s"}}])')
        while not (found := following.search(self._text, self._position)):
            self._advance(max(self._position, len(self._text) - self._indent - 2))
            if not self._read_more():
                self._advance(len(self._text))
                return BadLine(cause)
        self._advance(found.start())
        return BadLine(cause)

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """Doubles what is held, so that a long value is parsed only a few times."""
        pieces, wanted = [], max(CHUNK, len(self._text) - self._position)
        try:
            while wanted > 0 and not self._has_ended:
                data = self._file.read1(CHUNK)  # `read` would drop what precedes damage
                wanted, self._has_ended = wanted - len(data), not data
                pieces.append(self._decoder.decode(data, final=not data))
        except (Damage, UnicodeError) as error:
            self._has_ended, self._damage = True, str(error) if isinstance(error, Damage) else "its UTF-16 is damaged"
        more = "".join(pieces)
        self._text, self._position = self._text[self._position :] + more, 0
        return bool(more)


def _encodable(value: Json, source: str) -> Json | BadLine:
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        try:  # a cut text may end with half an emoji
            source.encode()
            return dict(json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace")))
        except UnicodeEncodeError:
            return BadLine("it is not UTF-8")
        except RecursionError:
            return BadLine("it is not valid JSON")
    return value

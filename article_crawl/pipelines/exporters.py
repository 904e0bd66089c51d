"""Makes `-O articles.csv` and `-O articles.jsonl` look like the files of `article-crawl export`."""

from contextlib import suppress
from typing import Any

import orjson
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter

from article_crawl.analysis.cells import BYTE_ORDER_MARK, cell_text

_FEED_OPTIONS = {"encoding", "fields_to_export", "indent"}  # Scrapy passes these to every exporter
_PLAIN_LINE = orjson.OPT_APPEND_NEWLINE | orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME


class CsvExporter(CsvItemExporter):
    def start_exporting(self) -> None:
        if self.encoding == "utf-8" and self.stream.seekable() and self.stream.tell() == 0:
            self.stream.write(BYTE_ORDER_MARK)

    def serialize_field(self, field: Any, name: str, value: Any) -> str:
        return cell_text(value)


class JsonLinesExporter(JsonLinesItemExporter):
    """Several times as fast for plain records. Other items, values and options are left to Scrapy's own."""

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self._is_plain = self.encoding == "utf-8" and self.fields_to_export is None and options.keys() <= _FEED_OPTIONS

    def export_item(self, item: Any) -> None:
        line = None
        if self._is_plain and type(item) is dict:
            with suppress(orjson.JSONEncodeError):
                line = orjson.dumps(item, option=_PLAIN_LINE)
        if line:
            self.file.write(line)
        else:
            super().export_item(item)

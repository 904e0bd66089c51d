"""Makes `-O articles.csv` the same table that `scrapy export` writes."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from article_crawl.reports.cells import BYTE_ORDER_MARK, cell_text


class CsvExporter(CsvItemExporter):
    def start_exporting(self) -> None:
        if self.encoding == "utf-8" and self.stream.seekable() and self.stream.tell() == 0:
            self.stream.write(BYTE_ORDER_MARK)

    def serialize_field(self, field: Any, name: str, value: Any) -> str:
        return cell_text(value)

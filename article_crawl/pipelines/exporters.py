"""Makes `-O articles.csv` the same table that `article-crawl export` writes."""

import logging
from typing import Any

from scrapy.exporters import CsvItemExporter

from article_crawl.reports.cells import BYTE_ORDER_MARK, Cutter, cell_text

logger = logging.getLogger(__name__)


class CsvExporter(CsvItemExporter):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._cutter = Cutter()

    def start_exporting(self) -> None:
        if self.encoding == "utf-8" and self.stream.seekable() and self.stream.tell() == 0:
            self.stream.write(BYTE_ORDER_MARK)

    def serialize_field(self, field: Any, name: str, value: Any) -> str:
        return self._cutter.fit(cell_text(value))

    def finish_exporting(self) -> None:
        super().finish_exporting()
        if self._cutter.warning:
            logger.warning(self._cutter.warning)

import csv
import io
import sys
from datetime import UTC, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest
from scrapy.exporters import JsonLinesItemExporter

from article_crawl.analysis.table_files import parquet as parquet_writer
from article_crawl.analysis.table_files import write_table
from article_crawl.analysis.table_files import xlsx as xlsx_writer
from article_crawl.core.errors import InputError
from article_crawl.pipelines.exporters import CsvExporter, JsonLinesExporter

TEXTS = ["=1+1", "{=A1}", "007", "https://example.com/", "<r>a & b</r>", " two\nlines ", "x" * 32_767]
LONG = ["=" + "x" * 32_767, "a" + "😀" * 16_384]


def test_a_workbook_keeps_text_as_text_over_several_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "SHEET_ROWS", 6)
    rows = [{"text": text, "n": 1} for text in [*TEXTS, "a\0\x0b\uffff", *LONG]]
    assert write_table(tmp_path / "t.xlsx", ["text", "n"], rows) == 10
    sheets = list(openpyxl.load_workbook(tmp_path / "t.xlsx"))
    assert [(sheet["A1"].value, sheet["B2"].value, sheet.max_row) for sheet in sheets] == [("text", 1, 6)] * 2
    cells = [cell for sheet in sheets for cell in sheet["A"][1:]]
    assert [cell.value for cell in cells] == [*TEXTS, "a\ufffd\ufffd\ufffd", LONG[0][:-1], LONG[1][:-1]]
    assert [cell.value for cell in sheets[1]["C"]] == ["text_2", None, None, None, "x", "😀"]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert [path.name for path in tmp_path.iterdir()] == ["t.xlsx"]


def test_long_texts_go_on_in_further_columns(tmp_path):
    rows = [{"text": "short", "tags": []}, {"text": "😀 line\n" * 10_000, "tags": ["tag"] * 10_000}]
    write_table(tmp_path / "t.xlsx", ["text", "tags"], rows)
    header, short, long = openpyxl.load_workbook(tmp_path / "t.xlsx").active.values
    assert header == ("text", "tags", "text_2", "text_3", "tags_2")
    assert short == ("short", None, None, None, None)
    assert (long[0] + long[2] + long[3], long[1] + long[4]) == (rows[1]["text"], "; ".join(rows[1]["tags"]))
    assert max(len(cell.encode("utf-16-le")) for cell in long) <= 2 * 32_767


def test_csv_cells_are_whole_in_exports_and_feeds(tmp_path):
    rows = [{"text": text} for text in (*TEXTS, *LONG)]
    write_table(tmp_path / "t.csv", ["text"], rows)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [cell for (cell,) in csv.reader(file)][-3:] == [TEXTS[-1], "'" + LONG[0], LONG[1]]
    exporter = CsvExporter(feed := io.BytesIO(), encoding="utf-8")
    exporter.start_exporting()
    for row in rows:
        exporter.export_item(row)
    exporter.finish_exporting()
    assert feed.getvalue() == (tmp_path / "t.csv").read_bytes()


def as_feed(exporter_class, item, **options):
    exporter_class(feed := io.BytesIO(), **{"encoding": "utf-8"} | options).export_item(item)
    return feed.getvalue()


def test_a_json_lines_feed_is_like_an_export(tmp_path):
    row = {"text": "é\n😀", "links": [{"url": None}], "n": 0.5}
    write_table(tmp_path / "t.jsonl", list(row), [row])
    assert as_feed(JsonLinesExporter, row, fields_to_export=None, indent=0) == (tmp_path / "t.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("value", "options"),
    [
        ({1}, {}),
        (2**70, {}),
        (datetime(2025, 3, 1, tzinfo=UTC), {}),
        ("é", {"encoding": None}),
        ("é", {"encoding": "latin-1"}),
        ("é", {"fields_to_export": {"b": "renamed"}}),
        ("é", {"sort_keys": True}),
    ],
)
def test_a_json_lines_feed_keeps_scrapys_options_and_types(value, options):
    item = {"b": value, "a": 1}
    assert as_feed(JsonLinesExporter, item, **options) == as_feed(JsonLinesItemExporter, item, **options)


def test_parquet_has_types_even_where_the_first_group_has_no_values(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_writer, "SAMPLE_CHARACTERS", 100)
    monkeypatch.setattr(parquet_writer, "GROUP_BYTES", 100)
    full = {"text": "b", "links": [{"url": "u", "text": "t"}], "word_count": 3, "removed_at": "2024-03-01T00:00:00Z"}
    first = dict.fromkeys(full) | {"text": "a" * 100}
    write_table(tmp_path / "t.parquet", list(full), [first, full])
    file = pq.ParquetFile(tmp_path / "t.parquet")
    assert file.num_row_groups == 2
    assert file.read().to_pylist() == [first, full | {"removed_at": datetime(2024, 3, 1, tzinfo=UTC)}]
    assert write_table(tmp_path / "none.parquet", list(full), []) == 0
    assert pq.read_schema(tmp_path / "none.parquet") == file.schema_arrow


def test_parquet_gathers_batches_into_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_writer, "BATCH_ROWS", 2)
    monkeypatch.setattr(parquet_writer, "GROUP_BYTES", 5000)
    rows = [{"text": f"{number:1000}"} for number in range(13)]
    assert write_table(tmp_path / "t.parquet", ["text"], rows) == 13
    file = pq.ParquetFile(tmp_path / "t.parquet")
    assert [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)] == [6, 6, 1]
    assert file.read().to_pylist() == rows


@pytest.mark.parametrize(("library", "extra"), [("pyarrow", "parquet"), ("xlsxwriter", "xlsx")])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=f"pip install {library}"):
        write_table(tmp_path / f"t.{extra}", ["a"], [])

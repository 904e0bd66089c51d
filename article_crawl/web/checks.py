"""The date checker's routes."""

import asyncio
import io
import json
import re
import secrets
import tempfile
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import asdict, dataclass, fields
from typing import IO
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from article_crawl.analysis.table_files import write_rows
from article_crawl.core.config import Config, parse_switch
from article_crawl.core.errors import CrawlError, InputError
from article_crawl.core.text import decode
from article_crawl.extraction.terms import Term
from article_crawl.sources.checker import Checker, Row, Totals
from article_crawl.sources.checker.saving import require_free_collection
from article_crawl.web.streams import JobLimit, Stream
from article_crawl.web.templating import TEMPLATES, page, render

MOST_URLS = 10_000
MOST_BYTES = 4_000_000
MOST_CHECKS = 4
KEPT_RESULTS = 20
_IS_FORM = re.compile(rb"(?:urls|term|within|literal|add)=").match
_ROWS_GO_HERE = "<!-- rows -->"  # no text can forge it, as all text is escaped
_TERM_COLUMNS = ("match_count", "snippet")


@dataclass(frozen=True, slots=True)
class Form:
    urls: str = ""
    term: str = ""
    within: str = "source"
    literal: str = "0"
    add: str = "0"


@dataclass(frozen=True, slots=True)
class Check:
    lines: list[str]
    term: Term | None
    is_kept: bool

    @property
    def columns(self) -> list[str]:
        return [each.name for each in fields(Row) if self.term or each.name not in _TERM_COLUMNS]


class Checks:
    def __init__(self, config: Config, checker: Checker) -> None:
        self._config = config
        self._checker = checker
        self._limit = JobLimit(MOST_CHECKS, "checks")
        self._results: dict[str, tuple[list[str], IO[bytes]]] = {}  # by name: the columns, and the rows on disk

    async def form(self, request: Request) -> Response:
        return self._form_page(Form())

    async def as_page(self, request: Request) -> Response:
        form = await _read_form(request)
        try:
            check = await self._parse(form)
            name = secrets.token_urlsafe(12)
            whole = render("check.html", **self._form_values(form), check=check, name=name, error=None)
            head, tail = whole.split(_ROWS_GO_HERE)
            parts = TEMPLATES.get_template("check_rows.html").module

            def row_html(row: Row) -> str:
                return str(parts.row(row, bool(check.term)))  # type: ignore[attr-defined]

            def foot_html(totals: Totals) -> str:
                return str(parts.foot(totals, name, bool(check.term))) + tail  # type: ignore[attr-defined]

            return await Stream.of(self._pieces(check, name, head, row_html, foot_html), "text/html")
        except HTTPException as refusal:
            return self._form_page(form, refusal.detail, refusal.status_code)
        except CrawlError as error:
            return self._form_page(form, str(error), 400 if isinstance(error, InputError) else 409)

    async def as_json_lines(self, request: Request) -> Response:
        check = await self._parse(await _read_form(request))

        def row_line(row: Row) -> str:
            return json.dumps({column: getattr(row, column) for column in check.columns}) + "\n"

        pieces = self._pieces(check, None, "", row_line, lambda totals: json.dumps({"totals": asdict(totals)}) + "\n")
        return await Stream.of(pieces, "application/jsonl")

    async def as_csv(self, request: Request) -> Response:
        if (kept := self._results.get(request.path_params["name"])) is None:
            raise HTTPException(404, f"Only the last {KEPT_RESULTS} checks are kept. Submit the list again.")
        columns, spool = kept
        spool.seek(0)
        table = io.BytesIO()
        write_rows(table, ".csv", columns, sorted(map(json.loads, spool), key=lambda row: row["number"]))
        return Response(table.getvalue(), 200, {"Content-Disposition": 'attachment; filename="dates.csv"'}, "text/csv")

    async def _pieces(
        self, check: Check, name: str | None, head: str, row_text: Callable[[Row], str], foot: Callable[[Totals], str]
    ) -> AsyncGenerator[bytes, None]:
        with self._limit.taken():
            spool, totals = self._new_spool(name, check.columns) if name else None, Totals()
            yield head.encode(errors="replace")
            async with aclosing(self._checker.check(check.lines, check.term, totals, is_kept=check.is_kept)) as rows:
                async for row in rows:
                    if spool:
                        spool.write(json.dumps(asdict(row)).encode() + b"\n")
                    yield row_text(row).encode(errors="replace")
            yield foot(totals).encode(errors="replace")

    def _new_spool(self, name: str, columns: list[str]) -> IO[bytes]:
        spool = tempfile.TemporaryFile("a+b")  # noqa: SIM115  (it closes when it is forgotten)
        self._results[name] = (columns, spool)
        if len(self._results) > KEPT_RESULTS:
            del self._results[next(iter(self._results))]
        return spool

    async def _parse(self, form: Form) -> Check:
        lines = [line for line in map(str.strip, re.split(r"\r\n?|\n", form.urls)) if line and line[0] != "#"]
        if not lines:
            raise InputError("Enter at least one URL, such as https://example.com/story.")
        if len(lines) > MOST_URLS:
            advice = "Split the list, or use article-crawl crawl urls."
            raise HTTPException(413, f"That is {len(lines):,} URLs, and a check takes {MOST_URLS:,}. {advice}")
        term = None
        if form.term.strip():
            try:
                term = Term.from_arguments(form.term, form.within, form.literal)
            except InputError as error:
                raise InputError(str(error).partition(" To look for it")[0]) from None
        if is_kept := parse_switch("add", form.add):
            await asyncio.to_thread(require_free_collection, self._config)
        return Check(lines, term, is_kept)

    def _form_page(self, form: Form, error: str | None = None, status: int = 200) -> Response:
        return page("check.html", status, **self._form_values(form), check=None, error=error)

    def _form_values(self, form: Form) -> dict[str, object]:
        return {"form": form, "most_urls": MOST_URLS}


async def _read_form(request: Request) -> Form:
    """The body is a form or just the list. curl calls both a form, so the content decides."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("Send the list itself as the body, as curl does with --data-binary @FILE.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise HTTPException(
                413, f"The list has more than {MOST_BYTES:,} bytes. Split it, or use article-crawl crawl urls."
            )
    text = decode(bytes(body))
    try:
        sent = dict(parse_qsl(text, max_num_fields=20)) if _IS_FORM(body) else {"urls": text}
    except ValueError:
        raise InputError("The form has too many fields; its values must be URL-encoded.") from None
    values = dict(request.query_params) | sent
    return Form(**{each.name: values[each.name] for each in fields(Form) if each.name in values})

"""WARC records as other crawlers write them."""

import gzip
import uuid


def _head(first_line, fields):
    lines = [first_line, *(f"{name}: {value}" for name, value in fields.items() if value is not None)]
    return "\r\n".join(lines).encode() + b"\r\n\r\n"


def record(kind, url, block, date="2025-06-01T12:00:00Z", fields=None):
    usual = {"WARC-Type": kind, "WARC-Record-ID": f"<{uuid.uuid4().urn}>", "WARC-Date": date, "WARC-Target-URI": url}
    return _head("WARC/1.0", usual | (fields or {}) | {"Content-Length": len(block)}) + block + b"\r\n\r\n"


def response(url, body, status="200 OK", headers=None, **options):
    head = _head(f"HTTP/1.1 {status}", {"Content-Type": "text/html; charset=utf-8"} | (headers or {}))
    return record("response", url, head + body, **options)


def gzipped(records):
    return b"".join(map(gzip.compress, records))

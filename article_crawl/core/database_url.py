"""The address of a PostgreSQL database. It shows as text only without its password."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from article_crawl.core.errors import InputError

_URL = re.compile(r"postgres(?:ql)?://(?:(?P<user>[^:@/?#]*)(?::[^@/]*)?@)?(?P<place>[^@?]*)(?:\?[^@]*)?")


@dataclass(frozen=True, slots=True)
class DatabaseUrl:
    secret: str = field(repr=False)

    def __str__(self) -> str:
        parts = _URL.fullmatch(self.secret)
        assert parts is not None
        return f"postgresql://{parts['user'] + '@' if parts['user'] else ''}{parts['place']}"


Place = Path | DatabaseUrl  # of a crawl's database; SQLite's is in the crawl folder


def parse_database_url(name: str, value: object) -> DatabaseUrl:
    """No message quotes the value, as it may hold a password."""
    text = str(value).strip()
    if not re.match("postgres(ql)?://", text):
        raise InputError(f"{name} must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    # The driver would take the rest of such a password for the host, and name that in its errors.
    if not _URL.fullmatch(text) or not text.isprintable() or re.search(r" |%(?![0-9A-Fa-f]{2})", text):
        raise InputError(f"In {name}, write a password's @, /, % and spaces as %40, %2F, %25 and %20.")
    return DatabaseUrl(text)

"""Replaces a file all at once, or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from article_crawl.core.errors import StorageError


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    real = target.resolve()  # replace the file behind a symbolic link, not the link
    draft = real.with_name(f".{real.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(real.stat().st_mode & 0o777)
        draft.replace(real)
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else str(error.strerror).lower()
        raise StorageError(f"{target} cannot be written: {cause}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()

"""What each family of look-alike URLs has cost. See policy/traps.py."""

import struct

from article_crawl.store.database import LONGEST_KEY, Database


class Families:
    def __init__(self, database: Database) -> None:
        self._database = database

    def exists(self, host: int, name: str) -> bool:
        return (
            self._database.row("SELECT 1 FROM families WHERE host = ? AND name = ?", host, name[:LONGEST_KEY])
            is not None
        )

    def ensure(self, host: int, name: str) -> tuple[int, int]:
        """The family's id and how much of its budget it has spent."""
        name = name[:LONGEST_KEY]
        family, spent = (
            self._database.rows("SELECT id, spent FROM families WHERE host = ? AND name = ?", host, name)
            or self._database.rows("INSERT INTO families (host, name) VALUES (?, ?) RETURNING id, spent", host, name)
        )[0]
        return family, spent

    def spend(self, family: int, credits: int) -> None:
        """Negative credits are earned. They cannot be saved up."""
        self._database.run(
            "UPDATE families SET spent = CASE WHEN spent + ? > 0 THEN spent + ? ELSE 0 END WHERE id = ?",
            *(credits, credits, family),
        )

    def phrases(self, family: int) -> tuple[int, ...]:
        packed = self._database.value("SELECT phrases FROM families WHERE id = ?", family) or b""
        return struct.unpack(f"<{len(packed) // 4}I", packed)

    def save_phrases(self, family: int, phrases: tuple[int, ...]) -> None:
        packed = struct.pack(f"<{len(phrases)}I", *phrases)
        self._database.run("UPDATE families SET phrases = ? WHERE id = ?", packed, family)

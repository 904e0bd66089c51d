"""Single values that outlive a process, such as how far a job has come."""

import json
from typing import Any

from article_crawl.store.database import Database


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> Any:
        return json.loads(self._database.value("SELECT value FROM notes WHERE name = ?", name) or "null")

    def set(self, name: str, value: Any) -> None:
        query = "INSERT INTO notes VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"
        self._database.run(query, name, json.dumps(value))

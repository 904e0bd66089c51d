"""How the publisher files an article, in the vocabulary that the New York Times made common."""

from typing import Any

from article_crawl.extraction.document import Document


def catalogue(document: Document) -> dict[str, Any]:
    """Fields of `Article`."""
    return {"article_id": document.meta.first("articleid")}

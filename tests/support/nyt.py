"""An imitation of the New York Times' Archive API, after its published specification."""

import json
import re

from article_crawl.demo import Reply

KEY = "never-in-a-log"
JSON = {"Content-Type": "application/json"}


def doc(day, number, site="https://www.nytimes.example", **fields):
    keywords = {"subject": "Harbors", "persons": "Ruiz, Ana", "Organization": "Senate", "glocations": "Ohio"}
    return {
        "web_url": f"{site}/{day.replace('-', '/')}/us/story-{number}.html",
        "uri": f"nyt://article/{day}-{number}",
        "headline": {"main": f"Story {number} of {day}", "print_headline": "In Print"},
        "byline": {"original": "By Ann Lee, Bo Diaz Jr. and Cy Roe", "person": [{"firstname": "Ann"}]},
        "pub_date": f"{day}T16:33:41+0000",
        "abstract": "Ships &amp; docks.",
        "lead_paragraph": "The harbor is open.",
        "section_name": "U.S.",
        "document_type": "article",
        "type_of_material": "News",
        "word_count": "812",
        "keywords": [{"name": name, "value": value, "rank": 1} for name, value in keywords.items()],
    } | fields


def fault(status, text, **headers):
    return Reply(status, JSON | headers, json.dumps({"fault": {"faultstring": text, "detail": {}}}).encode())


def archive_api(docs_of):
    """`docs_of` takes a month such as 2019-01, and gives its docs or a Reply."""

    def app(request):
        found = re.fullmatch(r"/svc/archive/v1/(\d{4})/([1-9]\d?)\.json\?api-key=(.*)", request.path)
        if not found:
            return Reply(404)
        if found[3] != KEY:
            return fault(401, f"Invalid ApiKey {found[3]}")
        docs = docs_of(f"{found[1]}-{int(found[2]):02d}")
        if isinstance(docs, Reply):
            return docs
        return Reply(200, JSON, json.dumps({"copyright": "", "response": {"docs": docs, "meta": {}}}).encode())

    return app

"""A stored page is compared by its text only with one that the same extractor version has read."""

import json

from article_crawl.extraction import Selectors
from article_crawl.extraction.version import EXTRACTOR_VERSION, extractor_stamp
from tests.support import extractor_outputs
from tests.support.extractor_outputs import RECORDED, changed, outputs

ADVICE = f"python -m {extractor_outputs.__name__}"


def test_the_output_changes_only_with_the_version():
    recorded, present = json.loads(RECORDED.read_bytes()), outputs()
    assert recorded["version"] == EXTRACTOR_VERSION, f"Record this version's output: {ADVICE}"
    assert changed(recorded["outputs"], present) == [], f"Raise EXTRACTOR_VERSION, and then run: {ADVICE}"
    assert present.keys() == recorded["outputs"].keys(), f"Record the new samples: {ADVICE}"


def test_a_users_selectors_make_another_extractor():
    assert len({extractor_stamp(each) for each in (None, Selectors(body="main"), Selectors(body="div"))}) == 3

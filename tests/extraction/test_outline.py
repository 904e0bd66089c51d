"""Which parts of a page the walk reads. The pages are model-written."""

import pytest

from article_crawl.extraction.parsed_page import ParsedPage

PARAGRAPH = f"<p>{'The harbour board agreed to repair the old ferry pier after a long debate. ' * 3}</p>"
STORY = f"<article><h1>Pier to be repaired</h1>{PARAGRAPH * 6}</article>"
LABELS = "<div>Share</div>" * 20


def lines(html):
    return [block.text for block in ParsedPage(html, "https://news.example.com/local/pier").outline.blocks]


@pytest.mark.parametrize(
    ("html", "is_read"),
    [
        (f"{STORY}<div>Tide</div>", True),
        (f"{STORY}{LABELS}<div>Tide</div>", False),
        (f"{STORY}{LABELS}<div><h1>Tide</h1></div>", True),
        (f"{STORY}{f'<div>{PARAGRAPH}</div>' * 20}<div>Tide</div>", True),
        (f"<article><h1>Pier</h1>{PARAGRAPH}</article>{LABELS}<div>Tide</div>", True),
        (f'{STORY}<div id="comments"><span class="author-name">Tide</span></div>', False),
        (f'<header><ul><li><a href="/tide">Tide</a></ul></header>{STORY}', False),
        ("<article><header><h1>Pier</h1><ul><li>Tide</ul></header></article>", True),
    ],
    ids=["just after", "far after", "another title", "more text", "brief", "comments", "site header", "post header"],
)
def test_only_boxes_that_no_field_needs_are_left_unread(html, is_read):
    assert ("Tide" in lines(html)) is is_read


def test_an_empty_box_still_ends_a_line():
    assert lines('High<div class="gap"></div>tide <i class="icon"></i>today') == ["High", "tide today"]


def test_the_controls_in_a_heading_are_not_its_words():
    edit = '<span class="mw-editsection"><span>[</span><a href="?action=edit">bearbeiten</a>]</span>'
    assert lines(f'<h2><span>Tides</span>{edit}</h2><h3>Ebb<a class="headerlink" href="#e">¶</a></h3>') == [
        "Tides",
        "Ebb",
    ]

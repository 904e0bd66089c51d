from collections import namedtuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.analysis.diff import ParagraphChange, Span, changes, diff_lines

Version = namedtuple("Version", "title authors text")


def body(*paragraphs):
    return Version("Title", ["Ann Lee"], "\n\n".join(paragraphs))


def spelled(spans, without):
    return "".join(span.text for span in spans if span.kind != without)


def test_only_what_changed_is_shown():
    old = Version("Three hurt in fire", ["Ann Lee"], "It began at 9:30.\n\nIt cost 1,500 euros.\n\nSame.\n\nMore soon.")
    new = Version(
        "Four hurt in fire", ["Ann Lee", "Bo Ek"], "It began at 9:30.\nA man was held\nIt cost 1,600 euros.\nSame."
    )
    assert list(diff_lines(old, new)) == [
        "Title: [-Three-]{+Four+} hurt in fire",
        "Byline: Ann Lee{+, Bo Ek+}",
        "Paragraph 2 added: {+A man was held+}",
        "Paragraph 3: It cost [-1,500-]{+1,600+} euros.",
        "Paragraph 4 removed: [-More soon.-]",
    ]


def test_white_space_is_no_change():
    assert not changes(Version(None, [], "a  b\nc"), Version("", (), "a b\r\n\r\nc\n"))


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("事故造成三人受伤。", "事故造成五人受伤。", "事故造成[-三-]{+五+}人受伤。"),
        ("He was very glad today.", "He was not sad today.", "He was [-very glad-]{+not sad+} today."),
        ("She didn't go.", "She did go.", "She [-didn't-]{+did+} go."),
        ("तीन लोग घायल", "चार लोग घायल", "[-तीन-]{+चार+} लोग घायल"),
    ],
)
def test_words_stay_whole(old, new, shown):
    assert list(diff_lines(body(old), body(new))) == [f"Paragraph 1: {shown}"]


def test_long_unchanged_stretches_are_cut_short():
    (line,) = diff_lines(*(body("word " * 500 + word + " word" * 500) for word in ("old", "new")))
    assert line == f"Paragraph 1: ... {'word ' * 11}[-old-]{{+new+}}{' word' * 11} ..."


paragraphs = st.lists(st.lists(st.sampled_from(["a", "b", "c.", "1,5", "雨雪"]), min_size=1).map(" ".join))


@given(paragraphs, paragraphs)
def test_the_changes_turn_the_old_text_into_the_new(old, new):
    found = changes(body(*old), body(*new)).paragraphs
    touched = {each.old_number: spelled(each.spans, "added") for each in found if each.old_number}
    assert all(old[number - 1] == text for number, text in touched.items())
    rebuilt = [text for number, text in enumerate(old, 1) if number not in touched]
    for each in found:
        if each.new_number:
            rebuilt.insert(each.new_number - 1, spelled(each.spans, "removed"))
    assert rebuilt == new


def test_edits_at_both_ends_of_a_huge_text_are_found_exactly():
    lines = [f"Line {number}" for number in range(50_000)]
    assert changes(body("Gone", *lines), body(*lines, "New")).paragraphs == (
        ParagraphChange(1, None, (Span("removed", "Gone"),)),
        ParagraphChange(None, 50_001, (Span("added", "New"),)),
    )


def test_a_huge_repetitive_paragraph_is_still_spelled_right():
    old, new = "a b " * 30_000 + "c", "b b a " * 20_000 + "d"
    (found,) = changes(body(old), body(new)).paragraphs
    assert (spelled(found.spans, "added"), spelled(found.spans, "removed")) == (old, new)

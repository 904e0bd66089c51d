import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.extraction.edits.fingerprint import steady_fingerprint

FIRST, LAST = "The council met on Monday.", "It will vote again in May."


def of(*paragraphs):
    return steady_fingerprint("Council meets", ["Ann Lee"], "\n\n".join(paragraphs))


@pytest.mark.parametrize(
    "furniture",
    [
        *("12:04:59", "2026-03-01T12:04:59Z", "Friday, 25 December 2026", "Current time: 9:41 PM", "just now"),
        *("Updated 3 minutes ago", "Last updated an hour ago.", "Updated just now", "5m ago"),
        *("Updated Dec. 25, 2026 at 3:04 p.m. ET", "Page generated in 0.031 seconds"),
        *("1,234 views", "1.2K shares · 17 comments", "Comments (2026)", "No comments", "Viewed 88 times"),
        *("Aktualisiert vor 3 Minuten", "Stand: 25.12.2026 11:30 Uhr", "12 Kommentare", "Mis à jour il y a 2 heures"),
        *("Publié le 3 mars 2026 à 14h05", "Actualizado hace 5 minutos", "Atualizado há 2 horas", "3 ore fa"),
        *("5 minuten geleden", "Обновлено 5 минут назад", "1 234 просмотра", "3 dakika önce", "منذ ٣ دقائق"),
        *("3分钟前更新", "阅读量：1234", "2026年3月1日 12時05分 更新", "조회수 1,234회", "5분 전"),
        *("9f86d081884c7d659a2feaa0c55ad015", "Request ID: 123e4567-e89b-12d3-a456-426614174000"),
        "token=dGhpcyBpcyBhIHRva2Vu9Qx7==",
    ],
)
def test_furniture_on_a_line_of_its_own_is_no_change(furniture):
    assert of(furniture, FIRST, LAST) == of(FIRST, furniture, LAST) == of(FIRST, LAST)


@pytest.mark.parametrize(
    "layout",
    [
        "It rained. Updated {} minutes ago",
        "Updated {} minutes ago. It rained.",
        "It rained. Updated Dec. {}, 2026 at 3:04 p.m.",
        "It rained. {} views",
        "By Ann Lee | {} min ago | {} comments",
        "下雨了。{}分钟前更新",
        "It rained. Ref: 9f86d081884c7d659a2f{}",
    ],
)
def test_furniture_beside_the_story_is_no_change_but_the_story_counts(layout):
    assert of(layout.format(3, 4)) == of(layout.format(17, 20))
    assert of(layout.format(3, 4)) != of(
        layout.format(3, 4).replace("rain", "snow").replace("Ann", "Al").replace("雨", "雪")
    )


@pytest.mark.parametrize(
    "layout",
    [
        *(
            "{}",
            "{} dead",
            "{}-1",
            "{}%",
            "${} a share",
            "{} May",
            "Published in 198{}",
            "{} years ago",
            "{} views a day",
            "pic.a.test/fCX2Ptc7YN{}",
        ),
        *("The vote is at 1{}:30.", "At 1{}:30.", "Kick-off: 1{}:30", "Final | 1{}:30", "Doors open. 1{}:30"),
        *("He left {} minutes ago.", "{} days ago.", "“{} minutes ago”", "The clip had {} views.", "{}00 shares."),
        *("The story was published at 1{}:30.", "Update: {} dead", "Updated 3 minutes ago: {} dead"),
        *("Er ging vor {} Minuten.", "他{}分钟前离开了。", "Pay to 1BvBMSEYstWetqTFn5Au4m4GFg7xJaNVN{}."),
        *("https://a.test/9f86d081884c7d659a2f{}", "covid-19-cases-by-region-202{}", "1000000000000000000{}"),
        *("9:00\n10:00\n11:00\n1{}:00", "Cat | 1 view\nDog | 5 views\nEel | 7 views\nFox | {} views"),
    ],
)
def test_one_digit_of_the_story_is_a_change(layout):
    assert of(FIRST, layout.format(2), LAST) != of(FIRST, layout.format(3), LAST)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a part", "apart"),
        ("1.5", "15"),
        ("-5", "5"),
        ("us", "US"),
        ("10²", "102"),
        ("Yes.", "Yes?"),
        ("Now.", "Today."),
    ],
)
def test_the_smallest_edits_are_changes(old, new):
    assert of(old) != of(new)


def test_title_and_byline_count_each_in_its_own_place():
    versions = [
        *[(None, [], "A"), ("A", [], ""), (None, ["A"], ""), (None, ["A", "B"], ""), (None, ["A B"], "")],
        *[("100 likes", [], ""), ("200 likes", [], "")],
    ]
    assert len({steady_fingerprint(*version) for version in versions}) == len(versions)


def test_white_space_and_invisible_characters_are_no_change():
    messy = steady_fingerprint(" Cafe\u0301\nopens", ["Ann\u00a0Lee"], "It o\u00adpens ,\u200b\r\n\tsoon. 下 雨\ufeff")
    assert messy == steady_fingerprint("Café opens", ["Ann Lee"], "It opens, soon.\n\n下雨")


@given(st.text(), st.text())
def test_any_text_gives_a_signed_64_bit_number(title, text):
    assert -(2**63) <= steady_fingerprint(title, [title], text + "\ud800") < 2**63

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


@pytest.mark.parametrize(
    "layout",
    [
        "Readers gave this story 4.{0} out of 5 (13{0} votes so far).",
        "It rained. Readers gave this story 4.{0} out of 5 (13{0} votes so far).",
        *("Rating: 4.{0}/5 (1,23{0} votes)", "★★★★☆ (13{0})", "Average rating 4.{0} / 5. Vote count: 13{0}"),
        *("Reader rating: {0}/5", "(13{0} votes, average: 4.{0}0 out of 5)", "4.{0}/5\n13{0} ratings"),
        *("13{0} people like this.", "13{0} readers found this helpful", "👍 13{0} 👎 {0}", "13{0} votes so far"),
        "Leser bewerteten diesen Artikel mit 4,{0} von 5 Sternen (13{0} Stimmen).",
        "Les lecteurs ont donné à cet article la note de 4,{0} sur 5 (13{0} votes).",
        "Los lectores han valorado esta noticia con 4,{0} de 5 (13{0} votos).",
        *("Valutazione: 4,{0} su 5 (13{0} voti)", "Рейтинг: 4,{0} из 5 (13{0} голосов)", "Gefällt 13{0} Mal"),
        *("读者评分：4.{0}分（13{0}人评价）", "評価 4.{0} / 5（13{0}票）", "평점 4.{0} (13{0}명 참여)"),
        "Arvosana: 4,{0}/5 (13{0} ääntä)",
        "Poll: Should the pier stay?\nYes 6{0}% (13{0} votes)\nNo 3{0}% (7{0} votes)\nTotal votes: 20{0}",
        "Umfrage\nJa: 13{0} Stimmen\nNein: 7{0} Stimmen",
    ],
)
def test_a_readers_rating_is_no_change(layout):
    assert of(FIRST, layout.format(2), LAST) == of(FIRST, layout.format(3), LAST)


def test_the_first_rating_is_no_change():
    assert of(FIRST, "No ratings yet") == of(FIRST, "Rating: 5/5 (1 vote)") == of(FIRST)


@pytest.mark.parametrize(
    "layout",
    [
        *("Rating: {}/5", "Our verdict: {} out of 5", "{} stars", "Note : {},5 sur 5", "Wertung: {} von 5 Sternen"),
        *("The motion won {} out of 5 votes.", "{} out of 5 votes", "Moss won with 13{} votes (51.2%).", "{} votes."),
        *("Moss 5{}% (1,204 votes)\nLee 40% (950 votes)", "Moss\n1,20{} votes\nLee\n950 votes", "{} votes to 1"),
        *("Moss 1,204\nLee 950\nTotal votes: 2,15{}", "Ja: 13{} Stimmen\nNein: 70 Stimmen", "13{} people voted."),
        "Poll: Moss leads\nMoss 5{}%\nLee 40%",
        "Inspectors gave the school 4.{} out of 5 (131 ratings).",
        "Readers gave the mayor 4.{} out of 5 (131 votes).",
        "Rating: {}/5\nReader rating: 4.1/5 (131 votes)",
        *("The clip had 13{} likes.", "13{} people liked it.", "“13{} people like this”", "他获得了13{}票。"),
    ],
)
def test_a_verdict_or_an_elections_count_is_a_change(layout):
    assert of(FIRST, layout.format(2), LAST) != of(FIRST, layout.format(3), LAST)

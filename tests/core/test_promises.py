import pytest

from article_crawl.collection.likeness import steady, target_of
from article_crawl.core.promises import Promise, are_related, headline_mark


@pytest.mark.parametrize(
    ("path", "link_text", "title", "wall"),
    [
        ("/2024/05/harbour-wall-to-be-rebuilt", "", "Harbour wall will be rebuilt", "Before you continue"),
        ("/a/81734", "Fähre nach Sturmnacht wieder unterwegs", "Die Fahre ist wieder unterwegs", "Willkommen"),
        ("/n/5", "Городской совет одобрил ремонт моста", "Ремонт моста одобрен городским советом", "Доступ закрыт"),
        ("/n/6", "港の防波堤、来春に再建へ", "港の防波堤が来春に再建される", "しばらくお待ちください"),
        ("/n/7", "المجلس يوافق على ترميم الجسر", "المجلس يوافق على ترميم الجسر القديم", "يرجى تسجيل الدخول"),
        ("/%EB%B0%A9%ED%8C%8C%EC%A0%9C-%EC%9E%AC%EA%B1%B4-%ED%99%95%EC%A0%95", "", "방파제 재건 확정", "로그인"),
    ],
)
def test_the_story_keeps_the_promise_of_its_link_and_a_wall_does_not(path, link_text, title, wall):
    promise = Promise.of(path, headline_mark(link_text))
    assert (promise.is_specific, promise.is_kept_by(title), promise.is_kept_by(wall)) == (True, True, False)


@pytest.mark.parametrize(("path", "link_text"), [("/sport/", "Sport"), ("/?p=12", "Read more"), ("/2024/05/", "")])
def test_a_section_or_a_bare_id_promises_no_story(path, link_text):
    assert not Promise.of(path, headline_mark(link_text)).is_specific


@pytest.mark.parametrize(
    ("path", "other", "is_related"),
    [
        ("/news/sea-wall", "/amp/news/sea-wall.html", True),
        ("/news/sea-wall-481516", "/print?id=481516", True),
        ("/?p=12", "/?p=12&print=1", True),
        ("/?p=12", "/?p=13", False),
        ("/2024/05/01/sea-wall", "/2024/05/01/ferry-fares", False),
        ("/news/sea-wall", "/login?next=%2Fnews%2Fsea-wall", False),
    ],
)
def test_only_addresses_of_one_page_are_related(path, other, is_related):
    assert are_related(path, other) == are_related(other, path) == is_related


def test_copies_of_a_wall_are_alike_whatever_they_echo():
    def wall(path, serial, clock):
        return steady(f"Zugriff auf {path} gesperrt. Kennung {serial} um {clock}", path).split()

    assert wall("/a/sea-wall-falls", "8c1f07", "10:02:11") == wall("/", "77aa3b9", "23:59:00")
    wall_address = "http://a.example/login?from=%2Fnews%2Fsea-wall&lang=de"
    assert target_of("/news/sea-wall", wall_address) == "http://a.example/login?lang=de"

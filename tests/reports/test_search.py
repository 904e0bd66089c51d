import json
import sqlite3
from contextlib import closing, suppress

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.errors import InputError
from article_crawl.policy.scope import Scope
from article_crawl.records import Document, Hint, Outcome, Role, Route
from article_crawl.reports import search_scan
from article_crawl.reports.search import quick_search, search
from article_crawl.reports.selection import select, selected_records
from article_crawl.store import DATABASE_NAME, open_for_writing
from article_crawl.store.pages import NewPage
from article_crawl.store.search import Order
from article_crawl.urls import path_hash

SCRIPTS = [  # text, query, what is marked
    ("今天北京大学开学。", "北京", "北京"),
    ("他有一只猫，很可爱", "猫", "猫"),
    ("新型iPhone発売について", "iphone発売", "iPhone発売"),
    ("ｶﾞｽの値上げ", "ガス", "ｶﾞｽ"),
    ("서울에서 열린 회의", "서울", "서울"),
    ("\u1112\u1161\u11ab\u1100\u116e\u11a8 뉴스", "한국", "\u1112\u1161\u11ab\u1100\u116e\u11a8"),
    ("น้ำท่วมกรุงเทพวันนี้", "กรุงเทพ", "กรุงเทพ"),
    ("Un cafe\u0301 noir", "CAFÉ", "cafe\u0301"),
    ("Die Straße ist zu", "strasse", "Straße"),
    ("Lech Wałęsa’s speech", "walesa", "Wałęsa"),
    ("Ο ΠΡΟΕΔΡΟΣ μίλησε", "πρόεδρος", "ΠΡΟΕΔΡΟΣ"),
    ("Новая Ёлка стоит", "елка", "Ёлка"),
    ("אמר שָׁלוֹם לכולם", "שלום", "שָׁלוֹם"),
    ("דובר צה״ל מסר", 'צה"ל', "צה״ל"),
    ("قال مُحَمَّد اليوم", "محمد", "مُحَمَّد"),
    ("भारत में चुनाव", "चुनाव", "चुनाव"),
    ("A soft hy\u00adphen, don’t ask", "don't", "don’t"),
]


def add(store, path, text, title=None, published=None, host="www.a.example", **details):
    url = f"https://{host}/{path}"
    if store.pages.at(url) is None:
        site = store.sites.save(host.removeprefix("www."), Scope())
        place = (store.hosts.ensure(host).id, path_hash(f"/{path}"), True, f"/{path}", site.id, Role.PAGE)
        store.pages.insert([NewPage(*place, Outcome.ARTICLE, Route.LINK, Route.LINK, None, 1, Hint(0), 0, *[None] * 4)])
    details = orjson.dumps({"authors": []} | details)
    page = store.pages.at(url)
    store.documents.save(page, Document(True, title, published, None, text, "", False, 0, details, 0, 0, ()), 1.0)
    return page


def fill(store):
    with store.transaction():
        add(store, "a", "The river flooded the old town.", "Rain", "2024-03-31T23:30:00-05:00", authors=["Zoë Lee"])
        add(store, "b", "The town is old and dry.", "River falls", "2024-04-01", authors=["Ann Zoe", "Lee Bo"])
        add(store, "c", "Filler here. " * 40 + "Floods in C++ class.\nEnd.", None, "2023-12-31", "news.b.example")
        add(store, "d", "The original tweet", comment="Worth reading")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_for_writing(tmp_path_factory.mktemp("search")) as store:
        fill(store)
        with store.transaction():
            for number, (text, _, _) in enumerate(SCRIPTS):
                add(store, str(number), text, host="world.example")
        yield store


def found(store, query=None, order=Order.RELEVANCE, **filters):
    selection = select(query=query, **filters)
    results = search(store, selection, order, limit=100)
    assert results.total == len(results.hits)
    assert {hit.url for hit in results.hits} == {record["url"] for record in selected_records(store, selection)}
    return "".join(hit.url.rpartition("/")[2] for hit in results.hits)


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        *[("old town", "ab"), ('"old town"', "a"), ("“old town”", "a"), ('"old town', "ab"), ("old-town", "a")],
        *[("flood", ""), ("flood*", "ac"), ('"river flo"*', "a"), ("dry OR class", "bc"), ("town AND dry", "b")],
        *[("town -dry", "a"), ('town NOT "old town"', "b"), ("dry OR class town", "b"), ("(dry town) OR class", "bc")],
        *[("the (dry OR -town)", "bd"), ("C++", "c"), ("AND", "b"), ("site:x", ""), ("reading", "d"), ("bo", "b")],
        *[("学北", ""), ("猫很", ""), ("カス", ""), ("하", "")],
    ],
)
def test_queries(store, query, paths):
    assert "".join(sorted(found(store, query))) == paths


@pytest.mark.parametrize(("text", "query", "marked"), SCRIPTS)
def test_every_script_is_found_and_marked_in_the_original(store, text, query, marked):
    (hit,) = search(store, select(query=query)).hits
    assert "".join(part.text for part in hit.snippet) == text
    assert [part.text for part in hit.snippet if part.is_match] == [marked]


@given(st.lists(st.sampled_from([*'"()*-:^{}+,\0 京', " OR ", " NOT ", " AND ", "NEAR", "town"]) | st.text(max_size=3)))
def test_nothing_typed_reaches_the_database_as_syntax(store, pieces):
    with suppress(InputError):
        found(store, "".join(pieces))


def test_the_largest_queries_run_and_larger_ones_are_refused(store):
    assert found(store, "town " + "a OR -b c -d OR e -(x " * 6 + "f OR -g -h i OR j -k") == ""
    assert found(store, " OR ".join([*map(str, range(500)), "dry"])) == "b"
    for query in ("(" * 7 + "a", "a " * 3000, "?!"):
        with pytest.raises(InputError, match="The query"):
            select(query=query)


def test_order_and_filters(store):
    assert found(store, "river") == "ba"  # the title counts most
    assert found(store, "town OR class OR tweet", Order.NEWEST) == "abcd"
    assert found(store, "town OR class OR tweet", Order.OLDEST) == "cbad"
    assert found(store, regex=r"TOW\w|c\+\+|worth", order=Order.OLDEST) == "cbad"
    assert found(store, "-town", sites=["https://www.a.example/x", "B.example"]) == "cd"
    assert found(store, "town", author="zoe lee") == "a"
    assert found(store, "town", until="2024-03") == "a"
    assert found(store, since="2023-12-31", until="2023") == "c"
    for selection in (select(query="river"), select(regex="river")):
        assert search(store, selection, limit=1, offset=1).hits == search(store, selection).hits[1:]


@pytest.mark.parametrize(
    ("typed", "sentence"),
    [
        ({"since": "2024-02-30"}, "year, month or day"),
        ({"since": "2025", "until": "2024-12"}, "is later than"),
        ({"sites": ["xa.example"]}, "has no site"),
        ({"regex": "("}, "not a valid regular expression"),
        ({"regex": r"(.*.*)*\1\d{9}"}, "too slow"),
    ],
)
def test_mistakes_are_named(store, monkeypatch, typed, sentence):
    monkeypatch.setattr(search_scan, "RESERVE_SECONDS", 0.01)
    with pytest.raises(InputError, match=sentence):
        found(store, **typed)


def test_the_index_follows_edits_rollbacks_and_outcomes(tmp_path):
    with open_for_writing(tmp_path) as store:
        with store.transaction():
            add(store, "a", "first 北京")
            add(store, "a", "second café")
        with pytest.raises(ZeroDivisionError), store.transaction():
            add(store, "a", "lost")
            raise ZeroDivisionError
        assert [found(store, word) for word in ("first", "京", "lost", "cafe")] == ["", "", "", "a"]
        with store.transaction():
            page = add(store, "a", "third")
        for outcome, paths in ((Outcome.COPY, ""), (Outcome.PAGE, ""), (Outcome.REMOVED, "a")):
            store.pages.update(page.id, outcome=outcome)
            assert found(store, "third") == paths
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as database:
        database.execute("CREATE VIRTUAL TABLE words USING fts5vocab(search, row)")
        assert database.execute("SELECT term FROM words").fetchall() == [("third",)]


def test_the_commands(user):
    with open_for_writing(user.crawl_dir) as store:
        fill(store)
    shown = user.run("search", "flood*", "-town")
    assert "…" in shown and "here. **Floods** in C++ class. End.\n" in shown and "Found 1 article." in shown
    results = json.loads(user.run("search", "--regex", "riv.r", "--json", "--limit", "1"))
    assert (results["total"], [hit["title"] for hit in results["hits"]]) == (2, ["Rain"])
    user.run("export", "part.jsonl", "--query", "town", "--since", "2024-04", "--fields", "title, URL")
    assert user.read_lines("part.jsonl") == [{"title": "River falls", "url": "https://www.a.example/b"}]
    assert "no field 'body'" in user.run("export", "part.csv", "--fields", "body", code=2)


def test_a_quick_search_says_where_it_stopped_counting(tmp_path):
    with open_for_writing(tmp_path) as store:
        with store.transaction():
            for day in range(1, 21):
                text = "common rare" if day % 10 == 0 else "common"
                add(store, f"{day}", text, published=f"2024-03-{day:02}", host=f"{'ab'[day % 2]}.example")

        def found(order=Order.RELEVANCE, offset=0, **typed):
            results = quick_search(store, select(**typed), order, 3, offset, most=5)
            days = [int(hit.url.rpartition("/")[2]) for hit in results.hits]
            return days, results.total, results.has_more, results.is_partial

        assert found(query="rare") == ([10, 20], 2, False, False)
        assert found(query="common") == ([20, 19, 18], 5, True, True)
        assert found(since="2024") == ([20, 19, 18], 5, True, False)
        assert found(Order.OLDEST, 2, since="2024-03-02") == ([4, 5, 6], 5, True, False)
        assert found(sites=["b.example"]) == ([19, 17, 15], 5, True, False)
        assert found(until="2024-03-02") == ([2, 1], 2, False, False)

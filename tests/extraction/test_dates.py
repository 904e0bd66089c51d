from datetime import UTC, date, datetime

import pytest

from article_crawl.extraction import extract_dates, read_page

URL = "https://news.example.com/local/pier"
NOW = datetime(2025, 3, 10, 12, tzinfo=UTC)


def page(dateline="", language="en", head=""):
    text = "The harbour board agreed to repair the old ferry pier after a long debate."
    return f'<html lang="{language}"><head>{head}</head><h1>Pier</h1><p>{dateline}</p><p>{text}</p>'


@pytest.mark.parametrize(
    ("language", "dateline", "expected"),
    [
        ("en", "Sept. 3rd, 2024, 9:15 p.m. EDT", "2024-09-03T21:15:00-04:00"),
        ("en", "Fri, 14 Jun 2024 08:00:00 +0530", "2024-06-14T08:00:00+05:30"),
        ("en", "14 June 2024, 10:00-11:30", "2024-06-14T10:00:00"),
        ("en", "September 18, 1851", "1851-09-18"),
        ("en-GB", "03/04/2024", "2024-04-03"),
        ("en", "25/04/2024", "2024-04-25"),
        ("de", "3. März 2024 um 08:05 Uhr", "2024-03-03T08:05:00"),
        ("de", "vor 2 Tagen", "2025-03-08"),
        ("es", "3 de abril de 2024", "2024-04-03"),
        ("ru", "3 апреля 2024 г.", "2024-04-03"),
        ("ja", "令和6年4月3日", "2024-04-03"),
        ("ar", "٣ أبريل ٢٠٢٤", "2024-04-03"),
        ("fa", "۱۳۹۹/۱۲/۳۰", "2021-03-20"),
        ("en", "June 2024", None),
        ("en", "31 February 2024", None),
        ("en", "Version 1.2.3", None),
    ],
)
def test_datelines(language, dateline, expected):
    published = extract_dates(page(dateline, language), URL, NOW).published
    assert (published and published.value.isoformat()) == expected


def test_answer_carries_its_evidence_and_agreement_raises_confidence():
    head = '<meta property="article:published_time" content="2024-06-14T08:00:00+02:00">'
    alone = extract_dates(page(head=head), URL).published
    assert (alone.method, alone.evidence) == ("meta", "article:published_time: 2024-06-14T08:00:00+02:00")
    assert alone.confidence < extract_dates(page("14 June 2024", head=head), URL).published.confidence < 1


@pytest.mark.parametrize(
    ("dateline", "expected"),
    [
        ("", "2024-06-14T08:00:00+00:00"),
        ("14 June 2024", "2024-06-14T08:00:00+00:00"),
        ("Published 2 May 2020", "2020-05-02"),
    ],
)
def test_listed_date_fills_in_but_does_not_overrule(dateline, expected):
    found = read_page(page(dateline), URL, NOW, listed_at=datetime(2024, 6, 14, 8, tzinfo=UTC))
    assert found.article.published.value.isoformat() == expected


def test_day_in_the_url():
    assert extract_dates(page(), "https://news.example.com/2024/06/14/pier").published.value == date(2024, 6, 14)

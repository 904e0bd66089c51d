"""Date strings in many languages and calendars."""

import subprocess
import sys
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_crawl.extraction.dates.parsing import DateReader

NOW = datetime(2025, 3, 10, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Sept. 3rd, 2024, 9:15 p.m. EDT", "2024-09-03T21:15:00-04:00"),
        ("en", "Fri, 14 Jun 2024 08:00:00 +0530", "2024-06-14T08:00:00+05:30"),
        ("en", "Fri Jun 14 08:00:00 UTC 2024", "2024-06-14T08:00:00+00:00"),
        ("en", "14 June 2024, 10:00-11:30", "2024-06-14T10:00:00"),
        ("en", "9:05 PM - 11 Jul 2020", "2020-07-11T21:05:00"),
        ("en", "14-Jun-24", "2024-06-14"),
        ("en", "2024 Jun 14", "2024-06-14"),
        ("en", "September 18, 1851", "1851-09-18"),
        ("en", "20170113", "2017-01-13"),
        ("en", "1718352000000", "2024-06-14T08:00:00+00:00"),
        ("en-GB", "03/04/2024", "2024-04-03"),
        ("en", "25/04/2024", "2024-04-25"),
        ("de", "3. März 2024 um 08:05 Uhr", "2024-03-03T08:05:00"),
        ("de", "3. Jänner 2024, 8.05 Uhr", "2024-01-03T08:05:00"),
        ("fr", "1er août 2024 à 18h30", "2024-08-01T18:30:00"),
        ("it", "28 luglio 202010:43", "2020-07-28T10:43:00"),
        ("es", "3 de abril de 2024", "2024-04-03"),
        ("ru", "3 апреля 2024 г.", "2024-04-03"),
        ("fi", "3. huhtikuuta 2024", "2024-04-03"),
        ("no", "3. desember 2024", "2024-12-03"),
        ("hu", "2024. április 3.", "2024-04-03"),
        ("vi", "ngày 3 tháng 4 năm 2024", "2024-04-03"),
        ("he", "3 באפריל 2024", "2024-04-03"),
        ("hi", "३ अप्रैल २०२४", "2024-04-03"),
        ("ko", "2024. 4. 3. 오후 2:05", "2024-04-03T14:05:00"),
        ("ja", "令和6年4月3日 14時05分", "2024-04-03T14:05:00"),
        ("ja", "令和元年5月1日", "2019-05-01"),
        ("zh-TW", "民國113年4月3日", "2024-04-03"),
        ("th", "14 มี.ค. 67", "2024-03-14"),
        ("th", "๑๔ มีนาคม พ.ศ. ๒๕๖๗", "2024-03-14"),
        ("ar", "٣ أبريل ٢٠٢٤", "2024-04-03"),
        ("fa", "۱۳۹۹/۱۲/۳۰", "2021-03-20"),
        ("en", "13 hours ago", "2025-03-09"),
        ("en", "5 mins ago", "2025-03-10"),
        ("en", "Yesterday at 18:40", "2025-03-09T18:40:00"),
        ("de", "vor 2 Tagen", "2025-03-08"),
        ("de", "gestern, 18:40 Uhr", "2025-03-09T18:40:00"),
        ("fr", "il y a 3 jours", "2025-03-07"),
        ("ru", "2 дня назад", "2025-03-08"),
        ("tr", "2 gün önce", "2025-03-08"),
        ("ja", "2日前", "2025-03-08"),
        ("ko", "3시간 전", "2025-03-10"),
        ("en", "2 years ago", None),
        ("en", "5 min read", None),
        ("en", "USA Today", None),
        ("en", "June 2024", None),
        ("en", "31 February 2024", None),
        ("en", "Version 1.2.3", None),
        ("en", "10.1.12.40", None),
    ],
)
def test_reads(language, text, expected):
    value = DateReader(language, NOW).read(text)
    assert (value and value.isoformat()) == expected


def test_relative_dates_need_the_time_of_the_fetch():
    assert DateReader("en", None).read("2 days ago") is None


@given(
    st.lists(st.sampled_from([*"0129-/.:T Z+年月日", "2024", "12", "May", "ago", "days", "²", "٣", "มี.ค.", "令和"])),
    st.sampled_from([None, "en", "de", "th", "fa", "ja", "xx"]),
)
def test_any_string_gives_a_date_or_nothing(pieces, language):
    assert isinstance(DateReader(language, NOW).read("".join(pieces)), date | None)


def test_dateparser_itself_is_not_imported():
    code = (
        "import sys, datetime; from article_crawl.extraction.dates.parsing import DateReader;"
        "assert DateReader('de', datetime.datetime(2025, 3, 1)).read('vor 2 Tagen');"
        "assert 'dateparser' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

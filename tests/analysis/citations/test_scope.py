import pytest

from article_crawl.analysis.citations.scope import read_scope
from article_crawl.core.errors import InputError

HEADER = "Source,Name,Type,Associated Twitter Handle,Associated Publisher,Text Aliases,Tags\n"


@pytest.fixture
def read(tmp_path):
    def read(rows, header=HEADER, encoding="utf-8"):
        (tmp_path / "scope.csv").write_text(header + rows, encoding=encoding)
        warnings = []
        sources = read_scope(tmp_path / "scope.csv", warnings.append)
        return sources, [warning.partition("scope.csv, ")[2] for warning in warnings]

    return read


@pytest.mark.parametrize(
    ("row", "key"),
    [
        ("https://www.Herald.example/", "herald.example"),
        ("herald.example", "herald.example"),
        ("*.herald.example", "herald.example"),
        ("http://www1.herald.example/index.html", "herald.example"),
        ("herald.example/World/News/", "herald.example/world/news"),
        ("video.example/watch?v=1&utm_source=x", "video.example/watch?v=1"),
        ("127.0.0.1:8001", "127.0.0.1:8001"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("@Herald ", "@herald"),
        ("'@Herald", "@herald"),
        ("https://mobile.twitter.com/Herald?lang=en", "@herald"),
        ("twitter.com/#!/Herald", "@herald"),
        ("Herald,,Twitter Handle", "@herald"),
        (",The Herald,,,,Herald", "the herald"),
    ],
)
def test_ways_to_write_a_source(read, row, key):
    (source,), warnings = read(row)
    assert (source.key, warnings) == (key, [])


@pytest.mark.parametrize(
    "cell",
    ["@One|@two", "one | two|", "@one @two", '"@one, two"', "@one / @two", "https://x.com/one twitter.com/@Two/"],
)
def test_ways_to_write_handles(read, cell):
    (source,), warnings = read(f"herald.example,,,{cell}")
    assert (source.handles, warnings) == (["@one", "@two"], [])


def test_repeated_rows_are_merged(read):
    (source,), _ = read(
        "https://herald.example/,,,@one,N/A,Herald| The\xa0Herald ,left|Europe\n"
        "www.herald.example,The Herald,,@one|@two,Herald Group,Herald|HE,Europe|wire\n"
    )
    assert (source.written, source.name, source.publisher) == ("https://herald.example/", "The Herald", "Herald Group")
    assert (source.aliases, source.handles) == (["Herald", "The Herald", "HE"], ["@one", "@two"])
    assert source.tags == ["left", "Europe", "wire"]


def test_bad_rows_are_named_and_the_rest_go_on(read):
    sources, warnings = read(
        "Herald\n@Two Words\nftp://herald.example\n,Nameless\na.example|b.example\n"
        "c.example,,,,,Shifted, by a comma,tag\nd.example,,,@fine|not fine,,?|Fine\n"
    )
    assert [(source.key, source.handles, source.aliases) for source in sources] == [("d.example", ["@fine"], ["Fine"])]
    assert [warning.partition(":")[0] for warning in warnings] == [f"line {line}" for line in (2, 3, 4, 5, 6, 7, 8, 8)]
    assert "'not fine' is not a Twitter handle. The rest of the row is used." in warnings[-1]


def test_a_spreadsheet_s_file_reads_like_a_clean_one(read):
    header = "Our sources\n\nSOURCE;name;Twitter handle;Text aliases\n"
    (source,), _ = read("pais.example;País;pais;El País|EP\n;;;\n", header, "utf-16")
    assert (source.name, source.handles, source.aliases) == ("País", ["@pais"], ["El País", "EP"])


def test_a_table_without_sources_is_refused(read):
    with pytest.raises(InputError, match="lists no source"):
        read("nonsense\n")
    with pytest.raises(InputError, match="no column named 'source'"):
        read("Herald,left\n", header="Name,Tags\n")

import json

import pytest


def test_a_trace_gives_json_and_a_plot(user):
    rows = [f"https://a.example/{page},0,{day * 86400}" for page in range(1, 21) for day in range(1, 41, page)]
    (user.folder / "trace.csv").write_text("\n".join(["url,first_seen,change_time", *rows]))
    words = "simulate trace.csv --policy uniform --budget 10 --from 1970-01-01 --to 40 --json --plot curve.png"
    process = user.start(*words.split())
    report = json.loads(process.communicate()[0])
    assert process.returncode == 0
    assert report["fetches_per_day"] == pytest.approx(10, rel=0.05)
    assert 0.7 < report["freshness"] < 0.9
    assert 0 < report["changes_caught"] < report["changes"] == len(rows)
    assert (user.folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert sorted(path.name for path in user.folder.iterdir()) == ["curve.png", "trace.csv"]


def test_a_workload_is_summarised_under_the_configured_policy(user):
    output = user.run("simulate", "news", "--to", "1", settings={"RECRAWL_POLICY": "heritrix"})
    assert "heritrix" in output
    assert "Time to find" in output


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        ("stedy", "There is no workload or file 'stedy'"),
        ("steady --budget lots", "--budget must be a number"),
        ("steady --budget 0", "must be a positive number"),
        ("steady --budget 1e9", "at most 10,000,000"),
        ("steady --to 2024-01-01", "runs from day 0 to day 180"),
        ("steady --plot curve.doc", "must end in .png"),
        ("news --policy oracle", "needs constant change rates"),
    ],
)
def test_a_mistake_gets_one_sentence(user, words, sentence):
    output = user.run("simulate", *words.split(), code=2)
    assert sentence in output
    assert len(output.splitlines()) == 1

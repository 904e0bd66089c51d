"""Fit the title and author rankers, and print their accuracy in cross-validation grouped by site.

    python benchmarks/train_metadata.py CORPUS

CORPUS holds labels.jsonl, whose rows have `file` (a gzipped page), `url`, `set`, and `title` or `authors`.
"""

import argparse
import gzip
import json
import math
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import urlsplit

from article_crawl.extraction import metadata
from article_crawl.extraction.metadata.authors import author_candidates
from article_crawl.extraction.metadata.ranking import Candidate, best
from article_crawl.extraction.metadata.title import title_candidates
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import words

FIELDS: dict[str, Callable[[ParsedPage], list[Candidate[Any]]]] = {
    "title": title_candidates,
    "authors": author_candidates,
}
JOINERS = {"and", "und", "et", "y", "by", "von"}
FOLDS = 6
ROUNDS = 60
STEP = 0.5
PENALTY = 1.0
# No label says "nobody". That answer is taught, with less weight, by pages whose candidates are all wrong and by
# pages labelled with a title but no author.
UNLABELLED = "unlabelled"
NOBODY_SHARE = 0.3


@dataclass
class Example:
    site: int  # a hash of the host
    source: str
    candidates: list[Candidate[Any]]
    right: list[Any]


def comparable(value: Any) -> object:
    if isinstance(value, str):
        return words(unicodedata.normalize("NFKC", value))
    return set(words(unicodedata.normalize("NFKC", " ".join(value)))) - JOINERS


def read_examples(corpus: Path) -> dict[str, list[Example]]:
    examples = defaultdict(list)
    for label in map(json.loads, (corpus / "labels.jsonl").read_bytes().splitlines()):
        if FIELDS.keys().isdisjoint(label):
            continue
        document = ParsedPage(gzip.decompress((corpus / label["file"]).read_bytes()), label["url"])
        site = zlib.crc32((urlsplit(label["url"]).hostname or "").removeprefix("www.").encode())
        for field, find_candidates in FIELDS.items():
            candidates = find_candidates(document)
            if field in label:
                right = [each.value for each in candidates if comparable(each.value) == comparable(label[field])]
                examples[field].append(Example(site, label["set"], candidates, right))
            elif field == "authors":
                examples[field].append(Example(site, UNLABELLED, candidates, []))
    return examples


def fit(examples: list[Example]) -> dict[str, float]:
    """Softmax regression over each page's candidates, with an L2 penalty, by AdaGrad."""
    weights: dict[str, float] = defaultdict(float)
    squares: dict[str, float] = defaultdict(lambda: 1e-6)
    sizes = Counter(example.source for example in examples)
    for _ in range(ROUNDS):
        gradient = defaultdict(float, {feature: -PENALTY * weight for feature, weight in weights.items()})
        for example in examples:
            right, share = (example.right, 1.0) if example.right else ([()], NOBODY_SHARE)
            share *= max(sizes.values()) / sizes[example.source]  # each set counts the same
            odds = [math.exp(sum(weights[feature] for feature in each.features)) for each in example.candidates]
            wanted = [odd * (each.value in right) for odd, each in zip(odds, example.candidates, strict=True)]
            total, total_wanted = sum(odds), sum(wanted)
            if not total_wanted:
                continue
            for each, odd, want in zip(example.candidates, odds, wanted, strict=True):
                pull = share * (want / total_wanted - odd / total)
                for feature in each.features:
                    gradient[feature] += pull
        for feature, slope in gradient.items():
            squares[feature] += slope**2
            weights[feature] += STEP * slope / math.sqrt(squares[feature])
    return {feature: round(weight, 2) for feature, weight in sorted(weights.items()) if abs(weight) >= 0.005}


def cross_validate(examples: list[Example]) -> dict[str, float]:
    hits = defaultdict(list)
    for fold in range(FOLDS):
        weights = fit([example for example in examples if example.site % FOLDS != fold])
        for example in examples:
            if example.site % FOLDS == fold and example.source != UNLABELLED:
                hits[example.source].append(best(example.candidates, weights) in example.right)
    return {source: mean(results) for source, results in sorted(hits.items())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--output", type=Path, default=Path(metadata.__file__).with_name("weights.json"))
    arguments = parser.parse_args()
    weights = {}
    for field, examples in sorted(read_examples(arguments.corpus).items()):
        for source, accuracy in cross_validate(examples).items():
            print(f"{field}/{source}\t{accuracy:.3f}")
        weights[field] = fit(examples)
    arguments.output.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

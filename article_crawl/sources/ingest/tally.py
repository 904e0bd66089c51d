"""What an ingest has done, and what it could not use."""

from collections import Counter
from dataclasses import dataclass, field

from article_crawl.analysis.wording import counted

SHOWN_PER_CAUSE = 3
SHOWN_PER_FILE = 20


@dataclass(slots=True)
class Tally:
    pages: Counter[str] = field(default_factory=Counter)  # new, edited, duplicate, known, other, passed, filtered
    tweets: Counter[str] = field(default_factory=Counter)  # new, edited, completed, known, filtered
    left_out: Counter[str] = field(default_factory=Counter)  # pages, by cause
    examples: dict[str, list[str]] = field(default_factory=dict)
    bad_lines: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)  # in the files themselves

    @property
    def done(self) -> int:
        return self.pages.total() + self.tweets.total() + self.left_out.total()

    def leave_out(self, example: str, cause: str) -> None:
        self.left_out[cause] += 1
        if self.left_out[cause] <= SHOWN_PER_CAUSE:
            self.examples.setdefault(cause, []).append(example[:300])

    def note_bad_line(self, path: str, number: int, cause: str) -> None:
        self.bad_lines[path] += 1
        if self.bad_lines[path] <= SHOWN_PER_FILE:
            self.errors.append(f"{path}, line {number}: {cause}.")

    def lines(self, files: int) -> list[str]:
        pages, tweets = self.pages, self.tweets
        lines = [f"Read {counted(files, 'file')}."]
        if pages.keys() - {"filtered"} or self.left_out:
            completed = f" {pages['completed']:,} completed," if pages["completed"] else ""
            lines += [
                f"  Articles    {pages['new']:,} new, {counted(pages['edited'], 'new version')},{completed}"
                f" {counted(pages['duplicate'], 'duplicate')}, {pages['known']:,} already known",
                f"  Passed over {counted(pages['other'], 'other page')}, {counted(pages['passed'], 'other response')}",
            ]
        if pages["blocked"]:
            lines.append(
                f"  Blocked     {counted(pages['blocked'], 'page')} held a wall or notice in place of an article"
            )
        if tweets.keys() - {"filtered"}:
            edited = f" {counted(tweets['edited'], 'new version')}," if tweets["edited"] else ""
            lines.append(
                f"  Tweets      {tweets['new']:,} new,{edited} {tweets['completed']:,} completed,"
                f" {tweets['known']:,} already known"
            )
        if filtered := [
            counted(each["filtered"], noun) for noun, each in (("page", pages), ("tweet", tweets)) if each["filtered"]
        ]:
            lines.append(f"  Filtered    {' and '.join(filtered)} of other sites, dates or languages")
        for cause, count in self.left_out.most_common():
            lines.append(f"  Left out    {counted(count, 'page')}: {cause}")
            lines += [f"              {example}" for example in self.examples[cause]]
        lines += [f"  Error       {error}" for error in self.errors]
        for path, count in self.bad_lines.items():
            if count > SHOWN_PER_FILE:
                lines.append(f"  Error       {path} has {counted(count, 'bad line')} in all.")
        return lines

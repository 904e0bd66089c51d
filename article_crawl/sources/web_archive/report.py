"""What a run of `web_archive` adds to the summary."""

from article_crawl.analysis.summary import Report
from article_crawl.analysis.wording import counted
from article_crawl.sources.web_archive.collector import Collector
from article_crawl.sources.web_archive.work_list import Order
from article_crawl.store.captures import State

_WORDS = {
    State.ARTICLE: "with an article",
    State.PARTIAL: "with only a part of one",
    State.OTHER: "with other pages",
    State.OUTSIDE: "outside the window",
    State.UNDATED: "with an undated article, which is in no window",
    State.EXCLUDED: "excluded",
    State.UNUSABLE: "with no usable capture",
    State.FAILED: "failed",
    State.WAITING: "waiting",
}
_INDENT = " " * 14


def report_of(collector: Collector, order: Order) -> Report:
    counts, title, progress = collector.work.captures.counts(), collector.archive.title, collector.work.progress
    counts[State.WAITING] += counts.pop(State.PUT_OFF, 0)
    states = ", ".join(f"{counts[state]:,} {words}" for state, words in _WORDS.items() if counts[state])
    urls = counted(counts.total(), "missing URL" if order.missing else "URL")
    so_far = "" if progress.is_listed or order.missing else " so far"
    lines = [f"  Archive     {urls} {'sought ' * order.missing}in {title}{so_far}{states and ': '}{states}"]
    lines += [_INDENT + example for example in collector.examples]
    if earlier := collector.importer.earlier_versions:
        lines.append(f"  History     {counted(earlier, 'earlier version')} added")
    ending = error = None
    if collector.stopped_by:
        error = f"No usable answer came from {title}: {collector.stopped_by}. The same command resumes."
    elif collector.is_full:
        limit = counted(order.scope.max_pages or 0, "article")
        ending = f"Done: it reached the limit of {limit} that you set. A higher max_pages goes on from here."
    elif counts[State.FAILED]:
        ending = f"Finished, but {counted(counts[State.FAILED], 'URL')} failed. The same command tries again."
    elif not counts.total() and order.missing:
        ending = f"Finished: no crawl has found a page of {order.host} missing."
    elif not counts.total():
        ending = f"Finished: {title} lists no page of {order.host}{' from that time on' * bool(order.scope.since)}."
    return Report(lines, ending, error, replaces_failures=True)

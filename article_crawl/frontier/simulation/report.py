"""A simulation's result in words, and as a plot of freshness against fetches. matplotlib is an optional extra."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from article_crawl.core.errors import InputError, MissingLibrary
from article_crawl.frontier.simulation.scoring import Result

FORMATS = ("png", "svg", "pdf")
BUDGET_FACTORS = (0.5, 0.7, 1, 1.4, 2)

Curves = Mapping[str, Sequence[Result]]  # by policy


def summary_lines(policy: str, budget: float, result: Result) -> Iterator[str]:
    yield f"Policy          {policy}"
    yield f"Pages           {result.pages:,}"
    yield f"Days            {result.days:,.1f}"
    yield f"Freshness       {result.freshness:.2%}"
    yield f"Fetches a day   {result.fetches_per_day:,.1f} of {budget:,.1f}"
    yield f"Changes caught  {result.changes_caught:,} of {result.changes:,}"
    if result.articles:
        yield f"New articles    {result.articles:,}, of which {result.articles_missed:,} missed"
    if result.minutes_to_find is not None:
        yield f"Time to find    {result.minutes_to_find:,.0f} minutes on average"


def plot_format(target: Path) -> str:
    """Call this before simulating, so that no long run ends in a refusal."""
    suffix = target.suffix.lower().lstrip(".")
    if suffix not in FORMATS:
        raise InputError(f"A plot's file name must end in .png, .svg or .pdf, and {target} does not.")
    if not target.parent.is_dir():
        raise InputError(f"{target} cannot be written: its folder does not exist.")
    if find_spec("matplotlib") is None:
        raise MissingLibrary("A plot", "matplotlib")
    return suffix


def draw(panels: Mapping[str, Curves], image_format: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(1 + 4 * len(panels), 4), layout="constrained")
    for position, (title, curves) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), position, xlabel="fetches a day", ylabel="freshness, %")
        axes.set_title(title, parse_math=False)
        for policy, results in curves.items():
            points = sorted((result.fetches_per_day, 100 * result.freshness) for result in results)
            axes.plot(*zip(*points, strict=True), marker="o", markersize=3, label=policy)
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    image = BytesIO()
    figure.savefig(image, format=image_format)
    return image.getvalue()

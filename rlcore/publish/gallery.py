"""The gallery: a Markdown index of the results, by topic and by the book's numbers."""

import html
import os
import re
from pathlib import Path
from urllib.parse import quote

from rlcore.plots.captions import count
from rlcore.publish.metadata import Metadata
from rlcore.results.book import book_order

INTRODUCTION = (
    "The workflow writes this page from their tables. It is an index: `snakemake site --cores all` builds "
    "the whole gallery as a website, with each result's figures, captions, claims, settings and code. "
    "`snakemake NAME --cores all` builds one result, with its views as `figures/NAME.VIEW.*`. "
    "In a clone of rlcore, put `./run` before each command."
)
BOOK_ANCHOR = "index-to-sutton-and-barto"


def text(typed: str) -> str:
    """As Markdown that shows just this, on one line."""
    escaped = re.sub(r"([\\`*_\[\]|$#~])", r"\\\1", " ".join(typed.split()))
    return re.sub(r"^(\d*)([-+.)=])(?= |$)", r"\1\\\2", html.escape(escaped, quote=False))


def by_topic(results: list[Metadata]) -> dict[str, list[Metadata]]:
    """A topic stands where its first result does. Results without an `order` come last, by name."""
    topics: dict[str, list[Metadata]] = {}
    for about in sorted(results, key=lambda one: (one.order is None, one.order or 0, one.topic, one.name)):
        topics.setdefault(about.topic, []).append(about)
    return topics


def book_entries(results: list[Metadata]) -> list[tuple[str, Metadata, Metadata]]:
    """In the book's order, each with its result and the figure that shows it."""
    shown = [(entry, about, one) for about in results for one in (about, *about.views) for entry in one.book]
    return sorted(shown, key=lambda row: (book_order(row[0]), row[1].name))


def _table(header: str, rows: list[str]) -> str:
    return "\n".join([header, "| --- " * (header.count("|") - 1) + "|", *rows])


def _row(about: Metadata, page: Path) -> str:
    image = Path(os.path.relpath(about.image("png", "svg", "pdf"), page.parent)).as_posix()
    failed = sum(claim.passed is False for claim in about.claims)
    cells = [
        f'<a id="{about.name}"></a>[{text(about.title)}]({quote(image)})',
        f"`{about.name}`",
        ", ".join(f"`{one.view}`" for one in about.views),
        f"{len(about.claims)}" + f", **{failed} failed**" * bool(failed),
    ]
    return f"| {' | '.join(cells)} |"


def gallery(results: list[Metadata], page: Path) -> str:
    claims = sum(len(about.claims) for about in results)
    blocks = ["# Gallery", f"{count(len(results), 'result')} and {count(claims, 'claim')}. {INTRODUCTION}"]
    for topic, some in by_topic(results).items():
        rows = [_row(about, page) for about in some]
        blocks += [f"## {text(topic)}", _table("| figure | name | views | claims |", rows)]
    if entries := book_entries(results):
        rows = [
            f"| {at} | [{text(one.title)}](#{about.name}) | `{one.figure}` |" for at, about, one in entries
        ]
        blocks += ["## Index to Sutton and Barto", _table("| in the second edition | here | figure |", rows)]
    return "\n\n".join(blocks) + "\n"

"""The pages of thumbnails: the home page, the gallery, its topics and the book's numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby

from rlcore.plots.captions import count
from rlcore.publish.gallery import book_entries, by_topic
from rlcore.publish.metadata import Metadata
from rlcore.publish.site.documents import README, TITLE, Project, without_blocks
from rlcore.publish.site.templating import render
from rlcore.results.book import book_order

MOST_SHOWN = 9  # on the home page
# The title, any badges, and the first paragraph of text.
OPENING = re.compile(r"\s*(?:# .*|.+\n=+ *)\n(?:\s*\[?!\[.*\n)*(?: *\n)*(?:[^\W\d].*\n(?:[^\s#`~].*\n)*)?")


@dataclass(frozen=True)
class Card:
    page: str
    view: str
    thumbnail: str | None
    title: str
    note: str


@dataclass(frozen=True)
class Topic:
    page: str
    title: str
    cards: list[Card]


class GalleryPages:
    def __init__(self, results: list[Metadata], files: Collection[str]) -> None:
        self.results, self.files = results, files
        self.topics: list[Topic] = []
        for title, some in by_topic(results).items():
            page = "topics/" + ("-".join(re.findall(r"\w+", title.lower()))[:60] or "topic")
            while page in (topic.page for topic in self.topics):
                page += "_"
            self.topics.append(Topic(page, title, [self._card(about) for about in some]))
        self.entries = book_entries(results)

    def _card(self, one: Metadata) -> Card:
        thumbnail = f"thumbnails/{one.figure}.webp"
        notes = [*one.book, *["Animated"] * (f"figures/{one.name}.mp4" in self.files)]
        shown = thumbnail if thumbnail in self.files else None
        return Card(f"gallery/{one.name}", one.view, shown, one.title, " · ".join(notes))

    def _showcase(self, readme: str) -> list[Card]:
        """A few results themselves. Of many, a picture for each topic, and one for the book."""
        if len(self.results) <= MOST_SHOWN or len(self.topics) == 1:
            return [card for topic in self.topics for card in topic.cards][:MOST_SHOWN]

        def prominence(card: Card) -> tuple[bool, bool]:
            """Whether the book has it or it is animated, and whether the README shows it."""
            return bool(card.note), f"figures/{card.page.removeprefix('gallery/')}." in readme

        cards = [
            replace(
                max(topic.cards, key=prominence),
                page=topic.page,
                title=topic.title,
                note=count(len(topic.cards), "result"),
            )
            for topic in self.topics
        ]
        shown = {card.thumbnail for card in cards}
        others = [card for _, _, one in self.entries if (card := self._card(one)).thumbnail not in shown]
        note = f"{len(self.entries)} figures and examples"
        book = (
            [Card("book", "", max(others, key=prominence).thumbnail, "By the book’s numbers", note)]
            if others
            else []
        )
        return cards + book

    def _chapters(self) -> dict[int, list[Card]]:
        def card(entry: str, about: Metadata, one: Metadata) -> Card:
            note = f"{about.title}: {one.title}" if one.view else one.title
            return replace(self._card(one), title=entry, note=note)

        chapters = groupby(self.entries, lambda row: book_order(row[0])[0])
        return {chapter: [card(*row) for row in rows] for chapter, rows in chapters}

    def _home(self, projects: list[Project], reference: list[str]) -> str:
        """The README, with the pictures after its opening."""
        home, *others = projects
        text = home.read(README) + "\n"
        if not TITLE.search(without_blocks(text)):
            text = f"{render('title.md', title=home.title)}\n{text}"
        opening = found[0] if (found := OPENING.match(text)) else ""
        captions = ["Pages", "rlcore’s manual"] if others else ["Manual"]
        sections = {
            caption: [name for name in project.pages.values() if name != "index"]
            for caption, project in zip(captions, projects, strict=True)
        }
        return render(
            "home.md",
            opening=opening or text,
            rest=text[len(opening) :] if opening else "",
            has_book=bool(self.entries),
            is_rlcore=not others,
            showcase=self._showcase(text),
            sections=sections | {"API reference": reference},
        )

    def pages(self, projects: list[Project], reference: list[str]) -> dict[str, str]:
        totals = {"results": len(self.results), "claims": sum(len(about.claims) for about in self.results)}
        return {
            "index": self._home(projects, reference),
            "gallery": render("gallery.md", topics=self.topics, has_book=bool(self.entries), **totals),
            **{topic.page: render("topic.md", topic=topic) for topic in self.topics},
            **({"book": render("book.md", chapters=self._chapters())} if self.entries else {}),
        }

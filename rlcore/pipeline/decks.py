"""What the rules ask about the decks of slides: their inputs and cache keys. Nothing here writes."""

import json
import re
from pathlib import Path
from typing import Any

from rlcore.errors import InputError, suggest
from rlcore.pipeline.failures import exit_on_bad_input
from rlcore.pipeline.plan import Plan
from rlcore.pipeline.pool import JobError
from rlcore.pipeline.staleness import Job
from rlcore.publish.slides import programs
from rlcore.publish.slides.source import DECKS, OF_A_CLAIM, Deck, Picture, Placeholder, deck_files, read_deck
from rlcore.results.files import WORK, provenance_path
from rlcore.sources.bundled_files import BUNDLED, EXPERIMENTS, experiment_files
from rlcore.sources.digests import code_digest, file_digest
from rlcore.sources.versions import DRAWING, versions

CLAIMED = (*OF_A_CLAIM, "claims")
STYLES = Path(programs.__file__).parent


class Decks:
    """A `drawing` is a figure's name, with its zoom if it has one: baird.task@80."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.sources = plan, deck_files()
        self.any_name = "|".join(re.escape(name) for name in self.sources if "{" not in name) or "(?!)"
        self.appearance = plan.appearance | {"theme": "slides", "width": None, "formats": ["pdf", "png"]}
        self._read: dict[str, Deck] = {}
        self._checked: set[str] = set()

    # What a deck contains

    def read(self, name: str) -> Deck:
        """Raises InputError if it names a result or a figure that the workflow cannot give it."""
        if name not in self._read:
            programs.pandoc_version()
            deck = read_deck(self.sources[name])
            named: list[Picture | Placeholder] = [*deck.figures, *deck.placeholders]
            self._require_experiments(deck, sorted(named, key=lambda one: one.line))
            for one in named:
                self.plan.described(one.result)  # a broken experiment has a message of its own
            for picture in deck.figures:
                views = self.plan.described_figure(picture.result)["views"]
                with deck.at(picture.line):
                    if (view := picture.figure.partition(".")[2]) and view not in views:
                        advice = suggest(view, views) if views else "It has only its main figure."
                        raise InputError(f"{picture.result} has no view '{view}'. {advice}")
            self._read[name] = deck
        return self._read[name]

    def _require_experiments(self, deck: Deck, named: list[Picture | Placeholder]) -> None:
        experiments = self.plan.experiments
        missing = {one.result for one in named} - experiments.keys()
        deleted = sorted(missing & experiment_files(BUNDLED).keys()) if missing else []
        for one in named:
            with deck.at(one.line):
                if one.result in deleted:
                    raise InputError(
                        f"it needs experiments that {EXPERIMENTS} lacks: {', '.join(deleted)}. "
                        "Get them back with rlcore init . or delete this deck."
                    )
                if one.result in missing:
                    raise InputError(f"there is no result '{one.result}'. {suggest(one.result, experiments)}")
                if self.plan.is_deep(one.result):
                    raise InputError(
                        f"{one.result} trains neural agents, which slides never do. Show its figure as an "
                        f"image file: ![what it shows](../../figures/{one.result}.png)"
                    )

    @staticmethod
    def result_of(drawing: str) -> str:
        return re.split("[.@]", drawing)[0]

    def _drawings(self, name: str) -> list[str]:
        return sorted({picture.drawing for picture in self.read(name).figures})

    def _settings(self, name: str) -> dict[str, Any]:
        named = self.read(name).results("setting", "cell")
        return {result: self.plan.described(result)["settings"] for result in named}

    # Jobs, and their cache keys

    @exit_on_bad_input()
    def figure(self, drawing: str) -> Job:
        folder = self.plan.located.slides / "figures"

        def make() -> tuple[list[str], list[Path]]:
            style = repr((self.appearance, self.plan.font_key, versions(DRAWING)))
            code = code_digest(["rlcore.pipeline.slide_drawing"])
            files = [folder / f"{drawing}.png", folder / f"{drawing}.pdf", folder / WORK / f"{drawing}.json"]
            return [*self.plan.stage_key(self.result_of(drawing), "figure"), style, code], files

        return self.plan.job("slide_figure", drawing, folder, make)

    def _jobs_before(self, name: str) -> list[Job]:
        deck = self.read(name)
        return [
            *map(self.figure, self._drawings(name)),
            *map(self.plan.claims, deck.results(*CLAIMED)),
            *map(self.plan.table, deck.results("cell")),
        ]

    @exit_on_bad_input()
    def deck(self, name: str) -> Job:
        folder = self.plan.located.slides

        def make() -> tuple[list[str], list[Path]]:
            styles = (path for path in sorted(STYLES.iterdir()) if path.suffix in (".lua", ".tex"))
            code = [code_digest(["rlcore.pipeline.presenting"]), *map(file_digest, styles)]
            content = [*self.read(name).digests, json.dumps(self._settings(name))]
            copies = [folder / "figures" / copy for copy in self.read(name).images.values()]
            return (
                [programs.pandoc_version(), *code, *content, *(job.key for job in self._jobs_before(name))],
                [folder / f"{name}.pptx", folder / f"{name}.tex", *copies],
            )

        return self.plan.job("deck", name, folder, make)

    @exit_on_bad_input()
    def pdf(self, name: str) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            programs.require_pdflatex()
            return [self.deck(name).key], [folder / f"{name}.pdf"]

        return self.plan.job("deck_pdf", name, folder := self.plan.located.slides, make)

    # Input functions, and the jobs' arguments

    @exit_on_bad_input()
    def inputs(self, name: str) -> list[Path]:
        """A deck that is out of date is checked first, since its results may take long."""
        plan, deck = self.plan, self.read(name)
        if name not in self._checked and not self.deck(name).was_current:
            experiments = {one.result: plan.experiment(one.result) for one in deck.placeholders}
            try:
                plan.pool.call("presenting.check", {"source": deck.path, "experiments": experiments})
            except JobError as error:
                raise InputError(f"{deck.path}: {error}") from None
            self._checked.add(name)
        return plan.files_of([*self._jobs_before(name), *map(plan.provenance, deck.results("cell"))])

    def provenance(self, drawing: str) -> Path:
        return provenance_path(self.plan.folders.results, self.result_of(drawing))

    @exit_on_bad_input()
    def everything(self, wildcards: object) -> list[Path]:
        if not self.sources:
            raise InputError(f"there are no decks in {DECKS}. Write one, or get rlcore's with: rlcore init .")
        self.plan.files_of([self.deck(name) for name in self.sources])
        files = [f"{name}.{kind}" for name in self.sources for kind in ("pptx", "tex")]
        # A PDF that was once asked for is kept up to date, so that nobody presents old numbers.
        pdfs = (self.plan.located.slides / f"{name}.pdf" for name in self.sources)
        files += [path.name for path in pdfs if self.plan.outputs.entry(path)]
        return [self.plan.folders.slides / file for file in files]

    def arguments(self, name: str) -> dict[str, Any]:
        deck, folders = self.read(name), self.plan.located
        return {
            "source": deck.path,
            "digests": deck.digests,
            "settings": self._settings(name),
            "results": folders.results,
            "claims": {result: folders.claims(result) for result in deck.results(*CLAIMED)},
            "folder": folders.slides,
            "warnings": folders.slides / WORK / f"{name}.warnings.txt",
        }

"""The jobs that check a deck of slides, write it, and compile it."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from rlcore.pipeline.keys import changed_during_run
from rlcore.publish.metadata import Metadata
from rlcore.publish.slides import document, programs, values
from rlcore.publish.slides.beamer import beamer
from rlcore.publish.slides.powerpoint import powerpoint
from rlcore.publish.slides.source import read_deck
from rlcore.results import ownership
from rlcore.results.files import WORK, atomic_write, table_path
from rlcore.results.result import MAIN
from rlcore.results.storage import read_result
from rlcore.runner.claims import stated_names
from rlcore.runner.experiments import naming, prepare


def check(source: str, experiments: dict[str, dict[str, Any]]) -> None:
    """Raises InputError for the mistakes that show before any run."""
    document.parse(deck := read_deck(Path(source)))
    for name, experiment in experiments.items():
        known = prepare(experiment["path"], experiment["preset"], experiment["seed"])
        settings = known.settings.model_dump(mode="json", warnings=False)
        stated = cache(partial(stated_names, known.code, known.settings.stated.names))
        layout = cache(partial(known.analysis.layout, known.table_settings, known.simulations))
        for one in (one for one in deck.placeholders if one.result == name):
            with deck.at(one.line):
                values.check(one, settings, stated, [MAIN, *known.parts], layout)


def write(
    source: str,
    digests: list[str],
    settings: dict[str, dict[str, Any]],
    results: str,
    claims: dict[str, str],
    folder: str,
    warnings: str,
) -> None:
    deck, figures = read_deck(Path(source)), Path(folder, "figures")
    if digests != deck.digests:
        raise changed_during_run(source)
    tables = {name: read_result(table_path(Path(results), name)) for name in deck.results("cell")}
    checked = {name: Path(path).read_bytes() for name, path in claims.items()}
    drawings = {picture.drawing: figures / WORK / f"{picture.drawing}.json" for picture in deck.figures}
    about = {drawing: Metadata.from_json(path.read_bytes()) for drawing, path in drawings.items()}
    tree, doubts = document.fill(deck, values.values_of(deck, settings, tables, checked), about)
    for image, copy in deck.images.items():
        ownership.write(figures / copy, image.read_bytes())
    with naming(source):
        written = {"pptx": powerpoint(tree, Path(folder), deck.template), "tex": beamer(tree)}
    for suffix, data in written.items():
        ownership.write(Path(folder, f"{deck.path.stem}.{suffix}"), data)
    atomic_write(Path(warnings), "".join(f"{line}\n" for line in doubts).encode())


def compile_pdf(tex: str, pdf: str) -> None:
    ownership.write(Path(pdf), programs.pdflatex(Path(tex)))

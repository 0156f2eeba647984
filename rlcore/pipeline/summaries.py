"""The files that gather all results: the table of claims, the LaTeX macros, the gallery and the report."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from rlcore.pipeline.locks import writing
from rlcore.publish.gallery import gallery
from rlcore.publish.latex import claim_macros, outdated_snippet, with_claims_replaced
from rlcore.publish.metadata import Checked, Metadata, read_checked
from rlcore.publish.report import report_caption
from rlcore.results import ownership
from rlcore.results.files import CLAIM_COLUMNS, NUMBER, WORK, provenance_path, table_path

Files = Iterable[str | Path]
CurrentClaims = Callable[[], bytes]  # a result's checked claims as CSV, or nothing. Asked under a file's lock
PRESET_OR_SEED = re.compile(r"quick|full|seed-\d+")


def _claims_in(path: Path) -> list[Checked]:
    """Of a result's table of claims, or of its metadata. Its named numbers are among them."""
    if path.suffix != ".json":
        return read_checked(path.read_bytes())
    about = Metadata.from_json(path.read_bytes())
    return about.claims + about.numbers


def _rows(table: bytes) -> list[list[str]]:
    """Of the claims alone, with the columns of the table of all claims."""
    rows = list(filter(None, csv.reader(io.StringIO(table.decode("utf-8", "replace"), newline=""))))[1:]
    relation = CLAIM_COLUMNS.index("relation")
    return [row[: len(CLAIM_COLUMNS)] for row in rows if row[relation : relation + 1] != [NUMBER]]


def _write_rows(table: Path, rows: list[list[str]]) -> None:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([CLAIM_COLUMNS, *rows])
    ownership.write(table, text.getvalue().encode())


def write_claims_table(claims: Files, table: str | Path) -> None:
    rows = [row for part in claims for row in _rows(Path(part).read_bytes())]
    with writing(Path(table)):
        _write_rows(Path(table), rows)


def refresh_claims_table(table: Path, name: str, current_claims: CurrentClaims) -> None:
    """Adds, replaces or drops one result's rows. A user's table is left alone."""
    with writing(table):
        if os.path.lexists(table) and not ownership.is_signed(table):
            return
        before, own = _rows(table.read_bytes()) if table.exists() else [], _rows(current_claims())
        # By id, which starts with the result's name. This is the order of the experiments' files.
        others = [row for row in before if not row[0].startswith(f"{name}.")]
        rows = sorted(others + own, key=lambda row: row[0].partition(".")[0] + ".")
        if rows != before:
            _write_rows(table, rows)


def write_macros(claims: Files, macros: str) -> None:
    with writing(Path(macros)):
        every = [claim for path in claims for claim in _claims_in(Path(path))]
        ownership.write(Path(macros), claim_macros(every).encode())


def refresh_macros(macros: Path, name: str, current_claims: CurrentClaims) -> None:
    """Until a result's claims are checked again it has no macros, so no paper can print an old number."""
    if ownership.is_signed(macros):
        with writing(macros):
            before, claims = macros.read_text("utf-8", "replace"), current_claims()
            after = with_claims_replaced(before, name, read_checked(claims) if claims else [])
            if after != before:
                ownership.write(macros, after.encode())


def figure_folders(root: Path, results: Path) -> Iterator[Path]:
    """Those of every theme, width and font that show the tables in this folder."""
    top = root.joinpath("figures", *results.relative_to(root).parts[1:])
    for work in top.glob(f"**/{WORK}"):
        if not PRESET_OR_SEED.fullmatch(work.relative_to(top).parts[0]):
            yield work.parent


def _read_by_stages(provenance: Path) -> dict[str, object]:
    """What the claims and the figures of a stored result rest on. Nothing, if that is unknown."""
    try:
        stored = json.loads(provenance.read_bytes())
        tables = stored["key"], stored["tables"], stored.get("folder")
        return {stage: (tables, stored["stages"][stage]) for stage in ("claims", "figure")}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


@contextmanager
def replacing_tables(root: Path, results: Path, name: str) -> Iterator[None]:
    """If the result changes, its claims are dropped, and its figures stop LaTeX until they are redrawn."""
    provenance = provenance_path(results, name)
    before = _read_by_stages(provenance)
    yield
    changed = {stage for stage, read in _read_by_stages(provenance).items() if read != before.get(stage)}
    for part in ("", "deep") if "claims" in changed else ():
        refresh_claims_table(table_path(results, "claims", part), name, lambda: b"")
    for folder in figure_folders(root, results) if changed else ():
        if "claims" in changed:
            refresh_macros(folder / "claims.tex", name, lambda: b"")
        for path in ownership.written(folder, name) if "figure" in changed else ():
            if path.suffix == ".tex":
                ownership.write(path, outdated_snippet(path.read_bytes(), path.stem), name)


def _with_claims(about: Metadata, checked: list[Checked]) -> Metadata:
    own = [one for one in checked if one.id.startswith(f"{about.name}.")]
    return replace(
        about, claims=[one for one in own if not one.is_number], numbers=[one for one in own if one.is_number]
    )


def whole_results(figures: list[Metadata], claims: list[Checked]) -> list[Metadata]:
    """Each main figure's metadata, with its result's views, claims and numbers."""
    return [
        replace(
            _with_claims(main, claims),
            views=[one for one in figures if one.name == main.name and one.view],
        )
        for main in figures
        if not main.view
    ]


def read_results(figures: Files, claims: Files) -> list[Metadata]:
    return whole_results(
        [Metadata.from_json(Path(path).read_bytes()) for path in figures],
        [claim for path in claims for claim in _claims_in(Path(path))],
    )


def write_gallery(figures: Files, claims: Files, accepted: list[Path], page: str) -> None:
    results = read_results(figures, claims) + [Metadata.from_json(path.read_bytes()) for path in accepted]
    ownership.write(Path(page), gallery(results, Path(page)).encode())


@dataclass(frozen=True)
class ReportCaption:
    """A figure's caption, put together only when Snakemake's report prints it."""

    metadata: Path
    provenance: Path
    current_claims: Callable[[], Path | None]

    def __str__(self) -> str:
        about = Metadata.from_json(self.metadata.read_bytes())
        if not about.view and (claims := self.current_claims()):
            about = _with_claims(about, _claims_in(claims))
        return report_caption(about, json.loads(self.provenance.read_bytes()))

"""`verify`: claims hold, tables match the record, and the committed figures and gallery are up to date."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.pipeline.animation_files import committed
from rlcore.pipeline.config import Folders
from rlcore.pipeline.drawing import image_paths, images_of, metadata_of
from rlcore.pipeline.drift import Agreement, compare
from rlcore.pipeline.record import Record, drawn_from
from rlcore.pipeline.summaries import whole_results
from rlcore.plots.appearance import Appearance
from rlcore.publish.metadata import Checked, Metadata, read_checked, read_claims
from rlcore.results.files import figure_name, table_path
from rlcore.results.result import Result
from rlcore.results.storage import column_types, from_csv, read_result, to_csv
from rlcore.runner.claims import judge_all
from rlcore.runner.figures import views
from rlcore.sources.bundled_files import experiment_files
from rlcore.sources.digests import file_digest

VERDICTS = {
    Agreement.IDENTICAL: "identical",
    Agreement.CLOSE: "equal within 1e-9",
    Agreement.CONSISTENT: "equal within sampling error",
    Agreement.DRIFTED: "drifted",
}


def verify(
    names: list[str],
    others: list[str],
    deep: bool,
    root: str,
    folders: dict[str, str],
    appearance: dict[str, Any],
) -> str:
    """Only the default preset and seed have a record. For others, the claims are all that is checked."""
    record, built = Record(Path(root)), Folders(*map(Path, folders.values())).under(Path(root))
    claims = read_claims(table_path(built.results, "claims", "deep" * deep).read_bytes())
    failed = [f"claim failed: {claim}" for claim in claims if claim.passed is False]
    lines = [_claims_line(claims)]
    outdated: list[str] = []
    recorded = record.names()
    settings: dict[str, Any] = {}  # the present ones, of each result whose tables match the record
    if folders["results"] == "results":
        tally: Counter[Agreement] = Counter()
        for name in names:
            if name in recorded:
                result = read_result(table_path(built.results, name))
                outdated += (drifts := list(_tables(result, record.result(name), deep, tally)))
                settings |= {} if drifts else {name: result.settings}
            else:
                outdated.append(f"{name}: not in the record")
        counts = ", ".join(f"{tally[level]} {VERDICTS[level]}" for level in sorted(tally))
        lines.append(f"Tables: {counts or 'none'}.")
        gone = sorted(recorded - {*names, *others})
        outdated += [f"{record.folder / name}.csv: recorded, but its experiment is gone" for name in gone]
    else:
        lines.append("Tables: not compared, as only the default preset and seed have a record.")
    if folders["figures"] == "figures":
        shown = [name for name in names + others if name in recorded]
        for name in shown:
            if name in names or not deep:  # plain verify also covers the deep results' committed figures
                outdated += _published(record, name, settings.get(name), built.figures, appearance)
        if not record.gallery.is_file() or record.gallery.read_bytes() != record.gallery_page(shown):
            outdated.append(f"{record.gallery}: out of date")
    if outdated:
        outdated.append(
            f"If the change is meant, run: snakemake {'accept_deep' if deep else 'accept'} --cores all"
        )
    if failed or outdated:
        raise InputError("\n".join(["verify failed.", *lines, *failed, *outdated]))
    checked = any(claim.passed for claim in claims) or (folders["results"] == "results" and names)
    return "\n".join([*lines, "Verified." if checked else "There was nothing to verify."])


def _claims_line(claims: list[Checked]) -> str:
    if not claims:
        return "Claims: there are none. State them under `claims` in an experiment file."
    held, untested = ([claim.passed for claim in claims].count(verdict) for verdict in (True, None))
    rest = f"; {untested} not tested at this preset" if untested else ""
    return f"Claims: {held} of {len(claims)} hold{rest}."


def _tables(result: Result, recorded: Result, statistical: bool, tally: Counter[Agreement]) -> Iterator[str]:
    for part in dict.fromkeys([*result.tables, *recorded.tables]):
        file = table_path(Path(), result.name, part)
        if part not in result.tables or part not in recorded.tables:
            yield f"{file}: {'not in the record' if part in result.tables else 'no longer computed'}"
            continue
        agreement, detail = compare(result[part], recorded[part], statistical and part != "exact")
        tally[agreement] += 1
        if agreement == Agreement.DRIFTED:
            yield f"{file} drifted: {detail}"


def _metadata(result: Result, figures: Path, formats: list[str]) -> Metadata:
    each = [
        metadata_of(result, view, image_paths(figures, figure_name(result.name, view), formats))
        for view in views(result)
    ]
    return whole_results(each, read_checked(to_csv(judge_all(result))))[0]


def _published(
    record: Record, name: str, settings: dict[str, Any] | None, figures: Path, appearance: dict[str, Any]
) -> Iterator[str]:
    """Judged against the recorded tables, so that nothing here depends on the platform.

    `settings` replace the recorded ones, since a claim, a title or a label can change while no table does.
    """
    recorded, about, image = record.result(name), record.metadata(name), figures / f"{name}.png"
    recorded = replace(recorded, settings=settings or recorded.settings)
    damaged = f"{record.folder / name}: the record of its figure is missing or damaged"
    if about is None:
        yield damaged
        return
    try:
        if about != _metadata(recorded, figures, list(about.images)):
            yield f"{record.gallery}: the captions or claims of {name} are out of date"
        if "png" in about.images:
            yield from _image(record, recorded, image, appearance)
        if committed(record.root, [name]):
            image = image.with_suffix(".gif")
            if record.figure_path(name, "gif").is_file():
                yield from _image(record, recorded, image, appearance)
            else:
                yield f"{image}: .gitignore lists it as committed, but it is not in the record"
    except InputError as error:  # as when today's figure needs a table that was not recorded
        yield f"{image}: it cannot be drawn from the record: {error}"
    except (OSError, json.JSONDecodeError):
        yield damaged


def _gif_of(recorded: Result, appearance: dict[str, Any]) -> bytes:
    """Its frames are not recorded, and so are computed again."""
    # Slow to load, and needed only after a change.
    from rlcore.runner.animations import Movie
    from rlcore.runner.experiments import prepare
    from rlcore.runner.frames import compute_frames, frames_of

    validated = prepare(experiment_files(Path())[recorded.name])
    frames = compute_frames(frames_of(validated), validated, recorded)
    as_stored = {part: from_csv(to_csv(table), column_types(table)) for part, table in frames.tables.items()}
    return Movie(recorded, replace(frames, tables=as_stored), Appearance(**appearance)).encode("gif")["gif"]


def _image(record: Record, recorded: Result, image: Path, appearance: dict[str, Any]) -> Iterator[str]:
    suffix = image.suffix[1:]
    drawn = json.loads(record.figure_path(recorded.name, suffix).read_bytes())

    @cache
    def redrawn() -> str:
        data = (
            _gif_of(recorded, appearance)
            if suffix == "gif"
            else images_of(recorded, appearance, ["png"])["png"]
        )
        return hashlib.sha256(data).hexdigest()

    # Changed code may still draw the same pixels, and a rebuild here may have drawn this platform's own.
    if drawn.get("drawn_from") != drawn_from(recorded, appearance, suffix) and redrawn() != drawn.get(suffix):
        yield f"{image}: out of date, as its drawing code, theme or tables have changed"
    elif not image.is_file() or (file_digest(image) != drawn.get(suffix) and file_digest(image) != redrawn()):
        yield f"{image}: it is missing, or is not the recorded figure"

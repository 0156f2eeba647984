"""`accept`: the present tables and figures become the record."""

import json
from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.pipeline.animation_files import committed
from rlcore.pipeline.config import Folders
from rlcore.pipeline.record import Record, drawn_from
from rlcore.pipeline.summaries import read_results
from rlcore.results import ownership
from rlcore.results.files import GALLERY, RECORD, figure_name, provenance_path, table_path
from rlcore.results.storage import read_result
from rlcore.runner.figures import views
from rlcore.sources.digests import file_digest


def _files(name: str, built: Folders, record: Record, appearance: dict[str, Any]) -> dict[Path, bytes]:
    """What identifies a file as ours comes before it, so that an interrupted run can be repeated."""
    result = read_result(table_path(built.results, name))
    figures = [built.metadata(figure_name(name, view)) for view in views(result)]
    files = {record.metadata_path(name): read_results(figures, [built.claims(name)])[0].to_json()}
    tables = [table_path(built.results, name, part) for part in result.tables]
    for path in (provenance_path(built.results, name), *tables):
        files[record.folder / path.name] = path.read_bytes()
    for suffix in ["png"] * ("png" in appearance["formats"]) + ["gif"] * len(committed(record.root, [name])):
        drawn = {
            "drawn_from": drawn_from(result, appearance, suffix),
            suffix: file_digest(built.figures / f"{name}.{suffix}"),
        }
        files[record.figure_path(name, suffix)] = f"{json.dumps(drawn, indent=1)}\n".encode()
    return files


def accept(
    names: list[str],
    others: list[str],
    deep: bool,
    root: str,
    folders: dict[str, str],
    appearance: dict[str, Any],
) -> str:
    if Path(folders["gallery"]) != GALLERY:
        raise InputError(
            "accept records the default preset, seed, theme and formats only. Run it with those."
        )
    record, built = Record(Path(root)), Folders(*map(Path, folders.values())).under(Path(root))
    ours = ownership.Outputs(built.results, built.figures, record.root)
    ours.check({record.gallery: None})
    record.replace({name: _files(name, built, record, appearance) for name in names}, kept=others)
    ownership.write(record.gallery, record.gallery_page(names + others))
    return f"Recorded {len(names)} results. Review and commit {RECORD}/, {GALLERY.parent}/ and figures/."

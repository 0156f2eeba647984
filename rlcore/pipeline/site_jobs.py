"""The jobs that prepare each result for the site, and build the site from those."""

import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

from rlcore.errors import InputError
from rlcore.pipeline.drawing import images_of
from rlcore.pipeline.summaries import read_results
from rlcore.publish.metadata import Metadata
from rlcore.publish.site.build import build_site
from rlcore.publish.site.documents import projects
from rlcore.publish.site.published import Published
from rlcore.publish.site.result_page import Origin, result_page
from rlcore.results.files import atomic_write, provenance_path, table_path
from rlcore.results.ownership import stored_files
from rlcore.results.storage import read_result
from rlcore.runner.experiments import prepare

ABOUT, PAGE = "about.json", "page.md"  # in a result's archive, beside its files for the site


def _draw_missing(about: Metadata, table: Path, appearance: dict[str, Any], files: dict[str, bytes]) -> None:
    """The images that no job has drawn: those of an accepted result, or a PNG that was not asked for."""
    for one in (about, *about.views):
        stem = f"figures/{one.figure}"
        if formats := [kind for kind in {*appearance["formats"], "png"} if f"{stem}.{kind}" not in files]:
            images = images_of(read_result(table, vouched=False), appearance, formats, one.view)
            files |= {f"{stem}.{suffix}": data for suffix, data in images.items()}


def result(
    experiment: dict[str, Any],
    commands: list[str],
    appearance: dict[str, Any],
    tables: str,
    images: list[str],
    metadata: list[str],
    claims: str | None,
    animation: str | None,
    archive: str,
) -> None:
    """Without a file of `claims` the result is an accepted one, whose `metadata` is a single file."""
    validated, folder = prepare(experiment["path"], experiment["preset"], experiment["seed"]), Path(tables)
    name = validated.name
    about = read_results(metadata, [claims])[0] if claims else _metadata(metadata[0])
    files = {
        f"results/{path.name}": path.read_bytes() for path in stored_files(folder, name) if path.is_file()
    }
    present = {f"figures/{path.name}": path.read_bytes() for path in map(Path, images)}
    if claims:
        files |= present
        _draw_missing(about, table_path(folder, name), appearance, files)
    else:
        try:
            _draw_missing(about, table_path(folder, name), appearance, files)
        except (InputError, OSError):  # the record lacks a table, so the committed figure must do
            files = present | files
    settings = validated.settings.model_dump(mode="json", warnings=False)
    stored = files.get(f"results/{provenance_path(folder, name).name}")
    used = json.loads(stored)["settings"] if stored else settings
    edited = not claims and any(settings.get(key) != value for key, value in used.items())
    origin = Origin(commands[0], commands[1], validated.preset, used["seed"], not claims, edited)
    page, files = result_page(about, _metadata(animation) if animation else None, files, validated, origin)
    with ZipFile(packed := io.BytesIO(), "w") as zipped:
        for member, data in ({ABOUT: about.to_json(), PAGE: page.encode()} | files).items():
            zipped.writestr(ZipInfo(member), data)
    atomic_write(Path(archive), packed.getvalue())


def _metadata(path: str) -> Metadata:
    return Metadata.from_json(Path(path).read_bytes())


def website(
    archives: list[str], names: list[str], key: str, folder: str, listing: str, warnings: str
) -> None:
    results, pages = [], {}
    files: dict[str, bytes] = {}
    for archive in archives:
        with ZipFile(archive) as zipped:
            files |= {member: zipped.read(member) for member in zipped.namelist()}
        results.append(about := Metadata.from_json(files.pop(ABOUT)))
        pages[about.name] = files.pop(PAGE).decode()
    files, said = build_site(results, pages, files, projects(names), Path(listing).with_name("sphinx"), key)
    atomic_write(Path(warnings), "\n".join(said).encode())
    Published(Path(folder), Path(listing)).replace(files)

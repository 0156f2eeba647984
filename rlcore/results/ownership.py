"""Which files rlcore wrote. It overwrites and deletes no others.

Each output has an entry in `.work/written/` beside it, made just before the file, so that a killed run leaves
no output without one. A clone and a folder of an earlier release have no entries; there the provenance, the
record and the files' own content identify the outputs.

`Outputs` only reads, until `adopt` is called. `write` and `remove` keep the entries.
"""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.results.files import (
    CLAIM_COLUMNS,
    FRAMES,
    GALLERY,
    RECORD,
    RECORDED_IMAGES,
    WORK,
    atomic_write,
    provenance_path,
    table_path,
)
from rlcore.sources.bundled_files import EXPERIMENTS
from rlcore.sources.digests import file_digest

# What identifies an output without an entry, by the file's name. Images are Matplotlib's, saved without the
# metadata that it adds by default; a PNG with a palette, a GIF and an MP4 name rlcore.
SIGNATURES = {
    "gallery.md": rb"The workflow writes this page from their tables",
    "claims*.csv": rb"\A" + ",".join(CLAIM_COLUMNS).encode(),
    "claims.tex": rb"\\rlcoreclaim",
    "*.tex": rb"% At its own size, unless the line is narrower",
    "*.png": rb"(?s)\A\x89PNG(.{20}\x08\x06.{11}pHYs\0\0\.#.{13}IDAT|.{,900}tEXtSoftware\0rlcore)",
    "*.gif": rb"(?s)\AGIF89a.{,900}Drawn by rlcore",
    "*.mp4": rb"(?s)\xa9cmt.{16}Drawn by rlcore",
    "*.svg": rb"StillImage./>\s*<dc:format>image/svg\+xml</dc:format>\s*</cc:Work>",
    "*.pdf": rb"obj\n<< >>\nendobj\nxref\n",
}
MOST_NAMED = 10


@dataclass(frozen=True)
class Entry:
    """What is known of a file that rlcore wrote."""

    result: str = ""  # empty for a file about all results
    sha256: str = ""  # as it was written; empty if unknown
    source: str = ""  # the experiment file, from the output's folder; empty if unknown


def _entry_path(path: Path) -> Path:
    return path.parent / WORK / "written" / f"{path.name}.json"


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _entry(path: Path) -> Entry | None:
    try:
        return Entry(**_json(_entry_path(path)))
    except TypeError:  # a damaged entry still says that the file is ours
        return Entry() if _entry_path(path).is_file() else None


def _enter(path: Path, entry: Entry) -> None:
    if not (ignore := path.parent / WORK / ".gitignore").exists():
        atomic_write(ignore, b"*\n")
    atomic_write(_entry_path(path), json.dumps(vars(entry)).encode())


def _is_plain_file(path: Path) -> bool:
    """rlcore writes no links and no folders."""
    return path.is_file() and not path.is_symlink()


def _entries(folder: Path, prefix: str = "") -> Iterator[tuple[Path, Entry]]:
    for file in sorted((folder / WORK / "written").glob(f"{glob.escape(prefix)}*.json")):
        if entry := _entry(folder / file.stem):
            yield folder / file.stem, entry


def stored_files(folder: Path, name: str) -> dict[Path, Entry]:
    """A provenance file and the tables that it lists, or nothing if it is not rlcore's."""
    stored = _json(path := provenance_path(folder, name))
    try:
        if stored["name"] != name or not {"format", "study", "settings"} <= stored.keys():
            return {}
        tables = {table_path(folder, name, part): facts["sha256"] for part, facts in stored["tables"].items()}
    except (KeyError, TypeError, AttributeError, ValueError):
        return {}
    tables = {table: sha256 for table, sha256 in tables.items() if table.parent == folder}
    return {file: Entry(name, sha256) for file, sha256 in (tables | {path: file_digest(path)}).items()}


def _other_evidence(root: Path, results: Path, figures: Path) -> Iterator[tuple[Path, Entry]]:
    """The outputs that a clone's committed files, or the files of an earlier release, identify."""
    for checksums in (*(results / WORK).glob("*.receipt"), *(figures / WORK).glob("*.receipt")):
        if not (checksums.parent / "written").is_dir():  # entries replace these files of the first release
            name = checksums.stem.partition(".")[0] if checksums.stem.endswith((".table", ".figure")) else ""
            for sha256, file in re.findall(r"^(\w{64})  (.+)", checksums.read_text("utf-8", "replace"), re.M):
                if WORK not in Path(file).parts:
                    yield root / file, Entry(name, sha256)
    for path in results.glob("*.provenance.json"):
        name = path.name.removesuffix(".provenance.json")
        if stored := stored_files(results, name):
            yield from stored.items()
            for image in (figures / f"{name}.{kind}" for kind in ("pdf", "svg", "png")):
                if not _entry(image) and is_signed(image):
                    yield image, Entry(name)
    for path in (results / FRAMES).glob("*.provenance.json"):
        yield from stored_files(path.parent, path.name.removesuffix(".provenance.json")).items()
    for suffix, role in RECORDED_IMAGES.items() if figures == root / "figures" else ():
        for path in (root / RECORD).glob(f"*.{role}.json"):
            if isinstance(drawn := _json(path), dict) and drawn.keys() >= {"drawn_from", suffix}:
                name = path.name.removesuffix(f".{role}.json")
                yield figures / f"{name}.{suffix}", Entry(name, drawn[suffix])


def is_signed(path: Path) -> bool:
    """Whether the file's content shows that rlcore wrote it."""
    signature = next((text for pattern, text in SIGNATURES.items() if path.match(pattern)), None)
    return signature is not None and _is_plain_file(path) and bool(re.search(signature, path.read_bytes()))


def refuse(paths: Iterable[Path], advice: str = "") -> None:
    """Raises InputError that names these files of the user's, if there are any."""
    if named := list(dict.fromkeys(map(str, paths))):
        more = f" and {len(named) - MOST_NAMED} more" * (len(named) > MOST_NAMED)
        it = "them" if len(named) > 1 else "it"
        raise InputError(
            f"{', '.join(named[:MOST_NAMED])}{more}: rlcore has no record of writing {it}, "
            f"and will not replace {it}. Move or delete {it}{advice}."
        )


def in_the_way(path: Path, ours: bool) -> Path | None:
    """What writing at this path would destroy, or the file that stands where its folder must be."""
    if os.path.lexists(path):
        return None if ours and _is_plain_file(path) else path
    nearest = next((folder for folder in path.parents if os.path.lexists(folder)), None)
    return None if nearest is None or nearest.is_dir() else nearest


class Outputs:
    """The files that rlcore wrote in one folder of results, one of figures, the gallery's and any others."""

    def __init__(
        self, results: Path, figures: Path, root: Path = Path(), others: Iterable[Path] = ()
    ) -> None:
        self.results = results
        self.experiments = (root / EXPERIMENTS).resolve()
        self.entries: dict[Path, Entry] = {}
        self.entered = {
            path: entry
            for folder in (results, figures, (root / GALLERY).parent, *others)
            for path, entry in _entries(folder)
        }
        for path, entry in (*self.entered.items(), *_other_evidence(root, results, figures)):
            known = self.entries.setdefault(path, entry)
            # Such as a figure that git has since replaced with the recorded one.
            if (
                entry.sha256 not in ("", known.sha256)
                and path.is_file()
                and file_digest(path) == entry.sha256
            ):
                self.entries[path] = replace(known, sha256=entry.sha256)

    def entry(self, path: Path) -> Entry | None:
        """None unless a file that rlcore wrote is there."""
        if not _is_plain_file(path):
            return None
        name = (
            ""
            if path.name == GALLERY.name or path.name.startswith("claims.")
            else path.name.partition(".")[0]
        )
        # No clone has a PDF or an SVG without its tables.
        if path in self.entries or (path.suffix in (".pdf", ".svg") and not stored_files(self.results, name)):
            return self.entries.get(path)
        return Entry(name) if is_signed(path) else None

    def check(self, wanted: Mapping[Path, Path | None], advice: str = "") -> None:
        """Raises InputError unless each path is free, or holds an earlier output of the same experiment.

        `wanted` maps a path to its experiment file, or to None for a file about all results.
        """
        refuse(filter(None, (in_the_way(path, bool(self.entry(path))) for path in wanted)), advice)
        for path, source in wanted.items():
            if (entry := self.entry(path)) and (other := self._other_owner(path, entry, source)):
                raise InputError(
                    f"{path}: it belongs to {other}, and {source or 'the workflow'} would replace it. "
                    f"Rename one of the experiment files, or move that result's files{advice}."
                )

    def _other_owner(self, path: Path, entry: Entry, source: Path | None) -> str | None:
        if entry.sha256 and entry.result != (source.stem if source else ""):
            return f"the result '{entry.result}'" if entry.result else "the workflow"
        # An experiment keeps its files when it is moved, or is copied into the workflow.
        earlier = Path(os.path.normpath(path.parent / entry.source))
        if (
            not source
            or source.parent.resolve() == self.experiments
            or not (entry.source and earlier.is_file())
        ):
            return None
        return None if earlier.samefile(source) else str(earlier)

    def adopt(self, wanted: Iterable[Path]) -> list[str]:
        """Call before anything replaces these. Enters all outputs, and tells of the copies that it kept."""
        notes, wanted = [], set(wanted)
        for path in sorted({*self.entries, *wanted}):
            if not (entry := self.entry(path)):
                if path in self.entered:  # it is gone, and the next file there may be the user's
                    _entry_path(path).unlink(missing_ok=True)
                continue
            if entry != self.entered.get(path):
                _enter(path, entry)
            if path in wanted and (copy := _keep_if_changed(path)) and entry.sha256:
                notes.append(f"{path} changed after rlcore wrote it. A copy is kept as {copy}.")
        return notes


def _keep_if_changed(path: Path) -> Path | None:
    """An edited output cannot be told from a file that the user saved over it, so its bytes are kept."""
    if not path.is_file() or (sha256 := file_digest(path)) == (_entry(path) or Entry()).sha256:
        return None
    if (copy := path.parent / WORK / "replaced" / f"{sha256[:8]}-{path.name}").exists():
        return None
    atomic_write(copy, path.read_bytes())
    return copy


def write(path: Path, data: bytes, result: str = "", source: Path | None = None) -> None:
    """Write an output at a path that `Outputs.check` has passed."""
    _keep_if_changed(path)
    relative = os.path.relpath(source, path.parent) if source else ""
    _enter(path, Entry(result, hashlib.sha256(data).hexdigest(), relative))
    atomic_write(path, data)


def written(folder: Path, result: str) -> list[Path]:
    """The files of one result that have an entry in this folder."""
    entries = _entries(folder, f"{result}.")
    return [path for path, entry in entries if entry.result == result and _is_plain_file(path)]


def remove(path: Path) -> None:
    """Delete one of the files that `written` lists."""
    _keep_if_changed(path)
    path.unlink()
    _entry_path(path).unlink()


def remove_other_tables(folder: Path, result: str, parts: Iterable[str]) -> None:
    """Tables that are left from other settings would mislead."""
    current = {table_path(folder, result, part) for part in parts}
    for path in written(folder, result):
        if path.suffix == ".csv" and path not in current:
            remove(path)

"""The committed record: each result's tables and metadata, and what its committed figure was drawn from."""

import json
from pathlib import Path
from typing import Any

from rlcore.pipeline.drift import Agreement, compare
from rlcore.pipeline.keys import Role, built_in_modules, own_dependencies
from rlcore.publish.gallery import gallery
from rlcore.publish.metadata import Metadata
from rlcore.results import ownership
from rlcore.results.files import (
    GALLERY,
    METADATA,
    RECORD,
    RECORDED_IMAGES,
    atomic_write,
    provenance_path,
    table_path,
)
from rlcore.results.result import Result
from rlcore.results.storage import read_result, to_csv
from rlcore.runner.lookup import ResultCode
from rlcore.sources.dependencies import Dependencies
from rlcore.sources.digests import code_digest, digest, file_digest

# The code behind each kind of committed image, by role, with the module that runs it.
MAKERS: dict[str, dict[Role, str]] = {
    "png": {"figure": "rlcore.runner.figures"},
    "gif": {"frames": "rlcore.runner.frames", "animation": "rlcore.runner.animations"},
}


def drawn_from(result: Result, appearance: dict[str, Any], suffix: str = "png") -> str:
    """A digest of all that decides a main figure or a GIF, and of nothing that depends on the platform."""
    code, own, makers = ResultCode.of(result), Dependencies(), MAKERS[suffix]
    for role in makers:
        own.include(own_dependencies(code, role))
    built_in = (module for role in makers for module in built_in_modules(code, role))
    modules = code_digest([*makers.values(), *built_in, *own.modules])
    style = {key: value for key, value in appearance.items() if key != "formats"}
    if (font := Path(appearance["font"] or "").expanduser()).is_file():
        style["font"] = file_digest(font)
    facts = json.dumps([style, result.settings, sorted(own.files.values())])
    return digest(modules, facts, *map(to_csv, result.tables.values()))


def is_recorded_figure(image: Path, result: Result, appearance: dict[str, Any], root: Path = Path()) -> bool:
    """Whether this is the recorded PNG or GIF, and was drawn from this result with today's code and style."""
    suffix = image.suffix[1:]
    try:
        drawn = json.loads(Record(root).figure_path(result.name, suffix).read_bytes())
        if file_digest(image) != drawn[suffix]:
            return False
        recorded = read_result(table_path(root / RECORD, result.name), vouched=False)
        if drawn["drawn_from"] != drawn_from(recorded, appearance, suffix):
            return False
    except (OSError, ValueError, KeyError, TypeError):
        return False
    same = Agreement.IDENTICAL, Agreement.CLOSE  # another processor's last digits are no change
    return (
        (result.study, result.settings) == (recorded.study, recorded.settings)
        and result.tables.keys() == recorded.tables.keys()
        and all(compare(result[part], recorded[part]).agreement in same for part in result.tables)
    )


def _describes(path: Path, name: str) -> bool:
    try:
        return Metadata.from_json(path.read_bytes()).name == name
    except (OSError, ValueError, KeyError, TypeError):
        return False


class Record:
    def __init__(self, root: Path = Path()) -> None:
        self.root, self.folder, self.gallery = root, root / RECORD, root / GALLERY

    def figure_path(self, name: str, suffix: str = "png") -> Path:
        return self.folder / f"{name}.{RECORDED_IMAGES[suffix]}.json"

    def metadata_path(self, name: str) -> Path:
        return self.root / METADATA / f"{name}.json"

    def _first_release_metadata(self, name: str) -> Path:
        return self.folder / f"{name}.card.json"

    def _stored_metadata(self, name: str) -> list[Path]:
        return [
            path for path in (self.metadata_path(name), self._first_release_metadata(name)) if path.is_file()
        ]

    def result(self, name: str) -> Result:
        return read_result(table_path(self.folder, name), vouched=False)

    def metadata(self, name: str) -> Metadata | None:
        """None if it is missing or damaged."""
        sound = [path for path in self._stored_metadata(name) if _describes(path, name)]
        return Metadata.from_json(sound[0].read_bytes()) if sound else None

    def names(self) -> set[str]:
        """Only `accept` writes both metadata and a provenance file. One of the two may be damaged."""
        names = (path.name.removesuffix(".provenance.json") for path in self.folder.glob("*.provenance.json"))
        return {
            name
            for name in names
            if self._stored_metadata(name)
            and (self.metadata(name) or ownership.stored_files(self.folder, name))
        }

    def _files(self, name: str) -> list[Path]:
        """Those that `accept` wrote."""
        stored = [*ownership.stored_files(self.folder, name)]
        stored = stored or [table_path(self.folder, name), provenance_path(self.folder, name)]
        # Beside the first release's file, one in the new place is ours only if its content says so.
        metadata = [path for path in self._stored_metadata(name) if _describes(path, name)]
        images = (self.figure_path(name, suffix) for suffix in RECORDED_IMAGES)
        return [*images, *stored, *(metadata or self._stored_metadata(name)[-1:])]

    def refuse_users_files(self, wanted: dict[str, dict[Path, bytes]]) -> None:
        found = []
        for name, paths in wanted.items():
            if ownership.stored_files(self.folder, name):
                ours = self._files(name)
            else:  # beside our metadata, a provenance file that is damaged can no longer list the tables
                ours = list(paths) if self.metadata(name) else []
            found += [ownership.in_the_way(path, path in ours) for path in paths]
        ownership.refuse(filter(None, found))

    def gallery_page(self, names: list[str]) -> bytes:
        return gallery(list(filter(None, map(self.metadata, names))), self.gallery).encode()

    def replace(self, wanted: dict[str, dict[Path, bytes]], kept: list[str]) -> None:
        """Records these files by result, and removes every other result but those that are `kept`."""
        recorded = self.names()
        moved = {
            name: {self.metadata_path(name): about.to_json()}
            for name in recorded & set(kept)
            if self._first_release_metadata(name).is_file() and (about := self.metadata(name))
        }
        self.refuse_users_files(wanted | moved)
        files = {path: data for some in (wanted | moved).values() for path, data in some.items()}
        outdated = [path for name in recorded - set(kept) for path in self._files(name)]
        for path, data in files.items():
            atomic_write(path, data)
        for path in (*outdated, *map(self._first_release_metadata, moved)):
            if path not in files and path.is_file() and not path.is_symlink():
                path.unlink()

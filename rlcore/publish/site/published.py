"""The files that rlcore wrote in the site's folder. Their list is kept elsewhere, so it is never published.

A file is rlcore's only while it has the listed content. No other file is replaced or deleted.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rlcore.results import ownership
from rlcore.results.files import atomic_write
from rlcore.sources.digests import file_digest


@dataclass(frozen=True)
class Published:
    folder: Path
    listing: Path

    def listed(self) -> dict[str, list[str]]:
        """Each file's digests: one, or more after an update that was interrupted."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self.listing.read_bytes()))
        return {}

    def _digest(self, name: str) -> str | None:
        path = self.folder / name
        return file_digest(path) if path.is_file() and not path.is_symlink() else None

    def is_intact(self) -> bool:
        return all([self._digest(name)] == digests for name, digests in self.listed().items())

    def _refuse(self, ours: Mapping[str, bool]) -> None:
        found = (ownership.in_the_way(self.folder / name, is_ours) for name, is_ours in ours.items())
        ownership.refuse(filter(None, found), ". A file of the site that you have edited counts as yours")

    def check(self, names: Iterable[str]) -> None:
        """Raises InputError if a file of the user's has one of these names."""
        listed = self.listed()
        self._refuse({name: self._digest(name) in listed.get(name, ()) for name in names})

    def replace(self, files: Mapping[str, bytes]) -> None:
        before = self.listed()
        after = {name: [hashlib.sha256(data).hexdigest()] for name, data in sorted(files.items())}
        either = {name: before.get(name, []) + after.get(name, []) for name in before | after}
        present = {name: self._digest(name) for name in either}
        self._refuse({name: present[name] in either[name] for name in after})
        atomic_write(self.listing, json.dumps(either).encode())
        for name in before.keys() - after.keys():
            if present[name] in before[name]:
                self._remove(name)
        for name, data in files.items():
            if [present[name]] != after[name]:
                atomic_write(self.folder / name, data)
        atomic_write(self.listing, json.dumps(after).encode())

    def _remove(self, name: str) -> None:
        (self.folder / name).unlink()
        with suppress(OSError):  # at the first folder that is not empty
            for folder in Path(name).parents[:-1]:
                (self.folder / folder).rmdir()

"""The results that the page may ask for, by name, and whether their files have changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from rlcore.errors import InputError, suggest
from rlcore.explore.named_files import require_within
from rlcore.sources.bundled_files import BUNDLED, EXPERIMENTS, experiment_file
from rlcore.validation.yaml_files import read_yaml

FIRST = "cliff_returns"
OWN_TOPIC = "Own experiments"
Stamp = tuple[int, int] | None


class Offer(NamedTuple):
    path: Path
    within: Path | None
    """The folder that it and the files that it names must lie in. None for that of the command line."""


def _stamp(path: str | Path) -> Stamp:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=1024)
def _head(offer: Offer, stamp: Stamp) -> dict[str, Any]:
    """A broken file is listed all the same, and says what is wrong when it is opened."""
    try:
        require_within(offer.within, offer.path, [offer.path])
        data = read_yaml(offer.path)
    except InputError:
        data = {}
    order = data.get("order")
    return {
        "title": str(data.get("title") or offer.path.stem),
        "topic": str(data.get("topic") or OWN_TOPIC),
        "order": order if isinstance(order, int) else -inf,
        "neural": data.get("study") == "deep",
    }


def _files_in(folder: Path) -> dict[str, Offer]:
    paths = sorted((folder / EXPERIMENTS).glob("[!.]*"))
    return {path.stem: Offer(path, folder) for path in paths if path.suffix.lower() in (".yaml", ".yml")}


class Offers:
    """The folder's experiments, or else the built-in ones, and the file of the command line."""

    def __init__(self, file: str | None) -> None:
        self.named = None if file is None else experiment_file(file)
        if self.named and not self.named.is_file():
            raise InputError(f"{file}: there is no such file. Check the path.")
        self._watched: dict[str, dict[str, Stamp]] = defaultdict(dict)
        self._versions: Counter[str] = Counter()

    def _all(self) -> dict[str, Offer]:
        offers = _files_in(Path()) or _files_in(BUNDLED)
        return offers | ({self.named.stem: Offer(self.named, None)} if self.named else {})

    def find(self, name: str) -> Offer:
        if name not in (offers := self._all()):
            raise InputError(f"There is no result '{name}'. {suggest(name, offers)}")
        self.watch(name, [str(offers[name].path)])
        return offers[name]

    def watch(self, name: str, paths: Iterable[str]) -> None:
        for path in paths:
            self._watched[name].setdefault(path, _stamp(path))

    def _version(self, name: str) -> int:
        """It rises when a file that the result has read changes."""
        if (now := {path: _stamp(path) for path in self._watched[name]}) != self._watched[name]:
            self._watched[name] = now
            self._versions[name] += 1
        return self._versions[name]

    def listing(self) -> dict[str, Any]:
        """In the gallery's order, after the results that have no place in it."""
        heads = {name: _head(offer, _stamp(offer.path)) for name, offer in self._all().items()}
        named = self.named and self.named.stem
        results = [
            {"name": name, "title": head["title"], "topic": head["topic"], "version": self._version(name)}
            for name, head in sorted(heads.items(), key=lambda item: item[1]["order"])
            if not head["neural"] or name == named
        ]
        names = [result["name"] for result in results]
        return {"results": results, "first": named or (FIRST if FIRST in names else next(iter(names), FIRST))}

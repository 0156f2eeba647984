"""Which GIFs are committed, and which animations no longer show their result."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rlcore.pipeline.summaries import figure_folders
from rlcore.results import ownership
from rlcore.results.files import FRAMES, RECORD, provenance_path
from rlcore.sources.digests import digest

FORMATS = ("gif", "mp4")
UNREAD = ("topic", "order", "book", "figure", "claims", "numbers")  # by any animation of rlcore's


def committed(root: Path, names: Iterable[str]) -> list[str]:
    """The results whose GIF `.gitignore` lets Git keep, with a line such as !figures/cliff_paths.gif."""
    text = path.read_text("utf-8", "replace") if (path := root / ".gitignore").is_file() else ""
    listed = re.findall(r"(?m)^!/?figures/([\w-]+)\.gif\s*$", text)
    return [name for name in names if name in listed]


def animated_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in UNREAD}


def _stored(folder: Path, name: str) -> dict[str, Any]:
    """A provenance file, or nothing if it is missing or damaged."""
    return (
        json.loads(provenance_path(folder, name).read_bytes()) if ownership.stored_files(folder, name) else {}
    )


def _inputs(stored: Mapping[str, Any]) -> str:
    """The same on every platform."""
    return json.dumps([animated_settings(stored.get("settings", {})), stored.get("files")])


def result_digest(results: Path, name: str) -> str:
    """Of the stored tables and settings that an animation shows. Its frames' provenance keeps it."""
    stored = _stored(results, name)
    return digest(_inputs(stored), json.dumps(stored.get("tables")))


def is_committed_gif(path: Path, root: Path) -> bool:
    return path == root / "figures" / f"{path.stem}.gif" and bool(committed(root, [path.stem]))


def remove_outdated(root: Path, results: Path, name: str) -> list[str]:
    """Call after a result is stored. A committed GIF stays. Returns what to tell the user."""
    files = [
        path
        for folder in figure_folders(root, results)
        for suffix in FORMATS
        if (path := folder / f"{name}.{suffix}").is_file() and path in ownership.written(folder, name)
    ]
    frames = ownership.written(results / FRAMES, name)
    if not (files or frames) or _stored(results / FRAMES, name).get("result") == result_digest(results, name):
        return []
    kept = [path for path in files if is_committed_gif(path, root)]
    for path in {*files, *frames} - {*kept}:
        ownership.remove(path)
    again = f"To draw it again: snakemake {min(files)}" if files else ""
    if kept and _inputs(_stored(root / RECORD, name)) != _inputs(_stored(results, name)):
        return [f"{kept[0]} is committed, and so was kept, but {name} has changed. {again}"]
    return [f"{name} has changed, so its animation was removed. {again}"] * (files != kept)

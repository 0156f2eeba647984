"""The files that an experiment file names, found before any of them is read or run."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args

from rlcore.errors import InputError
from rlcore.runner.lookup import Role

# The values of these keys are only ever shown.
PROSE = {"title", "topic", "label", "labels", "says", "caption", "xlabel", "ylabel"}


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (pathlib raises for a name that is too long)


def _readings(text: str, folder: Path) -> list[tuple[Path, str]]:
    head, suffix, rest = text.rpartition(".py")
    splits = [(text, "")] + [(head + suffix, rest)] * bool(suffix)
    return [(folder / os.path.expanduser(file), tail) for file, tail in splits]  # noqa: PTH111 (for ~nobody)


def named_file(text: str, folder: Path) -> tuple[Path, str] | None:
    """The file that a setting's text names, and what follows it, such as the `:name` of a function."""
    return next((reading for reading in _readings(text, folder) if _is_file(reading[0])), None)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in PROSE or ".py" in str(item)]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def gymnasium_modules(data: dict[str, Any], folder: Path, functions: bool = True) -> list[Path]:
    """The files and packages beside the experiment that ids of the form module:Name-v0 would import.

    file.py:name has that form too, and counts if `functions`.
    """
    ids = [text for text in _texts(data) if re.fullmatch(r"[\w.]+:[\w./-]+", text)]
    tops = {re.split("[.:]", text)[0] for text in ids if functions or not named_file(text, folder)}
    paths = [folder / f"{top}{suffix}" for top in sorted(filter(None, tops)) for suffix in (".py", "")]
    return list(filter(os.path.exists, paths))


def named_files(path: Path, data: dict[str, Any]) -> list[Path]:
    """Any text counts that is a file's path, whatever its key, since a user's own settings may name files."""
    files = [found[0] for text in set(_texts(data)) if (found := named_file(text, path.parent))]
    packages = [path.with_suffix(""), path.parent / str(data.get("study", path.stem))]
    for package in filter(os.path.exists, [*packages, *gymnasium_modules(data, path.parent)]):
        files += [package, *package.glob("*.py")]
    return files


def awaited_files(path: Path, data: dict[str, Any]) -> list[Path]:
    """Those that it may name before they are written."""
    files = {file for text in _texts(data) for file, _ in _readings(text, path.parent)}
    return sorted(file for file in files if file.suffix[1:].isalpha() and not os.path.exists(file))  # noqa: PTH110


def own_code(path: Path) -> list[Path]:
    """The files of a result's own folder, which need not exist."""
    return [path.with_suffix("") / f"{role}.py" for role in get_args(Role)]


def require_within(folder: Path | None, path: Path, files: Iterable[Path]) -> None:
    """Links count where they lead."""
    for file in files:
        if folder and not Path(os.path.realpath(file)).is_relative_to(folder.resolve()):
            raise InputError(
                f"{path}: {'it' if file == path else file} lies outside this folder. To run it all the same, "
                f"name the experiment on the command line: rlcore explore {shlex.quote(str(path))}"
            )

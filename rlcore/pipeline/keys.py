"""Digests of the code behind a result's claims, figures and animation, for both the plan and the jobs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from rlcore.errors import InputError
from rlcore.plots.appearance import FONT_SUFFIXES
from rlcore.runner.lookup import ResultCode
from rlcore.sources.dependencies import Dependencies, paths_changed, recording, variable_digest
from rlcore.sources.digests import code_digest, digest, file_digest

Role = Literal["claims", "figure", "frames", "animation"]
JOB_MODULES = {
    "claims": "rlcore.pipeline.checking",
    "figure": "rlcore.pipeline.drawing",
    "frames": "rlcore.pipeline.framing",
    "animation": "rlcore.pipeline.animating",
}


class Sources(TypedDict):
    """What a piece of work read, as JSON."""

    files: dict[str, str]  # the fingerprint of every file and folder
    exists: dict[str, bool]  # of the paths that were only looked for
    variables: dict[str, str]  # the digests of environment variables
    modules: list[str]  # of rlcore
    code: str  # their digest


def sources_of(used: Dependencies, modules: list[str]) -> Sources:
    return Sources(
        files=used.files | used.folders,
        exists=used.exists,
        variables=used.variables,
        modules=sorted({*modules, *used.modules}),
        code=code_digest([*modules, *used.modules]),
    )


def unchanged(sources: Sources) -> bool:
    return (
        not paths_changed(sources["files"], sources["exists"])
        and all(variable_digest(name) == known for name, known in sources["variables"].items())
        and code_digest(sources["modules"]) == sources["code"]
    )


def built_in_modules(code: ResultCode, role: Role) -> list[str]:
    modules = [code.built_in_module(role)]
    if role == "figure" and (named := code.named_figure()):  # it is drawn only if the claims' subject fits
        modules += [named, code.built_in_module("claims")]
    return list(filter(None, modules))


def own_dependencies(code: ResultCode, role: Role) -> Dependencies:
    """What the user's file of this role reads. It is executed to find out."""
    with recording(alone=True) as used:
        if code.own_file(role):
            code.load(role)
    return used


def describe_code(code: ResultCode, role: Role, also: Sequence[str] = ()) -> dict[str, Any]:
    """The key, and the sources that it holds for. Without a file of the user's, nothing is imported."""
    used = own_dependencies(code, role)
    sources = sources_of(used, [JOB_MODULES[role], *built_in_modules(code, role), *also])
    found = sorted(path for path, exists in used.exists.items() if exists)
    facts = [sources["code"], sources["files"], found, used.variables, used.libraries]
    return {"key": digest(json.dumps(facts, sort_keys=True)), "sources": sources}


def font_key(font: str | None) -> str:
    """A digest of the font's file, or of all the files of its family."""
    if font is None:
        return ""
    if (path := Path(font).expanduser()).suffix.lower() in FONT_SUFFIXES:
        return file_digest(path)
    from matplotlib.font_manager import fontManager  # slow to load, and seldom needed

    files = {Path(entry.fname) for entry in fontManager.ttflist if entry.name.lower() == font.lower()}
    return digest(*sorted(file_digest(file) for file in files if file.is_file()))


def changed_during_run(what: object) -> InputError:
    return InputError(
        f"{what}: it, or something that it uses, changed during the run. Run the command again."
    )


def require_key(code: ResultCode, role: Role, planned: str) -> None:
    """Call after the work, so that its output is never stored under the key of other code."""
    if describe_code(code, role)["key"] != planned:
        raise changed_during_run(code.own_file(role) or f"the {role} of {code.name}")


def require_font(font: str | None, planned: str) -> None:
    if font_key(font) != planned:
        raise changed_during_run(font)

"""The job that computes the tables behind an animation."""

from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.learners.registry import method_module
from rlcore.pipeline import keys
from rlcore.pipeline.animation_files import result_digest
from rlcore.pipeline.computing import planned
from rlcore.results.storage import read_result, write_result
from rlcore.runner.experiments import ValidatedExperiment
from rlcore.runner.frames import compute_frames, declared_frames, frames_of
from rlcore.sources.digests import digest


def _described(validated: ValidatedExperiment) -> dict[str, Any]:
    declared = declared_frames(validated)
    described = keys.describe_code(validated.code, "frames", list(map(method_module, declared.methods)))
    return described | {"parts": list(declared.parts)}


def describe(experiment: dict[str, Any], also_depends_on: object) -> dict[str, Any]:
    """`obstacle` says why these settings can have no animation. The answer is cached by its arguments."""
    described = _described(validated := planned(**experiment)[0])
    try:
        frames_of(validated)
    except InputError as error:
        return described | {"obstacle": str(error)}
    return described | {"obstacle": None}


def frames(experiment: dict[str, Any], code_key: str, table: str, output: str) -> None:
    validated, provenance = planned(**experiment)
    computed = compute_frames(frames_of(validated), validated, read_result(Path(table)))
    if (described := _described(validated))["key"] != code_key:
        raise keys.changed_during_run(validated.code.own_file("frames") or f"the frames of {validated.name}")
    facts = {
        "code": described["sources"]["code"],
        "libraries": provenance["libraries"],
        "files": provenance["files"] | described["sources"]["files"],
        "key": digest(provenance["key"], code_key),
        "result": result_digest(Path(table).parent, validated.name),
    }
    write_result(computed, Path(output).parent, facts, Path(validated.source))

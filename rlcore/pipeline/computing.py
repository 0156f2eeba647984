"""The jobs that validate an experiment and compute its tables."""

import pickle
from pathlib import Path
from typing import Any, cast, get_args

from rlcore.experiment.moments import Accumulator
from rlcore.pipeline.keys import changed_during_run, sources_of
from rlcore.pipeline.shards import is_whole, read_shard, write_shard
from rlcore.results.files import WORK, atomic_write, provenance_path
from rlcore.results.storage import write_result
from rlcore.runner.experiments import Accumulators, ValidatedExperiment, prepare
from rlcore.runner.lookup import Role
from rlcore.runner.provenance import provenance_of
from rlcore.sources.dependencies import Dependencies

# Peak memory: the libraries and the tables, and then a task's arrays with the solver's copies of them.
BASE_MB, NEURAL_BASE_MB = 1000, 2000
BYTES_AN_OUTCOME = 250


def _memory_mb(validated: ValidatedExperiment) -> int:
    conditions = (condition for one in validated.simulations.values() for condition in one.conditions)
    outcomes = {id(condition.task): condition.task.next_state.size for condition in conditions}
    base = NEURAL_BASE_MB if validated.analysis.neural else BASE_MB
    return base + sum(outcomes.values()) * BYTES_AN_OUTCOME // 10**6


def describe(path: str, preset: str, seed: int | None) -> dict[str, Any]:
    """What the plan needs to know of an experiment. Raises InputError for a bad one."""
    (used := Dependencies()).add_path(file := Path(path))
    validated = prepare(path, preset, seed)
    if validated.dependencies.written:  # a user's code may save a file at first, and read it from then on
        validated = prepare(path, preset, seed)
    used.include(validated.dependencies)
    code, simulations = validated.code, validated.simulations.values()
    for folder in {file.with_suffix(""), code.folder or file.with_suffix("")}:
        for role in get_args(Role):
            used.add_existence(folder / f"{role}.py")
    provenance = provenance_of(validated)
    return {
        "key": provenance["key"],
        "stages": provenance["stages"],
        "sources": sources_of(used, [__name__, *validated.modules]),
        "study": code.study,
        "folder": code.folder and code.folder.as_posix(),
        "settings": validated.settings.model_dump(mode="json", warnings=False),
        "parts": validated.parts,
        "stated": validated.settings.stated.names,
        "deep": validated.analysis.neural,
        "steps": sum(one.size for one in simulations),
        "updates": sum(one.size * len(one.conditions) // len(one.groups) for one in simulations),
        "blocks": max((one.blocks for one in simulations), default=0),
        "memory_mb": _memory_mb(validated),
    }


def planned(path: str, preset: str, seed: int | None, key: str) -> tuple[ValidatedExperiment, dict[str, Any]]:
    validated = prepare(path, preset, seed)
    if (provenance := provenance_of(validated))["key"] != key:
        raise changed_during_run(path)
    return validated, provenance


def _under_other_labels(measured: Path, provenance: dict[str, Any]) -> Accumulators | None:
    """The last simulation, if only learners' labels have changed since. A forced job must simulate again."""
    if measured.is_file() and is_whole(measured):
        simulation_key, table_key, pickled = read_shard(measured)
        if simulation_key == provenance["stages"]["simulation"] and table_key != provenance["key"]:
            return cast(Accumulators, pickle.loads(pickled))
    return None


def shard(experiment: dict[str, Any], number: int, count: int, measured: str, output: str) -> None:
    validated, provenance = planned(**experiment)
    needed = not _under_other_labels(Path(measured), provenance)
    write_shard(Path(output), validated.simulate(number - 1, count) if needed else None)


def _merged(shards: list[str]) -> Accumulators | None:
    accumulators: Accumulators = {}
    for path in shards:
        if (share := read_shard(Path(path))) is None:
            return None
        for name, accumulator in share.items():
            accumulators.setdefault(name, Accumulator()).extend(accumulator)
    return accumulators


def table(experiment: dict[str, Any], shards: list[str], measured: str, table: str, computed: str) -> None:
    validated, provenance = planned(**experiment)
    accumulators = _under_other_labels(Path(measured), provenance) or _merged(shards) or validated.simulate()
    # A user's analysis may read labels. Pickled apart from the keys, since other code may fail to read it.
    kept = accumulators and not validated.code.own_file("analysis") and pickle.dumps(accumulators)
    result = validated.compute(accumulators)
    # Some modules are imported only now, and so may be newer than the key.
    if provenance_of(validated) != provenance or (
        validated.analysis.reads_files and validated.dependencies.changed()
    ):
        raise changed_during_run(validated.source)
    write_result(result, folder := Path(table).parent, provenance, Path(validated.source))
    atomic_write(Path(computed), provenance_path(folder, result.name).read_bytes())
    if kept:
        write_shard(Path(measured), (provenance["stages"]["simulation"], provenance["key"], kept))
    for abandoned in {*(folder / WORK / "shards" / result.name).glob("*")} - {*map(Path, shards)}:
        abandoned.unlink()

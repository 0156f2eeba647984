"""From an experiment file or a dict to validated settings, and from those to a result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlcore.errors import InputError
from rlcore.experiment.interface import Analysis
from rlcore.experiment.threads import RESOURCES
from rlcore.learners.registry import method_module
from rlcore.results.result import MAIN, Result, Tables
from rlcore.results.selectors import check_selectors
from rlcore.results.settings import ResultSettings
from rlcore.results.stages import read_by
from rlcore.runner.lookup import DEFAULT_STUDY, ResultCode
from rlcore.sources.dependencies import Dependencies, recording
from rlcore.sources.digests import closure
from rlcore.tasks.registration import own_environments
from rlcore.validation.messages import complaint, validate
from rlcore.validation.presets import with_preset
from rlcore.validation.yaml_files import read_yaml

if TYPE_CHECKING:  # a result that simulates nothing does not depend on this code
    from rlcore.experiment.moments import Accumulator
    from rlcore.experiment.simulation import Simulation

SEVERAL = "experiments"  # the key, and the study, of a file with several named experiments
Accumulators = dict[str, "Accumulator"]


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the file's name before an error's message."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(source) else f"{source}: {error}") from None


@dataclass(frozen=True)
class ValidatedExperiment:
    """A result whose settings are validated, ready to be computed."""

    code: ResultCode
    source: str  # how messages name it
    preset: str
    analysis: Analysis[Any]
    given: dict[str, Any]  # what the file says, after the preset
    settings: ResultSettings
    table_settings: ResultSettings  # with defaults for those that the analysis does not read
    simulations: dict[str, Simulation]
    folder: Path  # where its paths start
    dependencies: Dependencies  # as they were when it was read

    @property
    def name(self) -> str:
        return self.code.name

    @property
    def parts(self) -> list[str]:
        return self.analysis.parts_of(self.table_settings, self.simulations)

    @property
    def modules(self) -> list[str]:
        """The modules of rlcore that, with their imports, decide its tables."""
        analysis = self.code.built_in_module("analysis")
        methods = map(method_module, self.analysis.methods)
        return [
            __name__,
            "rlcore.results.storage",
            *filter(None, [analysis]),
            *methods,
            *self.dependencies.modules,
        ]

    def simulate(self, shard: int = 0, shards: int = 1) -> Accumulators:
        """One share of every simulation's blocks."""
        outer, total = RESOURCES.get(), sum(one.size for one in self.simulations.values())
        accumulators, done = {}, 0
        for name, one in self.simulations.items():

            def progress(share: float, before: int = done, size: int = one.size) -> None:
                outer.progress((before + share * size) / total)

            token = RESOURCES.set(replace(outer, progress=progress))
            try:
                with naming(self.source):
                    accumulators[name] = one.simulate(
                        range(one.blocks * shard // shards, one.blocks * (shard + 1) // shards)
                    )
            finally:
                RESOURCES.reset(token)
            done += one.size
        return accumulators

    def compute(self, accumulators: Accumulators | None = None) -> Result:
        accumulators = self.simulate() if accumulators is None else accumulators
        measurements = {name: one.measurements(accumulators[name]) for name, one in self.simulations.items()}
        environments = own_environments(self.given if self.analysis.reads_files else {}, self.folder)
        with naming(self.source), self.code.reporting_mistakes():
            with environments, recording(alone=True) as used:
                tables = self.analysis.compute(self.table_settings, measurements)
            self._check_declarations(tables, used)
        settings = self.settings.model_dump(mode="json", warnings=False)
        return Result(self.name, tables, settings, self.code.study, self.preset, self.code.folder)

    def _check_declarations(self, tables: Tables, used: Dependencies) -> None:
        """The workflow's files and cache key rest on what the analysis declares."""
        if not isinstance(tables, dict) or tables.keys() != {MAIN, *self.parts}:
            raise InputError(
                f"compute must return a dict of tables under the keys {[MAIN, *self.parts]}: MAIN, and the "
                "parts that its Analysis declares."
            )
        if unwatched := sorted(used.modules - closure(self.modules)):
            raise InputError(
                f"compute runs a method of {unwatched[0]}. Name it in Analysis(..., methods=[...])."
            )


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)


def with_shared_keys(data: dict[str, Any]) -> dict[str, Any]:
    """In a file with several experiments, each takes the keys above them that it does not give itself."""
    experiments = data.get(SEVERAL)
    if not (
        isinstance(experiments, Mapping) and all(isinstance(one, Mapping) for one in experiments.values())
    ):
        return data
    shared = {key: value for key, value in data.items() if key not in (SEVERAL, *ResultSettings.model_fields)}
    head = {key: value for key, value in data.items() if key not in shared}
    budgets = {"episodes", "steps"}  # either one replaces both
    unbudgeted = {key: value for key, value in shared.items() if key not in budgets}
    merged = {
        name: (unbudgeted if budgets & one.keys() else shared) | dict(one)
        for name, one in experiments.items()
    }
    return head | {SEVERAL: merged}


def _check_other_presets(model: type[ResultSettings], data: dict[str, Any], used: str, folder: Path) -> None:
    """Only the values that they change count, so that an edit elsewhere need not be repeated in each."""
    presets = data.get("presets") or {}
    others = {"default": presets[used]} if used in presets else {}
    for name, keys in (others | dict(presets)).items():
        merged = with_preset(data, name)
        if merged.pop("study", SEVERAL) == SEVERAL and SEVERAL in merged:
            merged, keys = with_shared_keys(merged), [SEVERAL]
        if name != used and (problem := complaint(model, merged, folder, keys)):
            raise InputError(f"presets.{name}.{problem}" if name in presets else problem)


def _attributes_named(used: Dependencies) -> set[str]:
    """In a user's Python files. An analysis that mentions `settings.title` reads the title."""
    texts = (Path(file).read_bytes() for file in used.files if file.endswith(".py"))
    return {name.decode() for text in texts for name in re.findall(rb"[.\"'](\w+)", text)}


def study_of(data: Mapping[str, Any]) -> Any:
    return data.get("study", SEVERAL if SEVERAL in data else DEFAULT_STUDY)


def analysis_of(code: ResultCode) -> Analysis[Any]:
    if not isinstance(analysis := getattr(code.load("analysis"), "ANALYSIS", None), Analysis):
        raise InputError(f"{code.own_file('analysis')}: write ANALYSIS = Analysis(Settings, compute).")
    return analysis


def prepare(
    spec: str | Path | Mapping[str, Any],
    preset: str = "default",
    seed: int | None = None,
    content: dict[str, Any] | None = None,
) -> ValidatedExperiment:
    """With `content`, a file is taken to hold those settings, and is not read."""
    if isinstance(spec, Mapping):
        name, source, folder, data = "experiment", "experiment", Path(), dict(spec)
    else:
        path = Path(spec)
        name, source, folder = path.stem, str(path), path.parent
        data = read_yaml(path) if content is None else content
    with naming(source):
        whole, data = data, with_preset(data, preset) | ({} if seed is None else {"seed": seed})
        study = study_of(data)
        data.pop("study", None)
        beside = None if isinstance(spec, Mapping) else folder
        code = ResultCode.find(name, study, beside)
        data = with_shared_keys(data) if study == SEVERAL else data
        with recording() as used, own_environments(data, folder), code.reporting_mistakes():
            analysis = analysis_of(code)
            settings = validate(analysis.settings, data, source, folder)
            for file in _paths(settings.model_dump(warnings=False)):
                used.add_path(file)
            with recording(alone=True):
                _check_other_presets(analysis.settings, whole, preset, folder)
            analysis.check(settings)
            own = code.own_file("analysis")
            for_tables = read_by("tables", settings, _attributes_named(used) if own else ())
            # rlcore's own analyses may check the other settings against their simulations.
            simulations = analysis.simulations(for_tables if own else settings)
            if (stated := settings.stated).names:
                parts = [MAIN, *analysis.parts_of(for_tables, simulations)]
                check_selectors(stated, parts, partial(analysis.layout, for_tables, simulations), preset)
    return ValidatedExperiment(
        code, source, preset, analysis, data, settings, for_tables, simulations, folder, used
    )

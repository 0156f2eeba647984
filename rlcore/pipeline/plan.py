"""What the rules ask about the experiments: their files, shards and cache keys. Nothing here writes.

An experiment is examined only when a rule asks about it, so a broken one stops only the targets that use it.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from snakemake.exceptions import WorkflowError

from rlcore.errors import InputError, suggest
from rlcore.pipeline import keys, staleness
from rlcore.pipeline.config import workflow_config
from rlcore.pipeline.descriptions import Description, Descriptions
from rlcore.pipeline.failures import exit_on_bad_input
from rlcore.pipeline.pool import shared_pool
from rlcore.pipeline.scheduling import lift_rate_limit
from rlcore.pipeline.shards import is_whole
from rlcore.pipeline.staleness import Job
from rlcore.pipeline.summaries import ReportCaption
from rlcore.publish.report import category
from rlcore.results.files import FRAMES, GALLERY, METADATA, WORK, figure_name, provenance_path, table_path
from rlcore.results.ownership import MOST_NAMED, Outputs
from rlcore.runner.lookup import ResultCode
from rlcore.sources.bundled_files import EXPERIMENTS, experiment_files
from rlcore.sources.digests import code_digest, digest, file_digest
from rlcore.sources.versions import DRAWING, versions

T = TypeVar("T")
STEPS_A_SHARD = 3e9
MOST_SHARDS = 200
GROUPS = ("all", "headline", "deep", "animations", "slides", "site")
TARGETS = (*GROUPS, "verify", "verify_deep", "accept", "accept_deep")
RULES = (
    *("shard", "table", "provenance", "part", "claims", "figure", "claims_table", "macros", "gallery"),
    *("frames", "frames_part", "animation", "slide_figure", "deck", "deck_pdf", "site_figure", "website"),
)
# The rules that write a result's visible files.
OF_ONE_RESULT = ("table", "provenance", "figure", "frames", "animation")


def name_problem(name: str) -> str | None:
    if not re.fullmatch(r"\w[\w-]*", name):
        return "a result's name takes letters, digits, _ and - only"
    return "'claims' is the name of the table of all claims" if name.lower() == "claims" else None


def missing(kind: str, asked: str, name: str, known: list[str]) -> list[str]:
    """An input that cannot exist. Snakemake then tries the user's own rules, or else prints it."""
    advice = suggest(asked, known) if known else "It has none."
    return [re.sub(r"[{}/]", "_", f"({name} has no {kind} '{asked}'. {advice}"[:200] + ")")]


class Plan:
    @exit_on_bad_input()
    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self.config, self.folders = workflow_config(config)
        self.experiments = experiment_files(Path())
        if not self.experiments:
            raise InputError(
                f"there are no experiments in {EXPERIMENTS.absolute()}. Run Snakemake in a workflow folder, "
                "or start one with: rlcore init FOLDER"
            )
        valid = [name for name in self.experiments if not name_problem(name)]
        self.any_name = "|".join(map(re.escape, valid)) or "(?!)"
        self.target_names = [name for name in self.experiments if name not in (*TARGETS, *RULES)]
        self.appearance, self.font_key = self.config.appearance, keys.font_key(self.config.font)
        self.formats = sorted(set(self.config.formats), key="png svg pdf".find)  # the report shows the first
        self.root, self.located = Path(), self.folders
        self.pool = shared_pool()
        self.scheduled: dict[tuple[str, str], bool] = {}  # the jobs in the DAG, and whether each is stale
        self.jobs: dict[tuple[str, str], Job] = {}
        # Snakemake accepts any unambiguous start of an option.
        self.deleting = any(word.startswith("--delete-a") for word in sys.argv)
        self.if_built: list[Callable[[], list[Job]]] = []  # jobs outside `all` whose outputs go with its own
        self._workflow, self._trust_touch = workflow, True
        self._code_keys: dict[tuple[str, str], str] = {}
        self.descriptions = Descriptions(self.pool, self.folders.results)

    def locate(self, table: str) -> None:
        """The rules' paths are `folders`. Under a module's prefix, the files are in `located`."""
        self.root = Path(*Path(table).parts[: -1 - len(self.folders.results.parts)])
        self.located = self.folders.under(self.root)

    @property
    def cores(self) -> int:
        with suppress(WorkflowError):  # none were given
            return int(self._workflow.cores)
        return 1

    # What an experiment contains

    def _experiment_arguments(self, name: str) -> dict[str, Any]:
        return {
            "path": self.experiments[name].as_posix(),
            "preset": self.config.preset,
            "seed": self.config.seed,
        }

    def described(self, name: str) -> Description:
        if problem := name_problem(name):
            raise InputError(f"{self.experiments[name]}: {problem}. Rename the file.")
        return self.descriptions.get("computing", name, self._experiment_arguments(name))

    def described_figure(self, name: str) -> Description:
        arguments = {key: self.described(name)[key] for key in ("study", "folder", "settings", "parts")}
        return self.descriptions.get("drawing", name, {"name": name} | arguments)

    def _describe_together(self, names: list[str]) -> None:
        """Only for speed: two workers share the work. Errors are raised when each is asked for."""

        def attempt(name: str) -> None:
            with suppress(InputError):
                self.described(name)

        cached = self.descriptions.is_cached
        changed = [name for name in names if not cached("computing", name, self._experiment_arguments(name))]
        if changed and self.cores > 1:
            self.pool.warm("computing", "drawing")
            with ThreadPoolExecutor(2) as threads:
                list(threads.map(attempt, changed))

    def is_deep(self, name: str) -> bool:
        """A file that says so need not be examined, and a broken one counts by what it says."""
        with suppress(InputError):
            return name in self._declared_deep or bool(self.described(name)["deep"])
        return False

    @cached_property
    def _declared_deep(self) -> set[str]:
        files = {name: path for name, path in self.experiments.items() if path.is_file()}
        return {
            name for name, path in files.items() if re.search(rb"(?m)^study: *deep\b(?!-)", path.read_bytes())
        }

    @exit_on_bad_input()
    def names(self, deep: bool = False) -> list[str]:
        """The results that train neural agents, or the others."""
        self._describe_together([name for name in self.experiments if name not in self._declared_deep])
        names = [name for name in self.experiments if self.is_deep(name) == deep]
        if deep and not names:
            raise InputError(f"{EXPERIMENTS}: there are no experiments with neural agents.")
        return names

    @exit_on_bad_input()
    def present(self, names: list[str]) -> list[str]:
        if not (found := [name for name in names if name in self.experiments]):
            raise InputError(f"{EXPERIMENTS}: none of these experiments is there: {', '.join(names)}.")
        return found

    @exit_on_bad_input()
    def figures(self, names: Iterable[str]) -> list[str]:
        """Each result's main figure and views."""
        return [figure_name(n, view) for n in names for view in ("", *self.described_figure(n)["views"])]

    @staticmethod
    def result_of(figure: str) -> str:
        return figure.partition(".")[0]

    @exit_on_bad_input()
    def experiment(self, name: str) -> dict[str, Any]:
        return self._experiment_arguments(name) | {"key": self.described(name)["key"]}

    def present_settings(self, name: str) -> dict[str, Any]:
        """The entries of a provenance file that can change while its tables stay."""
        return {key: self.described(name)[key] for key in ("settings", "stages")}

    @exit_on_bad_input()
    def shards(self, name: str) -> list[Path]:
        described = self.described(name)
        wanted = self.config.shards or min(int(described["steps"] / STEPS_A_SHARD), MOST_SHARDS)
        count, folder = min(wanted, described["blocks"]), self.folders.results / WORK / "shards" / name
        return [folder / f"{described['key'][:16]}-{i + 1}-of-{count}" for i in range(count) if count > 1]

    def memory_mb(self, name: str) -> int:
        return int(self.described(name)["memory_mb"])

    def priority(self, name: str) -> int:
        """Tables go before figures, and long ones first, so that no core idles at the end."""
        return 3 + int(self.described(name)["updates"]).bit_length()

    def topic(self, figure: str) -> str:
        return category(self.described(self.result_of(figure))["settings"]["topic"])

    def report_caption(self, figure: str) -> ReportCaption:
        name = self.result_of(figure)
        provenance = provenance_path(self.located.results, name)
        return ReportCaption(self.located.metadata(figure), provenance, lambda: self.current_claims(name))

    def deep_metadata(self) -> list[Path]:
        """The neural agents' results as they were accepted, for the default's gallery."""
        if self.folders.figures != Path("figures"):
            return []
        paths = (self.root / METADATA / f"{name}.json" for name in self.experiments if self.is_deep(name))
        return [path for path in paths if path.is_file()]

    def deep_claims(self) -> list[Path]:
        """As they were last checked here, so that they agree with the figures; or else as accepted."""
        checked = {name: self.located.claims(name) for name in self.experiments if self.is_deep(name)}
        checked = {name: path for name, path in checked.items() if path.is_file()}
        return [*checked.values(), *(path for path in self.deep_metadata() if path.stem not in checked)]

    # Jobs, and their cache keys

    def job(
        self, rule: str, name: str, folder: Path, make: Callable[[], tuple[list[str], list[Path]]]
    ) -> Job:
        if (rule, name) not in self.jobs:
            parts, outputs = make()
            checksums = folder / WORK / "checksums" / f"{rule}.{name}".rstrip(".")
            self.jobs[rule, name] = Job(rule, name, digest(*parts), outputs, checksums)
        return self.jobs[rule, name]

    def code(self, name: str) -> ResultCode:
        study, folder = (self.described(name)[key] for key in ("study", "folder"))
        return ResultCode(name, study, folder and Path(folder))

    def _code_key(self, name: str, role: keys.Role) -> str:
        if (name, role) not in self._code_keys:
            code = self.code(name)
            arguments = {"name": name} | {key: self.described(name)[key] for key in ("study", "folder")}
            if not code.own_file(role):
                described = keys.describe_code(code, role)
            elif role == "figure":
                described = self.described_figure(name)
            elif role == "animation":
                described = self.descriptions.get("animating", name, arguments)
            else:
                arguments["in_file"] = self.described(name)["stated"]
                described = self.descriptions.get("checking", name, arguments)
            self._code_keys[name, role] = described["key"]
        return self._code_keys[name, role]

    code_key = exit_on_bad_input()(_code_key)

    @exit_on_bad_input()
    def table(self, name: str) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            described, folder = self.described(name), self.located.results
            tables = [table_path(folder, name, part) for part in ("", *described["parts"])]
            return [described["key"], described["folder"] or ""], [*tables, self.located.computed(name)]

        return self.job("table", name, self.located.results, make)

    @exit_on_bad_input()
    def provenance(self, name: str) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            key = [self.table(name).key, json.dumps(self.present_settings(name))]
            return key, [provenance_path(self.located.results, name)]

        return self.job("provenance", name, self.located.results, make)

    def stage_key(self, name: str, role: keys.Role) -> list[str]:
        return [self.table(name).key, self.described(name)["stages"][role], self._code_key(name, role)]

    @exit_on_bad_input()
    def claims(self, name: str) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            return self.stage_key(name, "claims"), [self.located.claims(name)]

        return self.job("claims", name, self.located.results, make)

    def current_claims(self, name: str) -> Path | None:
        """The file of a result's checked claims, if it is up to date now."""
        try:
            self._code_key(name, "claims")
        except InputError:
            return None
        return self.located.claims(name) if self.claims(name).is_current() else None

    @exit_on_bad_input()
    def figure(self, figure: str) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            name, style = self.result_of(figure), repr((self.appearance, self.font_key, versions(DRAWING)))
            files = [self.located.figures / f"{figure}.{suffix}" for suffix in (*self.formats, "tex")]
            return [*self.stage_key(name, "figure"), style], [*files, self.located.metadata(figure)]

        return self.job("figure", figure, self.located.figures, make)

    def _summary(self, rule: str, name: str, output: Path, parts: Callable[[], Iterable[Job | Path]]) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            digests = (part.key if isinstance(part, Job) else file_digest(part) for part in parts())
            return [code_digest(["rlcore.pipeline.summaries"]), *digests], [output]

        return self.job(rule, name, self.located.results if name else self.located.figures, make)

    def claims_table(self, table: str) -> Job:
        output, deep = table_path(self.located.results, table), table == "claims.deep"
        return self._summary("claims_table", table, output, lambda: map(self.claims, self.names(deep)))

    def macros(self) -> Job:
        output = self.located.figures / "claims.tex"
        return self._summary(
            "macros", "", output, lambda: [*map(self.claims, self.names()), *self.deep_claims()]
        )

    def gallery(self) -> Job:
        def parts() -> list[Job | Path]:
            names = self.names()
            return [*map(self.figure, self.figures(names)), *map(self.claims, names), *self.deep_metadata()]

        rule = "gallery" if self.folders.gallery == GALLERY else "other_gallery"
        return self._summary(rule, "", self.located.gallery, parts)

    # Input functions

    @cached_property
    def outputs(self) -> Outputs:
        folders = self.located
        others = [folders.results / FRAMES, folders.slides, folders.slides / "figures"]
        return Outputs(folders.results, folders.figures, self.root, others)

    def _with_provenance(self, jobs: list[Job]) -> list[Job]:
        """A result's other jobs write its provenance too."""
        return [*jobs, *(self.provenance(job.name) for job in jobs if job.rule == "table")]

    def visible_outputs(self, jobs: Iterable[Job]) -> dict[Path, Path | None]:
        """The files that users see, each with its experiment file, or None if it is about all results."""
        return {
            path: self.experiments[self.result_of(job.name)] if job.rule in OF_ONE_RESULT else None
            for job in self._with_provenance(list(jobs))
            for path in job.outputs
            if WORK not in path.parts
        }

    def _refuse_users_files(self, jobs: list[Job]) -> None:
        """While the DAG is built, and so before Snakemake can delete or replace anything."""
        jobs = self._with_provenance(jobs)
        if wanted := self.visible_outputs(job for job in jobs if not job.was_current):
            self.outputs.check(wanted)
        if self.deleting:
            self._refuse_deleting_edits(self.visible_outputs(jobs))

    def _refuse_deleting_edits(self, paths: Iterable[Path]) -> None:
        """--delete-all-output runs no handler and no job, so nothing could keep a copy."""
        entries = {path: entry for path in paths if (entry := self.outputs.entry(path))}
        if edited := [str(path) for path, entry in entries.items() if file_digest(path) != entry.sha256]:
            more = f" and {len(edited) - MOST_NAMED} more" * (len(edited) > MOST_NAMED)
            it = "them" if len(edited) > 1 else "it"
            raise InputError(
                f"{', '.join(edited[:MOST_NAMED])}{more}: you may have edited {it}, and --delete-all-output "
                f"keeps no copy. Nothing was deleted. Move or delete {it}, then run the same command."
            )

    @exit_on_bad_input()
    def trigger(self, job: Job) -> list[str]:
        """Inputs that make Snakemake run the job, unless it wrote the present outputs under this key."""
        if not self.scheduled:
            lift_rate_limit(self._workflow)
        if (job.rule, job.name) not in self.scheduled:
            self._refuse_users_files([job])
            # Tables that --touch kept must not be given settings that they were not computed with.
            restated = job.rule == "table" and not self.provenance(job.name).was_current
            stale = not job.was_current or ((restated or not self._trust_touch) and job.was_touched())
            if stale:
                job.refuse_future_dates()
            self.scheduled[job.rule, job.name] = stale
        return staleness.trigger(self.scheduled[job.rule, job.name])

    @exit_on_bad_input()
    def figure_trigger(self, figure: str) -> list[str]:
        name, _, view = figure.partition(".")
        if view and view not in (views := self.described_figure(name)["views"]):
            return missing("view", view, name, views)
        return self.trigger(self.figure(figure))

    @exit_on_bad_input()
    def shard_trigger(self, name: str, key: str, number: str, shards: str) -> list[str]:
        if not self.described(name)["key"].startswith(key):
            raise keys.changed_during_run(self.experiments[name])
        path = self.located.results / WORK / "shards" / name / f"{key}-{number}-of-{shards}"
        # Many shards end at once on a cluster, and Snakemake fails a job if an input changes just then.
        return staleness.trigger(path.is_file() and not is_whole(path), [staleness.RUN_LOGS])

    @exit_on_bad_input()
    def require_part(self, name: str, part: str) -> list[str]:
        parts = self.described(name)["parts"]
        return [] if part in parts else missing("table", part, name, parts)

    def provenance_files(self, deep: bool = False) -> list[Path]:
        return [provenance_path(self.folders.results, name) for name in self.names(deep)]

    def without_touched(self, files: T) -> T:
        """For `verify` and `accept`: what --touch marked as up to date is computed after all."""
        self._trust_touch = False
        return files

    def result_jobs(self, names: list[str], views: bool = True) -> list[Job]:
        self._describe_together(names)
        figures = self.figures(names) if views else names
        of_results = (job(name) for job in (self.table, self.provenance, self.claims) for name in names)
        return [*of_results, *map(self.figure, figures)]

    def files_of(self, jobs: list[Job]) -> list[Path]:
        self._refuse_users_files(jobs)  # all at once, so that one message names them
        return [path.relative_to(self.root) for job in jobs for path in job.outputs]

    @exit_on_bad_input()
    def files(self, names: list[str], views: bool = True) -> list[Path]:
        """Tables as well as figures: committed figures alone would leave a fresh clone nothing to do."""
        return self.files_of(self.result_jobs(names, views))

    @exit_on_bad_input()
    def everything(self, wildcards: object) -> list[Path]:
        jobs = self.result_jobs(self.names())
        jobs += [job for built in self.if_built if self.deleting for job in built()]
        return self.files_of([*jobs, self.claims_table("claims"), self.macros(), self.gallery()])

    @exit_on_bad_input()
    def deep(self, wildcards: object) -> list[Path]:
        return self.files_of([*self.result_jobs(self.names(deep=True)), self.claims_table("claims.deep")])

"""Runs the rules' jobs in the workers, and tells the user how the build went."""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from rlcore.errors import InputError
from rlcore.pipeline import summaries
from rlcore.pipeline.animation_files import is_committed_gif, remove_outdated
from rlcore.pipeline.console import Console
from rlcore.pipeline.failures import exit_on_bad_input, explained
from rlcore.pipeline.locks import lock
from rlcore.pipeline.plan import GROUPS, RULES, TARGETS, Plan
from rlcore.pipeline.pool import JobError
from rlcore.pipeline.progress import Progress
from rlcore.pipeline.restating import restate
from rlcore.pipeline.staleness import Job
from rlcore.publish.metadata import Checked, read_claims
from rlcore.results import ownership
from rlcore.results.files import DRAFTS, FRAMES, METADATA, RECORD, WORK, table_path

STAGES = ("table", "claims", "figure", "frames", "animation")
MOST_FAILED_CLAIMS = 20
FEW_FIGURES = 4  # one worker draws these before a second could import the libraries


class JobFailed(WorkflowError):
    """Its message says all there is to say, so it shows Snakemake no frames to print."""

    __traceback__: Any = property(lambda self: None, lambda self, frames: None)


@contextmanager
def _reporting(job: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise JobFailed(str(error)) from None
    except (JobError, OSError) as error:
        raise JobFailed(f"{job}: {explained(error)}") from None


class Executor:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.console = Console([*RULES, *TARGETS, *plan.target_names], [*TARGETS, *plan.target_names])
        self.started: list[Job] = []
        self.finished: list[Job] = []
        self._progress: dict[str, Progress] = {}
        self._waiting: dict[str, set[tuple[str, str]]] = {}  # by result, the jobs that it still needs
        self._outdated: dict[str, str] = {}  # by result, what became of its animation
        self._lock, self._drawing, self._restating = threading.Lock(), threading.Lock(), threading.Lock()

    # Snakemake's handlers. They run only in a real build, and only in its main process.

    @exit_on_bad_input()
    def start(self) -> None:
        """Locks the folder, keeps copies of edited outputs, and clears what a killed run left."""
        plan, folders = self.plan, self.plan.located
        self._folder_lock = lock(plan.root)
        self.console.brief, plan.pool.cores = True, plan.cores
        for note in plan.outputs.adopt(plan.visible_outputs(plan.jobs[job] for job in plan.scheduled)):
            self.console.say(note)
        written_to = [folders.results, folders.figures, folders.gallery.parent, folders.slides]
        for folder in (*written_to, folders.results / FRAMES, plan.root / RECORD, plan.root / METADATA):
            # The first release left files dated 1970, which some archivers refuse.
            for pattern in (DRAFTS, f"{WORK}/**/{DRAFTS}", f"{WORK}/*.ticket"):
                for path in folder.glob(pattern):
                    path.unlink()
        stale = {rule for (rule, _), is_stale in plan.scheduled.items() if is_stale}
        if plan.cores > 1 and "figure" in stale:
            plan.pool.warm(*["computing"] * ("table" in stale), "drawing", pictures=True)

    def finish(self) -> None:
        for job in () if self.started else self.plan.scheduled:
            self.plan.jobs[job].record_if_touched()
        # These rules only name files, so a run of nothing else means that one of them was forced.
        if (rules := self.console.planned.keys()) and rules <= {*self.plan.target_names, *GROUPS}:
            self.console.say(f"Nothing was computed. To compute again: snakemake {' '.join(rules)} -R table")
        self._summarise()

    def fail(self) -> None:
        """Snakemake restores a failed job's old outputs, which would mislead. A committed image stays."""
        for job in self.started:
            if job.rule in ("table", "figure", "frames", "animation") and not job.is_current():
                ours = ownership.written(job.outputs[0].parent, self.plan.result_of(job.name))
                for path in self.plan.visible_outputs([job]).keys() & ours:
                    if path.suffix != ".png" and not is_committed_gif(path, self.plan.root):
                        ownership.remove(path)
        self._summarise()

    def _claims(self) -> list[Checked]:
        """Of all the target's results, since one that was not checked again may have a failed claim too."""
        jobs = (self.plan.jobs[rule, name] for rule, name in self.plan.scheduled if rule == "claims")
        return [
            claim for job in jobs if job.is_current() for claim in read_claims(job.outputs[0].read_bytes())
        ]

    def _summarise(self) -> None:
        claims = self._claims() if any(job.rule == "claims" for job in self.finished) else []
        failed = [claim for claim in claims if claim.passed is False]
        lines = [f"Claim failed: {claim}" for claim in failed[:MOST_FAILED_CLAIMS]]
        if claims:
            held, untested = ([claim.passed for claim in claims].count(verdict) for verdict in (True, None))
            lines.append(f"Claims: {held} hold, {len(failed)} failed, {untested} not tested.")
        folders, rules = self.plan.located, {job.rule for job in self.finished}
        if rules & {"table", "figure"}:
            figures = f", and figures in {folders.figures}/" * ("figure" in rules)
            lines.append(f"Tables are in {folders.results}/{figures}.")
        if rules & {"gallery", "other_gallery"}:
            lines.append(f"The gallery is {folders.gallery}.")
        if "animation" in rules:
            lines.append(f"Animations are in {folders.figures}/.")
        if "deck" in rules:
            lines.append(f"The decks are in {folders.slides}/.")
        if "website" in rules:
            lines.append(f"The site is {folders.site / 'index.html'}.")
        for line in (*lines, *self._outdated.values()):
            self.console.say(line)

    # What the rules run.

    @staticmethod
    def correct_future_dates(inputs: Iterable[str]) -> None:
        """As after unzipping in another time zone. Snakemake would delete the outputs for being older."""
        for path in map(Path, inputs):
            if path.stat().st_mtime > time.time():
                os.utime(path)

    def __call__(
        self,
        job: Job,
        function: str,
        inputs: Iterable[str],
        log: Sequence[str],
        threads: int = 1,
        **arguments: Any,
    ) -> None:
        """Calls "module.function" of this package, and then records the outputs' checksums."""
        module, name = function.split(".")
        with _reporting(f"{job.rule} {job.name}".strip()):
            self.started.append(job)
            self.correct_future_dates(inputs)
            if job.rule in STAGES[1:]:
                self._restate(self.plan.result_of(job.name))
            if module == "summaries":  # they only join text, and need no worker's libraries
                getattr(summaries, name)(**arguments)
            else:
                progress = partial(Progress(job.name, 1, self.console.say).update, 0)
                replacing = summaries.replacing_tables(self.plan.root, self.plan.located.results, job.name)
                few = job.rule == "figure" and 0 < self.console.planned.get("figure", 0) <= FEW_FIGURES
                with replacing if job.rule == "table" else self._drawing if few else nullcontext():
                    self.plan.pool.call(function, arguments, str(log[0]), progress, threads)
            job.record()
            if job.rule == "table":
                self._remove_outdated_animation(job.name)
            if job.rule in ("claims", "figure"):
                self._refresh_summaries(self.plan.result_of(job.name))
        self._note_finished(job)

    def table(self, name: str, inputs: Any, log: Sequence[str], threads: int, **arguments: Any) -> None:
        arguments |= {"shards": inputs.shards, "measured": self.plan.located.measured(name)}
        self(self.plan.table(name), "computing.table", inputs, log, threads, **arguments)

    def publish(self, job: Job, function: str, inputs: Any, log: Sequence[str], **arguments: Any) -> None:
        """A job that may succeed with warnings, which it writes to the file `warnings`."""
        self(job, function, inputs, log, **arguments)
        self.console.relay(arguments["warnings"])

    def provenance(self, name: str, inputs: Iterable[str]) -> None:
        with _reporting(f"provenance {name}"):
            self.started.append(job := self.plan.provenance(name))
            self.correct_future_dates(inputs)
            self._restate(name)
        self._note_finished(job)

    def _restate(self, name: str) -> None:
        with self._restating:  # so that no job draws an animation that another is about to remove
            if not self.plan.provenance(name).is_current():
                restate(self.plan, name)
                self._remove_outdated_animation(name)

    def _remove_outdated_animation(self, name: str) -> None:
        for note in remove_outdated(self.plan.root, self.plan.located.results, name):
            if ("animation", name) not in self.plan.scheduled:
                self._outdated.setdefault(name, note)

    def _refresh_summaries(self, name: str) -> None:
        """A result that is built alone must leave no old number in the files that gather all claims."""
        plan, folders = self.plan, self.plan.located

        def claims() -> bytes:
            return path.read_bytes() if (path := plan.current_claims(name)) else b""

        table = table_path(folders.results, "claims", "deep" * plan.is_deep(name))
        summaries.refresh_claims_table(table, name, claims)
        summaries.refresh_macros(folders.figures / "claims.tex", name, claims)

    def shard(self, wildcards: Any, log: Sequence[str], threads: int, **arguments: Any) -> None:
        name, number, count = wildcards.name, int(wildcards.number), int(wildcards.shards)
        with self._lock:
            if name not in self._progress:
                missing = sum(not (self.plan.root / path).exists() for path in self.plan.shards(name))
                self._progress[name] = Progress(name, max(missing, 1), self.console.say)
        progress = partial(self._progress[name].update, number)
        with _reporting(f"shard {number} of {name}"):
            arguments |= {"number": number, "count": count, "measured": self.plan.located.measured(name)}
            self.plan.pool.call("computing.shard", arguments, str(log[0]), progress, threads)
        progress(1)

    def command(self, function: str, log: Sequence[str], deep: bool) -> None:
        """`verify` or `accept`, for the neural agents' results or for the others."""
        plan, names = self.plan, self.plan.names(deep)
        arguments = {
            "names": names,
            "others": [name for name in plan.experiments if name not in names],
            "deep": deep,
            "root": plan.root,
            "folders": vars(plan.folders),
            "appearance": plan.appearance,
        }
        with _reporting(function.partition(".")[2]):
            report = plan.pool.call(function, arguments, str(log[0]))
        print(report, file=sys.stderr)  # Snakemake silences its logger in a job that has its own process

    def _note_finished(self, job: Job) -> None:
        """A result is announced after its last stale job; if it was forced, after all of that kind."""
        with self._lock:
            self.finished.append(job)
            if job.rule not in STAGES:
                return
            name = self.plan.result_of(job.name)
            if name not in self._waiting:
                kinds = STAGES if job.rule == "table" else STAGES[1:]
                own = {
                    one: stale
                    for one, stale in self.plan.scheduled.items()
                    if one[0] in kinds and self.plan.result_of(one[1]) == name
                }
                was_stale = own[job.rule, job.name]
                self._waiting[name] = {
                    one
                    for one in own
                    if job.rule == "table" or (own[one] if was_stale else one[0] == job.rule)
                }
            share = self.console.share_done(Counter(one.rule for one in self.finished))
            if self.console.brief and (share == 1 or self._waiting[name] == {(job.rule, job.name)}):
                self.console.say(name if share is None else f"[{int(100 * share):3}%] {name}")
            self._waiting[name].discard((job.rule, job.name))

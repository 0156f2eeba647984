"""What the site's rules ask: which results it shows, their files, and the jobs' keys. Nothing here writes."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rlcore.errors import InputError
from rlcore.pipeline.animation_plan import AnimationPlan
from rlcore.pipeline.config import Config, read_config
from rlcore.pipeline.failures import exit_on_bad_input
from rlcore.pipeline.plan import Plan
from rlcore.pipeline.staleness import Job
from rlcore.publish.site.documents import Project, method_anchors, projects, public_modules
from rlcore.publish.site.published import Published
from rlcore.results.files import RECORD, WORK
from rlcore.results.ownership import stored_files
from rlcore.sources.digests import PACKAGE, code_digest, digest, file_digest
from rlcore.sources.versions import versions

MODULES = ("sphinx", "myst_parser", "furo", "ziamath")
LIBRARIES = ("sphinx", "myst-parser", "furo", "ziamath", "latex2mathml", "docutils", "pygments", "pillow")
HOME = "index.html"


def _digests(paths: Iterable[Path]) -> list[str]:
    return [f"{path.name} {file_digest(path)}" for path in paths if path.is_file()]


@dataclass
class SiteJob(Job):
    """Its one output is the list of the site's files, which are known only once it has run."""

    published: Published

    def is_current(self) -> bool:
        return super().is_current() and self.published.is_intact()


class SitePlan:
    def __init__(self, plan: Plan, animations: AnimationPlan) -> None:
        self.plan, self.animations = plan, animations
        self.work = plan.folders.figures / WORK / "site"

    @cached_property
    def published(self) -> Published:
        return Published(self.plan.located.site, self.plan.root / self.work / "published.json")

    @cached_property
    def _projects(self) -> list[Project]:
        return projects(self.plan.experiments)

    @cached_property
    def _code_key(self) -> str:
        if not all(map(find_spec, MODULES)):
            raise InputError(
                f"The site needs Sphinx and its extensions. Run: pip install av {' '.join(MODULES)}"
            )
        assets = (
            path
            for folder in ("static", "templates")
            for path in (PACKAGE / "publish/site" / folder).iterdir()
        )
        code = code_digest(["rlcore.pipeline.site_jobs"])
        return digest(code, repr(versions(LIBRARIES)), *_digests(sorted(assets)))

    # A result's part of the site

    @cached_property
    def _sources(self) -> dict[str, Path | None]:
        """The results that are shown. A neural one that is not up to date here has its accepted metadata."""
        plan = self.plan
        sources: dict[str, Path | None] = dict.fromkeys(plan.names())
        sources |= {path.stem: path for path in plan.deep_metadata()}
        for name in filter(plan.is_deep, plan.experiments):
            if plan.located.computed(name).is_file() and all(map(Job.is_current, plan.result_jobs([name]))):
                sources[name] = None
        return sources

    def _animation(self, name: str) -> list[Job]:
        return [self.animations.animation(name)] if name in self.animations.names else []

    def _command(self, target: str) -> str:
        """With each setting that is not the default, or not that of config/config.yaml."""
        config, usual = self.plan.config, (Config(), read_config({}, "")[0])
        changed = {
            key: f"[{','.join(value)}]" if isinstance(value, list | tuple) else value
            for key, value in config
            if key != "shards" and any(value != getattr(other, key) for other in usual)
        }
        words = ["./run"] * (len(self._projects) == 1) + ["snakemake", target, "--cores", "all"]
        return shlex.join([*words, *["--config"] * bool(changed), *(f"{k}={v}" for k, v in changed.items())])

    def arguments(self, name: str) -> dict[str, Any]:
        """Of `site_jobs.result`."""
        plan, folders = self.plan, self.plan.located
        # A result that has a rule's name is no target.
        target = name if name in plan.target_names else f"{plan.folders.figures / name}.{plan.formats[0]}"
        common = {
            "experiment": {key: plan.experiment(name)[key] for key in ("path", "preset", "seed")},
            "commands": [self._command(target), self._command(f"{plan.folders.figures / name}.mp4")],
            "appearance": plan.appearance,
            "animation": self.animations.metadata(name) if name in self.animations.names else None,
        }
        if accepted := self._sources[name]:
            images = [path for path in [folders.figures / f"{name}.png"] if path.is_file()]
            return common | {
                "tables": plan.root / RECORD,
                "images": images,
                "metadata": [accepted],
                "claims": None,
            }
        figures = plan.figures([name])
        outputs = [
            path for job in (*map(plan.figure, figures), *self._animation(name)) for path in job.outputs
        ]
        return common | {
            "tables": folders.results,
            "images": [path for path in outputs if path.suffix != ".json"],
            "metadata": [folders.metadata(figure) for figure in figures],
            "claims": folders.claims(name),
        }

    @exit_on_bad_input()
    def result(self, name: str) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            plan, arguments = self.plan, self.arguments(name)
            read = [plan.experiments[name]]
            if plan.is_deep(name):  # its files are no inputs of the rule
                read += [
                    *stored_files(arguments["tables"], name),
                    *arguments["images"],
                    *arguments["metadata"],
                ]
            keys = [job.key for job in (*plan.result_jobs([name]), *self._animation(name))]
            parts = [self._code_key, repr([arguments, method_anchors()]), *keys, *_digests(read)]
            return parts, [plan.root / self.work / f"{name}.zip"]

        return self.plan.job("site_figure", name, self.plan.located.figures, make)

    @exit_on_bad_input()
    def result_inputs(self, name: str) -> list[Path]:
        """None of a neural result's, so that nothing can make the site train one."""
        if self.plan.is_deep(name):
            return []
        return self.plan.files([name]) + self.animations.files(
            [name] if name in self.animations.names else []
        )

    # The whole

    @cached_property
    def reference_key(self) -> str:
        """A digest of the site's code, and of the code that the API reference describes."""
        stubs = sorted(PACKAGE.glob("**/*.pyi"))
        return digest(self._code_key, code_digest(public_modules()), *_digests(stubs))

    def _documents(self) -> Iterator[str]:
        for project in self._projects:
            paths = [*project.pages, *project.linked]
            yield from (project.title, *paths, *_digests(project.root / path for path in paths))

    @exit_on_bad_input()
    def website(self) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            keys = [
                self.reference_key,
                *self._documents(),
                *(self.result(name).key for name in self._sources),
            ]
            return keys, [self.published.listing]

        plan = self.plan
        if ("website", "") not in plan.jobs:
            job = plan.job("website", "", plan.located.figures, make)
            job = plan.jobs["website", ""] = SiteJob(**vars(job), published=self.published)
            if not job.was_current:
                pages = (f"gallery/{name}.html" for name in self._sources)
                self.published.check([HOME, "gallery.html", "search.html", *pages])
        return plan.jobs["website", ""]

    @exit_on_bad_input()
    def archives(self, wildcards: object) -> list[Path]:
        self.website()
        return [self.work / f"{name}.zip" for name in self._sources]

    def website_arguments(self) -> dict[str, Any]:
        """Of `site_jobs.website`."""
        return {
            "names": list(self.plan.experiments),
            "key": self.reference_key,
            "folder": self.published.folder,
            "listing": self.published.listing,
            "warnings": self.plan.root / self.work / "warnings.txt",
        }

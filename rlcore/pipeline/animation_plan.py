"""What the rules ask about animations: which results have one, and their jobs. Nothing here writes."""

import json
from functools import cached_property
from pathlib import Path

from snakemake.logging import logger

from rlcore.errors import InputError
from rlcore.pipeline.animation_files import FORMATS, animated_settings, committed
from rlcore.pipeline.descriptions import Description
from rlcore.pipeline.failures import exit_on_bad_input
from rlcore.pipeline.keys import Role
from rlcore.pipeline.plan import Plan, missing
from rlcore.pipeline.staleness import Job
from rlcore.results.files import FRAMES, WORK, provenance_path, table_path
from rlcore.runner.video_library import require_pyav
from rlcore.sources.bundled_files import EXPERIMENTS
from rlcore.sources.versions import DRAWING, versions


class AnimationPlan:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        plan.if_built.append(self._built)

    def _is_wanted(self, name: str) -> bool:
        """An animation that the file does not ask for never stands in the way of a changed setting."""
        if (asked := self.plan.described(name)["settings"].get("animation")) is not None:
            return asked is not False
        if not self.plan.code(name).declares_animation:
            return False
        if obstacle := self._described(name)["obstacle"]:
            logger.warning(f"The animation of {name} is left out. {obstacle}")
        return not obstacle

    @cached_property
    @exit_on_bad_input()
    def names(self) -> list[str]:
        """The results that declare an animation, or whose file asks for one."""
        return list(filter(self._is_wanted, self.plan.names()))

    @exit_on_bad_input()
    def described(self, name: str) -> Description:
        """Of its frames. Exits with the reason if the result can have no animation."""
        if obstacle := (described := self._described(name))["obstacle"]:
            raise InputError(obstacle)
        return described

    def _described(self, name: str) -> Description:
        code, experiment = self.plan.code(name), self.plan.experiment(name)
        others = [str(code.own_file("frames")), code.declares_animation, self._settings(name, "frames")]
        return self.plan.descriptions.get(
            "framing", name, {"experiment": experiment, "also_depends_on": others}
        )

    def code_key(self, name: str) -> str:
        return self.plan.code_key(name, "animation")

    def _settings(self, name: str, role: Role) -> str:
        """A user's code may read any."""
        settings = self.plan.described(name)["settings"]
        return json.dumps(settings if self.plan.code(name).own_file(role) else animated_settings(settings))

    def metadata(self, name: str) -> Path:
        return self.plan.located.figures / WORK / "animations" / f"{name}.json"

    @exit_on_bad_input()
    def frames(self, name: str) -> Job:
        def make() -> tuple[list[str], list[Path]]:
            described, folder = self.described(name), self.plan.located.results / FRAMES
            tables = [table_path(folder, name, part) for part in ("", *described["parts"])]
            key = [self.plan.table(name).key, described["key"], self._settings(name, "frames")]
            return key, [*tables, provenance_path(folder, name)]

        return self.plan.job("frames", name, self.plan.located.results, make)

    @exit_on_bad_input()
    def animation(self, name: str) -> Job:
        plan = self.plan

        def make() -> tuple[list[str], list[Path]]:
            key = [self.frames(name).key, self.code_key(name), self._settings(name, "animation")]
            if not plan.deleting:
                require_pyav()
            style = repr((plan.appearance, plan.font_key, versions((*DRAWING, "av"))))
            files = [plan.located.figures / f"{name}.{suffix}" for suffix in FORMATS]
            return [*key, style], [*files, self.metadata(name)]

        return plan.job("animation", name, plan.located.figures, make)

    def require_part(self, name: str, part: str) -> list[str]:
        parts = self.described(name)["parts"]
        return [] if part in parts else missing("table of frames", part, name, parts)

    def _jobs(self, names: list[str]) -> list[Job]:
        return [job(name) for name in names for job in (self.plan.provenance, self.frames, self.animation)]

    @exit_on_bad_input()
    def files(self, names: list[str]) -> list[Path]:
        return self.plan.files_of(self._jobs(names))

    @exit_on_bad_input()
    def everything(self, wildcards: object) -> list[Path]:
        if not self.names:
            raise InputError(
                f"{EXPERIMENTS}: no experiment has an animation. Add animation: true to one on a map."
            )
        return self.files(self.names)

    def committed(self, wildcards: object) -> list[Path]:
        """The files of the animations whose GIF `accept` records."""
        return self.files(committed(self.plan.root, self.plan.names()))

    def _built(self) -> list[Job]:
        stored = provenance_path(self.plan.located.results / FRAMES, "*")
        found = {path.name.partition(".")[0] for path in stored.parent.glob(stored.name)}
        return self._jobs([name for name in self.plan.names() if name in found])

"""From a result to the tables behind its animation."""

from dataclasses import replace
from typing import Any

from rlcore.errors import InputError
from rlcore.experiment.frames import Frames
from rlcore.learners.registry import method_module
from rlcore.results.result import MAIN, Result
from rlcore.runner.experiments import ValidatedExperiment, naming
from rlcore.sources.dependencies import recording
from rlcore.sources.digests import closure
from rlcore.tasks.registration import own_environments

MAIN_TABLE: Frames[Any] = Frames(lambda settings, result: {MAIN: result.table})


def declared_frames(validated: ValidatedExperiment) -> Frames[Any]:
    code = validated.code
    with naming(validated.source), own_environments(validated.given, validated.folder):
        if code.own_file("frames") and not code.declares_animation:
            raise InputError(
                f"{code.own_file('frames')} has nothing to draw it. Add an animation.py beside it."
            )
        module = code.load("frames")
        if not isinstance(frames := getattr(module, "FRAMES", None) if module else MAIN_TABLE, Frames):
            raise InputError(f"{code.own_file('frames')}: write FRAMES = Frames(compute).")
    return frames


def frames_of(validated: ValidatedExperiment) -> Frames[Any]:
    """Raises InputError, with the reason, for a result that can have no animation."""
    frames = declared_frames(validated)
    with (
        naming(validated.source),
        own_environments(validated.given, validated.folder),
        naming("animation"),
        validated.code.reporting_mistakes(),
    ):
        frames.check(validated.settings)
    return frames


def compute_frames(frames: Frames[Any], validated: ValidatedExperiment, result: Result) -> Result:
    """The frames have the result's name and settings, and tables of their own."""
    with naming(validated.source), validated.code.reporting_mistakes():
        with own_environments(validated.given, validated.folder), recording(alone=True) as used:
            tables = frames.compute(validated.settings, result)
        if not isinstance(tables, dict) or tables.keys() != {MAIN, *frames.parts}:
            raise InputError(
                f"frames.py: compute must return a dict of tables under the keys {[MAIN, *frames.parts]}: "
                "MAIN, and the parts that its Frames declares."
            )
        watched = closure([*validated.modules, *map(method_module, frames.methods)])
        if unwatched := sorted(used.modules - watched):
            raise InputError(
                f"frames.py: compute runs a method of {unwatched[0]}. Name it in Frames(..., methods=[...])."
            )
    return replace(result, tables=tables)

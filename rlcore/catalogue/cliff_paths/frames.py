"""The values and greedy actions of the figure's learners, as the episodes go by."""

from rlcore.experiment import MAP_PARTS, Experiment, Frames, given, map_frames
from rlcore.results import Result, Tables

from .analysis import Settings

COMPARED = ["sarsa", "q_learning"]


def compute(settings: Settings, result: Result) -> Tables:
    methods = COMPARED if set(COMPARED) <= set(settings.methods) else settings.methods
    learners = [{"method": name} | given(settings, "alpha", "epsilon") for name in methods]
    spec = given(settings, "gamma", "episodes", "runs", "max_steps")
    return map_frames(
        Experiment.model_validate(spec | {"environment": "cliff", "learners": learners}), settings
    )


FRAMES = Frames(compute, parts=MAP_PARTS)

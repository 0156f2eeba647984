"""The last episodes of the first run, a step at a time, for TD(0) and for Monte Carlo."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from rlcore import InputError
from rlcore.experiment import ByHand, Frames, LearnedStep, first_run
from rlcore.results import MAIN, Result, Tables
from rlcore.returns import td_target

from .analysis import Settings

SHOWN, LATEST = 3, 100  # episodes. In the first few, equal values leave TD little to learn from
MOST_STATES = 9  # the picture of a longer walk leaves some out


def check(settings: Settings) -> None:
    if not 2 <= settings.states <= MOST_STATES:
        raise InputError(f"it shows the episodes of a walk of 2 to {MOST_STATES} states. Change states.")


def _rows(method: str, steps: list[LearnedStep]) -> list[dict[str, Any]]:
    """`update_time` is the step at which the learner next changes this state's value."""
    returns = np.cumsum([step.reward for step in steps][::-1])[::-1]
    return [
        {key: getattr(step, key) for key in ("episode", "time", "state", "reward", "next_state")}
        | {
            "estimate": step.before[step.state],
            "target": td_target(step.reward, 1, step.before[step.next_state]) if method == "td" else rest,
            "update_time": next(
                (one.time for one in steps[step.time :] if one.after[step.state] != one.before[step.state]),
                None,
            ),
            "estimate_after": step.after[step.state],
        }
        for step, rest in zip(steps, returns, strict=True)
    ]


def compute(settings: Settings, result: Result) -> Tables:
    walk = {"name": "random_walk", "states": settings.states, "left_reward": 0}
    learners: dict[str, dict[str, Any]] = {
        "td": {"alpha": max(settings.td_alpha)},
        "mc": {"alpha": max(settings.mc_alpha), "visits": "every"},
    }
    last, rows = min(settings.episodes, LATEST), []
    for method, own in learners.items():
        learner = ByHand(walk, own | {"method": method, "initial": settings.initial})
        ample = 3 * (last + 10) * (settings.states + 1) ** 2  # twelve times the expected steps
        for episode, steps in groupby(first_run(learner, settings.seed, ample), lambda step: step.episode):
            if episode > last:
                break
            if episode > last - SHOWN:
                rows += [
                    {"method": method, "alpha": own["alpha"]} | row for row in _rows(method, list(steps))
                ]
    return {MAIN: pd.DataFrame(rows).astype({"update_time": "Int64"})}


FRAMES = Frames(compute, check=check)

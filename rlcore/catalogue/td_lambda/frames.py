"""The traces, TD errors and values of the first run's first episodes, at the best λ above 0."""

from itertools import takewhile

import numpy as np
import pandas as pd

from rlcore import InputError
from rlcore.catalogue.shared.trace_variants import LEARNERS
from rlcore.exact import evaluate
from rlcore.experiment import ByHand, Frames, first_run
from rlcore.results import MAIN, Result, Tables
from rlcore.returns import td_target

from .analysis import Settings

EPISODES = 2
MOST_STATES = 41
KINDS = ("accumulating", "replacing")


def check(settings: Settings) -> None:
    task = settings.environment.task()
    if task.name != "random_walk" or task.live.sum() > MOST_STATES:
        raise InputError(
            f"it shows a random walk of up to {MOST_STATES} states. Choose one as the environment."
        )
    if not (set(KINDS) & set(settings.variants) and max(settings.lam) * settings.gamma > 0):
        raise InputError(
            "it needs a trace that lasts: the variant accumulating or replacing, with lam and gamma above 0."
        )


def compute(settings: Settings, result: Result) -> Tables:
    """A row for each step and state. `trace` is the one that this step's TD error meets."""
    best = result["best"]
    best = best[
        (best["variant"] == next(one for one in KINDS if one in settings.variants)) & (best["lam"] > 0)
    ]
    variant, lam, alpha = best.sort_values("mean").iloc[0][["variant", "lam", "alpha"]]
    learner, one_step = (
        ByHand(
            settings.environment, LEARNERS[variant] | {"lam": decay, "alpha": alpha, "gamma": settings.gamma}
        )
        for decay in (lam, 0)
    )
    task, episodes = learner.task, min(EPISODES, settings.episodes)
    states, tables = np.flatnonzero(task.live), []
    # A run is not followed past the step limit, where the driver would truncate an episode.
    runs = zip(
        *(first_run(one, settings.seed, settings.max_steps) for one in (learner, one_step)), strict=True
    )
    for step, plain in takewhile(lambda pair: pair[0].episode <= episodes, runs):
        target = td_target(step.reward, settings.gamma * (not step.terminated), step.before[step.next_state])
        head = {key: getattr(step, key) for key in ("episode", "time", "reward", "terminated")}
        head |= {
            "visited": step.state,
            "next_state": step.next_state,
            "td_error": target - step.before[step.state],
        }
        by_state = {
            "trace": learner.memory.traces.z
            / (settings.gamma * lam),  # the rule has faded it for the next step
            "value_before": step.before,
            "value": step.after,
            "one_step_value": plain.after,
        }
        tables.append(
            pd.DataFrame(head | {"state": states} | {k: v[states].round(12) for k, v in by_state.items()})
        )
    exact = evaluate(task, learner.behaviour.policy, settings.gamma).v[states]
    return {
        MAIN: pd.concat(tables, ignore_index=True),
        "exact": pd.DataFrame(
            {"variant": variant, "lam": lam, "alpha": alpha, "state": states, "value": exact}
        ),
    }


FRAMES = Frames(compute, parts=("exact",), check=check)

"""The first run's first episode: each action's importance-sampling ratio, and each window's."""

from itertools import takewhile

import numpy as np
import pandas as pd

from rlcore.exact import policy_table
from rlcore.experiment import ByHand, Frames, first_run, given
from rlcore.results import MAIN, Result, Tables

from .analysis import VARIANTS, Settings

MOST_STEPS = 2000


def compute(settings: Settings, result: Result) -> Tables:
    """A row for each time τ. `change` is what n-step Sarsa makes of Q(S_τ, A_τ), n − 1 steps later.

    Both it and `window_ratio` are empty where the window passes the last step that was taken. If that ends
    the episode, the window is shorter and has a ratio, but shares its update with the other last ones.
    """
    n, numbers = settings.timeline_n, given(settings, "policy", "behaviour", "alpha", "gamma")
    learner = ByHand(settings.environment, VARIANTS["all_ratios"] | numbers | {"n": n})
    run = first_run(learner, settings.seed, min(settings.max_steps, MOST_STEPS))
    task, steps = learner.task, list(takewhile(lambda step: step.episode == 1, run))
    pairs = tuple(np.transpose([(step.state, step.action) for step in steps]))
    target, behaviour = (
        policy_table(settings.policy, task, settings.gamma)[pairs],
        learner.behaviour.policy[pairs],
    )
    ratios, whole = target / behaviour, len(steps) - n
    windows = [
        ratios[time + 1 : time + n + 1].prod()
        for time in range(len(steps) if steps[-1].terminated else whole)
    ]
    changes = [
        later.after[step.state, step.action] - later.before[step.state, step.action]
        for step, later in zip(steps[: max(whole, 0)], steps[n - 1 :], strict=False)
    ]
    table = {
        "time": range(len(steps)),
        "state": [task.states[step.state] for step in steps],
        "action": [task.actions[action] for action in task.slots[pairs]],
        "reward": [step.reward for step in steps],
        "target": target,
        "behaviour": behaviour,
        "ratio": ratios,
    }
    return {
        MAIN: pd.DataFrame(table).assign(
            window_ratio=pd.Series(windows, dtype=float), change=pd.Series(changes, dtype=float)
        )
    }


FRAMES = Frames(compute)

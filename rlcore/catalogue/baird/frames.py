"""One sampled run of off-policy semi-gradient TD: its weights and values, step by step."""

import numpy as np
import pandas as pd

from rlcore.catalogue.shared.baird import TASK, WEIGHTS, policies
from rlcore.experiment import ByHand, Frames, evenly_spaced, first_run
from rlcore.results import MAIN, Result, Tables

from .analysis import Settings

VALUES = [f"v{state}" for state in TASK.states]
SINGLE_STEPS = 12  # all are kept; of the later ones, an even selection
MOST_ROWS = 1000


def compute(settings: Settings, result: Result) -> Tables:
    """A row has the weights after a step. That of step 0 has the first ones."""
    learner = ByHand("baird", {"method": "semi_gradient_td"} | settings.learner())
    kept, ratios = (
        {*range(SINGLE_STEPS + 1), *evenly_spaced(settings.sweeps, MOST_ROWS)},
        np.divide(*policies("off_policy")),
    )
    rows = [(0, None, None, None, *learner.weights, *learner.table)]
    with np.errstate(over="ignore", invalid="ignore"):
        for number, step in enumerate(first_run(learner, settings.seed, settings.sweeps), 1):
            if number in kept:
                move = step.state + 1, TASK.actions[step.action], ratios[step.state, step.action]
                rows.append((number, *move, *learner.weights, *step.after))
    table = pd.DataFrame(rows, columns=["step", "state", "action", "ratio", *WEIGHTS, *VALUES])
    return {MAIN: table.astype({"state": "Int64"})}


FRAMES = Frames(compute)

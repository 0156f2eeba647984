"""The frames of learning on a map: values and greedy actions as the episodes go by."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from rlcore.errors import InputError
from rlcore.exact.chains import reachable
from rlcore.experiment.conditions import Condition, conditions_of
from rlcore.experiment.frames import Frames
from rlcore.experiment.learned import map_table, observe_learned
from rlcore.experiment.measurements import repeated, simulate
from rlcore.experiment.settings import Experiment, MeasuredEpisodes
from rlcore.experiment.simulation import Simulation
from rlcore.experiment.snapshots import mean_snapshots
from rlcore.results.result import MAIN, Result, Tables
from rlcore.results.settings import ResultSettings
from rlcore.tasks.mdp import Floats, Task

MAP_PARTS = ("cells", "paths", "grid", "selection")
MOST_CELLS, LONGEST_SIDE = 2500, 100
MOST_SETTINGS = 6
MOST_RUNS = 1000  # more would not change a pixel
MOST_FRAMES = 80
MOST_SCORES = 500  # of a learning curve


def check(settings: ResultSettings) -> None:
    if not isinstance(settings, Experiment):
        raise InputError(
            "only a single experiment on a map has an animation without code. For another result, write an "
            "animation.py in its folder."
        )
    conditions = conditions_of(settings)
    if not (grid := conditions[0].task.grid):
        raise InputError(
            f"only a map has an animation without code, and {conditions[0].task.name} is not one. Use a map, "
            "or write an animation.py in the result's folder."
        )
    if any(condition.task.grid != grid for condition in conditions):
        raise InputError("an animation shows one map, and environment sweeps several. Choose one.")
    if (rows := len(grid)) * (columns := len(grid[0])) > MOST_CELLS or max(rows, columns) > LONGEST_SIDE:
        raise InputError(
            f"the map has {rows} × {columns} cells, and an animation's limit is {MOST_CELLS:,}, with "
            f"{LONGEST_SIDE} a side. Use a smaller map, or draw its final values with figure: policy."
        )
    if settings.budget < 2:
        raise InputError(f"one {settings.axis} makes only one frame. Raise {settings.axis}s.")
    for condition in conditions:
        if condition.method.estimates == "action preferences":
            raise InputError(
                f"{condition.columns['method']} learns action preferences, and no values to animate. "
                "Move it to an experiment of its own."
            )


def _greedy_path(task: Task, shares: Floats) -> list[int]:
    """The states along each one's most common greedy action and its likeliest outcome. Empty for a loop."""
    path = [int(task.start.argmax())]
    while True:
        state = path[-1]
        row = shares[state, : task.action_counts[state]].round(9)
        if not row.max() > row.min():  # nothing has been learned here
            return []
        pair = state * task.shape[1] + row.argmax()
        outcomes = slice(task.first[pair], task.first[pair + 1])
        arrivals = np.bincount(task.next_state[outcomes], task.probability[outcomes])
        path.append(int(arrivals.round(9).argmax()))
        if task.terminated[outcomes][task.next_state[outcomes] == path[-1]].all():
            return path
        if path[-1] in path[:-1]:
            return []


def _cells(condition: Condition, learned: dict[str, Floats]) -> dict[str, Any]:
    """Columns with a row for each frame and reachable state. An action's is the share of runs."""
    task, states = condition.task, np.flatnonzero(reachable(condition.task))
    columns = {"value": learned["values"][:, states]}
    for action in task.actions if "greedy" in learned else ():
        columns[f"greedy_{action}"] = (learned["greedy"] * task.action_mask(action)).sum(axis=2)[:, states]
    return {"state": np.tile(states, len(learned["values"]))} | {k: v.ravel() for k, v in columns.items()}


def _shortened(experiment: Experiment, runs: int) -> Experiment:
    """Its first runs, and the learning curve of its first measure."""
    every = MeasuredEpisodes(every=-(-experiment.budget // MOST_SCORES))
    changes = {"runs": runs, "measure": experiment.measures[:1], "x": experiment.axis}
    unwanted = dict.fromkeys(("quantiles", "per_run", "compare"), False)
    return experiment.model_copy(update=changes | unwanted | {"record": experiment.record or every})


def map_frames(experiment: Experiment, settings: ResultSettings) -> Tables:
    """The tables that `map_scene` draws, from the experiment's first runs. `settings` are the result's.

    MAIN has the learning curves, `cells` each frame's mean values and shares of greedy actions, and `paths`
    the greedy paths that end an episode.
    """
    conditions = conditions_of(experiment)
    chosen = np.unique(np.linspace(0, len(conditions) - 1, MOST_SETTINGS).round().astype(int))
    runs = min(experiment.runs, getattr(settings.animation, "runs", None) or MOST_RUNS)
    simulation = Simulation(
        _shortened(experiment, runs), seed=settings.seed, conditions=[conditions[place] for place in chosen]
    )
    measured, axis = simulate(simulation), experiment.axis
    # Values change fastest at first.
    points = np.unique(np.ceil(experiment.budget * (np.arange(1, MOST_FRAMES + 1) / MOST_FRAMES) ** 2.2))
    points = points.astype(int)
    learned = mean_snapshots(
        simulation, points.tolist(), lambda one, tables: observe_learned(one, tables, tables)
    )
    cells, paths = [], []
    for place, (condition, seen) in enumerate(zip(simulation.conditions, learned, strict=True)):
        columns, setting = _cells(condition, seen), measured.settings.iloc[[place]]
        cells.append(repeated(setting, {axis: points.repeat(len(columns["state"]) // len(points))}, columns))
        found = [_greedy_path(condition.task, shares) for shares in seen.get("greedy", ())]
        times = points[: len(found)].repeat(list(map(len, found)))
        paths.append(repeated(setting, {axis: times}, {"state": np.array([*chain(*found)], int)}))
    grid = map_table(simulation)
    return {
        MAIN: measured.table,
        "cells": _located(cells, grid),
        "paths": _located(paths, grid),
        "grid": grid,
        "selection": pd.DataFrame({"settings": [len(conditions)], "runs": [experiment.runs]}),
    }


def _located(tables: list[pd.DataFrame], grid: pd.DataFrame) -> pd.DataFrame:
    """One table, with each state's row and column in its place."""
    table = pd.concat(tables, ignore_index=True)
    place, states = list(table).index("state"), table.pop("state")
    for name in ("column", "row"):
        table.insert(place, name, grid[name].to_numpy()[states])
    return table


def _compute(settings: Experiment, result: Result) -> Tables:
    return map_frames(settings, settings)


FRAMES = Frames(_compute, parts=MAP_PARTS, check=check)

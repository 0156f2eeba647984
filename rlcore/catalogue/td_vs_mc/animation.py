"""Within an episode, TD(0) updates at every step, and Monte Carlo only at the end."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rlcore.catalogue.shared.state_marker import label_places, mark_state
from rlcore.experiment import evenly_spaced
from rlcore.plots import (
    Animation,
    Caption,
    Frame,
    Scene,
    blank_figure,
    captions,
    labels,
    notation,
    number,
    scales,
    styles,
    task_drawing,
    theme,
)
from rlcore.results import Result, rows
from rlcore.tasks import Floats

from .analysis import Settings
from .figure import NAMES

MOST_FRAMES = 40  # of an episode
ROOM = 28  # digits that fit side by side in a panel
AIMS = {"td": "to reward + next estimate", "mc": "to the return"}
ARROWS: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "minlength": 0, "zorder": 2.5}
ARROWS |= {"width": 0.007, "headwidth": 3.6, "headlength": 4, "headaxislength": 3.6}


def _draw_updates(ax: Axes, updated: pd.DataFrame, color: str) -> None:
    time, estimate, target = (updated[name].to_numpy(float) for name in ("time", "estimate", "target"))
    source = updated["update_time"].to_numpy(float) + 1  # the time at which the target is known
    ax.hlines(target, time, source, color=color, linewidth=0.7 * theme().scale, linestyle=styles.SHORT)
    ax.quiver(time, estimate, 0 * time, target - estimate, color=color, **ARROWS)


def _name_states(ax: Axes, visited: pd.DataFrame) -> None:
    t = theme()
    style: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "color": t.muted, "size": t.small}
    ax.text(-0.3, 0.02, "state visited", **style)
    for time, state in zip(visited["time"], visited["state"], strict=True):
        ax.text(time, 0.1, str(state), ha="center", **style)


def _draw_episode(ax: Axes, steps: pd.DataFrame, taken: int, color: str) -> None:
    """After so many steps: the estimates of the states so far, and an arrow for each update."""
    t, ended = theme(), taken == len(steps)
    estimates = [*steps["estimate"], steps["target"].iloc[-1]][: taken + 1]
    ax.plot(estimates, color=t.muted, linewidth=0.7 * t.scale)
    ax.plot(estimates[: len(steps)], "o", color=t.ink, markersize=3.5 * t.scale, zorder=3)
    if ended:
        ax.plot(taken, estimates[-1], zorder=3, **_last_reward())
    updated = steps[steps["update_time"].lt(taken).fillna(False)]
    if len(updated):
        _draw_updates(ax, updated, color)
    words = captions.count(len(updated), "update") if len(updated) or ended or not taken else "waiting"
    bold: dict[str, Any] = {"color": styles.legible(color), "size": t.size, "weight": "bold"}
    ax.text(0.02, 0.99, words, transform=ax.transAxes, va="top", **bold)


def _last_reward() -> dict[str, Any]:
    t = theme()
    return {"marker": "s", "linestyle": "none", "color": t.ink, "mfc": t.faint, "ms": 6 * t.scale}


def draw(result: Result, frames: Result) -> Scene:
    t, settings, table = theme(), Settings.of(result), frames.table
    figure = blank_figure(3.3)
    grid = figure.add_gridspec(2, 1, height_ratios=(0.62, 2.6))
    walk = figure.add_subplot(grid[0])
    task_drawing.draw_task(walk, result["transitions"], key=False)
    panels = dict(
        zip(NAMES, np.ravel(grid[1].subgridspec(1, 2).subplots(sharey=True, squeeze=False)), strict=True)
    )
    shown = table[["estimate", "target"]].to_numpy()
    low, high = shown.min(initial=0), shown.max(initial=1)
    names_fit = table["time"].max() < ROOM
    for method, ax in panels.items():
        alpha = notation.setting("alpha", rows(table, method=method)["alpha"].iloc[0])
        color = styles.legible(styles.method(method).color)
        ax.set_title(f"{NAMES[method]}, {alpha}: {AIMS[method]}", color=color)
        ax.set(xlim=(-0.7, table["time"].max() + 1.7), xlabel="Step of the episode")
        ax.set_ylim(low - (0.32 if names_fit else 0.06) * (high - low), high + 0.17 * (high - low))
        ax.set_yticks([tick for tick in ax.get_yticks() if low <= tick <= high])
        scales.integer_axis(ax)
    panels["td"].set_ylabel("Estimate of the state visited")
    arrow = Line2D([], [], color=t.ink, marker=r"$\uparrow$", linestyle="none", ms=9 * t.scale)
    labels.key(figure, arrow, r"an error; the estimate moves by $\alpha$ times this")
    labels.key(figure, Line2D([], [], **_last_reward()), "the last reward")

    @cache
    def places() -> Floats:
        """Of each state. The terminal ones continue the row."""
        named = label_places(walk, [str(state + 1) for state in range(settings.states)])
        return np.pad(named, ((1, 1), (0, 0)), "reflect", reflect_type="odd")

    def draw_frame(episode: pd.DataFrame, taken: int) -> None:
        steps = rows(episode, method="td")
        for method, ax in panels.items():
            _draw_episode(ax, rows(episode, method=method), taken, styles.method(method).color)
            if names_fit:
                _name_states(ax, steps[: taken + 1])
        visited = [*steps["state"], steps["next_state"].iloc[-1]]
        mark_state(walk, places()[visited[taken]], 22, t.hue("gold"))

    found = []
    for number_of_episode, episode in table.groupby("episode"):
        steps = rows(episode, method="td")
        for taken in evenly_spaced(len(steps), MOST_FRAMES):
            status = f"Episode {number_of_episode} of one run, step {taken}"
            seconds = float(np.clip(6 / len(steps), 0.2, 0.7)) if taken else 0.8
            if taken == len(steps):
                status, seconds = f"{status}: it ends, with a return of {number(steps['reward'].sum())}", 2.5
            found.append(Frame(partial(draw_frame, episode, taken), status, seconds))
    return Scene(figure, found, "TD learns at every step; Monte Carlo must wait for the end of the episode")


def caption(result: Result, frames: Result) -> Caption:
    settings, table = Settings.of(result), frames.table
    last = table.groupby(["method", "episode"])["time"].transform("max")
    early = (table["update_time"] < last).groupby(table["method"]).sum()
    alphas = table.groupby("method")["alpha"].first()
    episodes = table["episode"].unique()
    finding = (
        f"In the {captions.count(len(table) // 2, 'step')} of episode{'s' * (len(episodes) > 1)} "
        f"{captions.listing(episodes)}, TD(0) makes {captions.count(early['td'], 'update')} before an "
        f"episode’s end, and Monte Carlo {number(early['mc'])}"
    )
    return Caption(
        f"{finding}. Dots are the estimated values of the states that an episode visits. An arrow leads to "
        "the update’s target: for TD the reward plus the next state’s estimate, and for Monte Carlo the "
        f"return. Both learn from the first run of seed {settings.seed}, on a random walk of "
        f"{captions.count(settings.states, 'state')} with γ = 1; {captions.setting('alpha', alphas['td'])} "
        f"for TD, and {captions.value(alphas['mc'])} for every-visit Monte Carlo.",
        "A marker moves along a random walk, above two charts of estimates against the step. In TD’s, an "
        f"arrow appears after each step; in Monte Carlo’s, all appear at the end. {finding}.",
    )


ANIMATION = Animation(draw, caption, "TD and Monte Carlo within an episode")

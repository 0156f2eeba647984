"""The window of off-policy n-step Sarsa slides along an episode, with the product of its ratios."""

from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from rlcore.catalogue.shared.off_policy_figures import task_name
from rlcore.catalogue.shared.trajectory import ACTION_OFFSET, draw_trajectory, write
from rlcore.plots import (
    Animation,
    Caption,
    Frame,
    Scene,
    blank_figure,
    captions,
    labels,
    marks,
    notation,
    number,
    styles,
    theme,
)
from rlcore.results import Result

from .analysis import Settings

WINDOWS = 15
SLIDE = (0.75, 0.5, 0.25)  # steps still to go, in the frames between two windows
LONGEST_NAME = 5


def _shortened(name: str, letters: int) -> str:
    return name if len(name) <= letters else f"{name[: letters - 1]}…"


def _ring() -> dict[str, Any]:
    t = theme()
    size = {"ms": 10 * t.scale, "mew": 1.6 * t.scale}
    return {"marker": "o", "linestyle": "none", "color": t.hue("orange"), "mfc": "none", **size}


def _draw_steps(ax: Axes, steps: pd.DataFrame, color: str) -> None:
    t = theme()
    draw_trajectory(ax, 0, len(steps), [color if ratio else t.muted for ratio in steps["ratio"]])
    for time, action, ratio in steps[["time", "action", "ratio"]].to_numpy():
        name = _shortened(action, LONGEST_NAME)
        ink = styles.legible(color) if ratio else t.muted
        write(ax, time + ACTION_OFFSET, 0, notation.escape(name), 9, size=t.small, color=ink)
        write(ax, time + ACTION_OFFSET, 0, number(ratio, 2), -17, color=ink)
    ax.set(ylim=(-1.75, 1.3), xticks=[], yticks=[0.42, -0.48], yticklabels=["Action", r"$\pi\,/\,b$"])
    ax.tick_params(length=0, labelsize=t.size)
    ax.spines[:].set_visible(False)


def _draw_window(ax: Axes, steps: pd.DataFrame, n: int, time: int, behind: float, color: str) -> None:
    """It covers the n actions after the one whose value is updated."""
    t, start, ratios = theme(), time - behind, steps["ratio"][time + 1 : time + n + 1]
    shade = styles.mix(t.background, color, 0.16)
    ax.add_patch(Rectangle((start + 1, -0.85), len(ratios), 1.65, fc=shade, ec=color, zorder=1))
    ax.plot(start + ACTION_OFFSET, 0, **_ring())
    write(ax, start + ACTION_OFFSET, 0.9, "updated", 0, color=t.hue("orange"), size=t.small)
    factors = " × ".join(number(ratio, 2) for ratio in ratios)
    product = f"{factors} = " * (len(ratios) > 1) + number(steps["window_ratio"][time])
    room = 0.13 * len(product) + 0.3  # about half its width, in steps
    middle = min(start + 1 + len(ratios) / 2, WINDOWS + n - room)
    write(ax, middle, -0.85, "" if behind else rf"$\rho$ = {product}", -13, color=styles.legible(color))


def _draw_weights(ax: Axes, windows: pd.DataFrame, color: str) -> None:
    x = windows["time"] + ACTION_OFFSET
    ax.bar(x, windows["window_ratio"], 0.6, color=color, linewidth=0)
    lost = windows["window_ratio"] == 0
    ax.plot(
        x[lost], 0 * x[lost], "X", color=theme().muted, markersize=6 * theme().scale, mew=0, clip_on=False
    )
    for place, ratio in zip(x[~lost], windows["window_ratio"][~lost], strict=True):
        write(ax, place, ratio, number(ratio, 2), 3, color=styles.legible(color))


def _policies(table: pd.DataFrame) -> str:
    """With their probabilities, if there are two actions and those are the same in every state."""
    actions = table[["action", "target", "behaviour"]].drop_duplicates()
    if (
        len(actions) != 2
        or not actions["action"].is_unique
        or actions["action"].str.len().max() > 2 * LONGEST_NAME
    ):
        return r"The behaviour policy $b$ acts, and the target policy $\pi$ is learned"
    action, target, behaviour = actions.sort_values("target").iloc[-1]
    return (
        rf"The target policy $\pi$ takes “{notation.escape(action)}” with probability {number(target, 2)}, "
        f"and the behaviour policy $b$ with {number(behaviour, 2)}"
    )


def _outcome(window: pd.Series, covered: pd.DataFrame) -> str:
    if len(never := covered["action"][covered["ratio"] == 0]):
        action = notation.escape(_shortened(never.iloc[0], 4 * LONGEST_NAME))
        return f"the target policy would not take “{action}”, so the weight is 0"
    change = f", and Q changes by {number(window['change'], 2)}" * pd.notna(window["change"])
    return f"the error has the weight {number(window['window_ratio'])}{change}"


def _ratios(n: int) -> str:
    return f"ratios of the next {n} actions" if n > 1 else "ratio of the next action"


def _summary(table: pd.DataFrame) -> str:
    if (ratios := table["window_ratio"].dropna()).empty:
        return "The episode is truncated before any window is complete"
    return (
        f"Of the whole episode’s {captions.count(len(ratios), 'window')}, "
        f"{captions.percent((ratios == 0).mean(), 2)} have a weight of 0; the largest is "
        f"{number(ratios.max())}, and the mean {number(ratios.mean(), 2)}"
    )


def draw(result: Result, frames: Result) -> Scene:
    settings, color = Settings.of(result), styles.method("sarsa").color
    n, table = settings.timeline_n, frames.table
    steps, windows = table[: WINDOWS + n], table[:WINDOWS].dropna(subset="window_ratio")
    figure = blank_figure(2.9)
    above, below = figure.subplots(2, height_ratios=(1, 1.05))
    _draw_steps(above, steps, color)
    above.set_title(_policies(table))
    marks.exact_level(below, 1)
    write(below, WINDOWS + n, 1, "expected: 1", 3, ha="right", size=theme().small)
    below.set(xlabel="Time of the updated action", ylabel=r"Weight $\rho$")
    state: dict[str, Any] = {"color": theme().ink, "ms": 8 * theme().scale, "mew": 0.7 * theme().scale}
    labels.key(figure, Line2D([], [], **_ring() | state), "a state")
    own = "the updated action: $Q$ takes it as given, so its own ratio does not count"
    labels.key(figure, Line2D([], [], **_ring()), own)
    below.set_ylim(0, 1.22 * max([1, *table["window_ratio"].dropna()[: 10 * WINDOWS]]))
    below.set_xticks(windows["time"] + ACTION_OFFSET, windows["time"])
    below.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    for ax in (above, below):
        ax.set_xlim(-0.3, WINDOWS + n + 0.1)

    def draw_frame(time: int, behind: float = 0) -> None:
        _draw_window(above, steps, n, time, behind, color)
        _draw_weights(below, windows[: time + (not behind)], color)

    found, status = (
        [Frame(lambda: None, r"Each action has an importance-sampling ratio, $\pi\,/\,b$")],
        "",
    )
    for time, window in windows.iterrows():
        found += [Frame(partial(draw_frame, time, behind), status, 0.05) for behind in SLIDE if time]
        status = f"Time {time}: {_outcome(window, table[time + 1 : time + n + 1])}"
        found.append(
            Frame(partial(draw_frame, time), status, 2.2 if window["window_ratio"] or not time else 0.8)
        )
    found.append(found[-1]._replace(status=_summary(table)))
    return Scene(figure, found, f"Off-policy {n}-step Sarsa weights an update by the {_ratios(n)}")


def caption(result: Result, frames: Result) -> Caption:
    settings = Settings.of(result)
    n = settings.timeline_n
    return Caption(
        f"Off-policy {n}-step Sarsa weights the update of an action by the product ρ of the "
        f"importance-sampling {_ratios(n)}. {_summary(frames.table)}. "
        "Circles are states, and dots are actions; the updated action has no ratio in its own window. Bars "
        f"are the first windows’ products. The first run of seed {settings.seed}, on "
        f"{task_name(settings.environment)} with {captions.setting('gamma', settings.gamma)}.",
        "A shaded window slides along a row of states and actions, each with its ratio. Under it, a bar "
        f"shows the product of each window’s ratios. {_summary(frames.table)}.",
    )


ANIMATION = Animation(draw, caption, "An n-step window and its ratio")

"""The weights and values of one sampled run, as they diverge."""

from functools import cache, partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rlcore.catalogue.shared.baird import WEIGHTS
from rlcore.catalogue.shared.baird_figures import rates, show_all, weight_groups
from rlcore.catalogue.shared.state_marker import label_places, mark_state
from rlcore.plots import (
    Animation,
    Caption,
    Frame,
    Scene,
    blank_figure,
    count,
    labels,
    marks,
    number,
    styles,
    task_drawing,
    theme,
)
from rlcore.results import Result
from rlcore.tasks import Floats

from .analysis import Settings
from .figure import expected_path, fate_of, policies_text
from .frames import SINGLE_STEPS, VALUES

LATER_FRAMES = 90


def _draw_weights(ax: Axes, so_far: pd.DataFrame) -> None:
    t, now = theme(), so_far.iloc[-1]
    for _, names, style in weight_groups():
        ax.plot(so_far["step"], marks.drawable(so_far[names]), color=style.color, linewidth=t.scale)
        ax.plot([now["step"]] * len(names), marks.drawable(now[names]), "o", color=style.color, clip_on=False)


def _draw_values(ax: Axes, now: pd.Series) -> None:
    t, values, states = theme(), marks.drawable(now[VALUES]), range(1, len(VALUES) + 1)
    ax.bar(states, values, 0.7, color=styles.off_policy_td().color, linewidth=0)
    for state, value in zip(states, values, strict=True):
        if abs(value) < 1e5:
            words = number(value, decimals=int(abs(value) < 100))
            ax.annotate(
                words, (state, max(value, 0)), (0, 1.5 * t.scale), textcoords="offset points", ha="center"
            )


def _status(now: pd.Series, settings: Settings) -> str:
    where = f"Step {now['step']:,}"
    if not 0 < now["step"] <= SINGLE_STEPS:
        return f"{where} of {settings.sweeps:,}, in one run with {rates(settings)}"
    move = f"the {now['action']} action in state {now['state']}"
    effect = "the weights change" if now["ratio"] else "nothing changes"
    return f"{where}: {move} has an importance-sampling ratio of {number(now['ratio'])}, so {effect}"


def draw(result: Result, frames: Result) -> Scene:
    t, settings, table = theme(), Settings.of(result), frames.table
    figure = blank_figure(3.7)
    halves = figure.add_gridspec(1, 2, width_ratios=(1.3, 1), wspace=0.05)
    left = halves[0].subgridspec(2, 1, height_ratios=(1.45, 1))
    task, values = (figure.add_subplot(left[place].subgridspec(1, 1)[0]) for place in range(2))
    weights = figure.add_subplot(halves[1])
    task_drawing.draw_task(task, result["transitions"], key=False)
    policies = policies_text(result).rpartition("\n")[0]
    task.text(0.5, -0.04, policies, transform=task.transAxes, ha="center", va="top")
    expected = expected_path(result, "off_policy")
    for label, names, style in weight_groups():
        weights.plot(expected["sweep"], marks.drawable(expected[names[0]]), **styles.exact(style).line)
        labels.key(figure, Line2D([], [], color=style.color), label)
    labels.key(figure, styles.exact(), "with expected updates instead")
    show_all(weights, pd.concat([table[WEIGHTS], expected[WEIGHTS]]))
    weights.set(xlim=(0, settings.sweeps), xlabel="Step", title="Weights")
    show_all(values, table[VALUES] * 1.2)
    values.set(xlim=(0.4, len(VALUES) + 0.6), xticks=range(1, len(VALUES) + 1), xlabel="State")
    values.set_title("Estimated values; all rewards and true values are 0")

    @cache
    def places() -> Floats:
        return label_places(task, [text.get_text() for text in task.texts if "w_" in text.get_text()])

    def draw_frame(row: int) -> None:
        now = table.iloc[row]
        _draw_weights(weights, table[: row + 1])
        _draw_values(values, now)
        if 0 < now["step"] <= SINGLE_STEPS:
            mark_state(task, places()[now["state"] - 1], 34, t.hue("gold") if now["ratio"] else t.muted)

    first = min(SINGLE_STEPS, len(table) - 1)
    later = first + np.ceil((len(table) - 1 - first) * np.linspace(0, 1, LATER_FRAMES) ** 1.5).astype(int)
    found = []
    for row in sorted({*range(first), *later}):
        now = table.iloc[row]
        seconds = 0.1 if row > first else 1.8 if now["ratio"] > 0 else 0.6
        found.append(Frame(partial(draw_frame, row), _status(now, settings), seconds))
    fate = fate_of(result, "off_policy")
    although = ", although weights of 0 would be exact" * (fate == "diverges")
    return Scene(figure, found, f"Off-policy TD with features {fate}{although}")


def caption(result: Result, frames: Result) -> Caption:
    settings, finite = Settings.of(result), frames.table[np.isfinite(frames.table[VALUES]).all(axis=1)]
    first, last, expected = (
        finite.iloc[0],
        finite.iloc[-1],
        expected_path(result, "off_policy")["w8"].iloc[-1],
    )
    fate = f"reaches {number(expected)}" if np.isfinite(expected) else "overflows"
    finding = (
        f"In {count(last['step'], 'step')} of off-policy semi-gradient TD on Baird’s counterexample, the "
        f"shared weight w₈ goes from {number(first['w8'])} to {number(last['w8'])}, and the lower state’s "
        f"value from {number(first[VALUES[-1]])} to {number(last[VALUES[-1]])}"
        + ", before they overflow"
        * (len(finite) < len(frames.table))
    )
    return Caption(
        f"{finding}; all true values are 0. The target policy takes only the solid action, so only those "
        f"steps change the weights. Solid lines are the first run of seed {settings.seed}, and dotted ones "
        f"the expected updates, in which w₈ {fate}. The first steps are shown one at a "
        f"time, with their state marked. {rates(settings)}.",
        "Seven states with their features, above bars of their values, and beside lines of the eight "
        f"weights. {finding}.",
    )


ANIMATION = Animation(draw, caption, "The weights on Baird’s counterexample")

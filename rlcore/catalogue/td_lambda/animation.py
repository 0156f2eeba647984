"""Traces fade behind the agent, and a TD error travels back along them."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch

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
    scales,
    styles,
    theme,
    traces,
)
from rlcore.results import Result

from .analysis import Settings

MOST_FRAMES = 60  # of an episode's steps
VISIBLE = 0.03  # a smaller trace is about a pixel high


def _bars(ax: Axes, x: pd.Series, low: Any, high: Any, color: Any) -> None:
    """As thick lines, which are far quicker to draw than rectangles."""
    width = 0.72 * 72 * ax.bbox.width / ax.figure.dpi / np.ptp(ax.get_xlim())
    ax.vlines(x, low, high, colors=color, linewidth=width, capstyle="butt")


class _Panels:
    def __init__(self, frames: Result, fading: float) -> None:
        t, table, exact = theme(), frames.table, frames["exact"]
        self.color, self.error_color = traces.style(exact["variant"].iloc[0]).color, t.hue("orange")
        self.figure = blank_figure(3.5)
        self.traces, self.values = self.figure.subplots(2, sharex=True, height_ratios=(1, 1.15))
        self.top = top = table["trace"].max()
        self.level = -0.2 * top  # of the walk, under the traces
        ends = exact["state"].min() - 1, exact["state"].max() + 1
        self.traces.plot(
            ends, [self.level] * 2, "s-", color=t.muted, lw=0.6 * t.scale, mfc=t.faint, ms=8 * t.scale
        )
        self.traces.plot(
            exact["state"], [self.level] * len(exact), "o", color=t.muted, mfc=t.background, ms=6 * t.scale
        )
        self.traces.set(
            xlim=(ends[0] - 0.7, ends[1] + 0.7), ylim=(1.7 * self.level, 1.25 * top), ylabel="Trace $z$"
        )
        self.traces.set_title(
            "A visit raises a state’s trace, which each step multiplies by $\\gamma\\lambda$ = "
            f"{number(fading)}"
        )
        self.traces.set_yticks(
            [tick for tick in self.traces.get_yticks() if 0 <= tick <= top and tick == round(tick)]
        )
        self.traces.spines["bottom"].set_visible(False)
        self.traces.spines["left"].set_bounds(0, top)
        self.traces.tick_params(bottom=False)
        truth = marks.exact_curve(self.values, exact["state"], exact["value"])
        marks.guide(self.values)
        shown = marks.drawable([*table["value"], *exact["value"]])
        scales.limit_y(self.values, min(np.nanmin(shown), 0), max(np.nanmax(shown), 0))
        alpha = notation.setting("alpha", exact["alpha"].iloc[0])
        self.values.set(xlabel="State of the random walk", ylabel="Value")
        self.values.set_title(
            rf"Each value changes by $\alpha\,\delta\,z$, where $\delta$ is the TD error and {alpha}"
        )
        scales.integer_axis(self.values)
        self.one_step: dict[str, Any] = {
            "color": styles.method("td").color,
            "marker": "o",
            "linestyle": "none",
            "mec": t.background,
        }
        labels.key(
            self.figure, Patch(color=self.color), f"values by TD({captions.value(exact['lam'].iloc[0])})"
        )
        labels.key(self.figure, Patch(color=self.error_color), "their latest change")
        labels.key(self.figure, Line2D([], [], ms=6 * t.scale, **self.one_step), "TD(0)’s, if not 0")
        labels.key(self.figure, truth, "true values")

    def draw(self, step: pd.DataFrame, reached: pd.Series | None = None, front: int | None = None) -> None:
        """One step's rows. With `reached`, only those states have had its update, last `front`."""
        t, first = theme(), step.iloc[0]
        done = pd.Series(True, step.index) if reached is None else reached
        strength = 0.3 + 0.7 * step["trace"].clip(upper=1).round(1)
        shades = [styles.mix(t.background, self.color, share) for share in strength]
        _bars(self.traces, step["state"], 0, step["trace"], shades)
        self.traces.plot(first["next_state"], self.level, "o", color=t.ink, markersize=7 * t.scale)
        after = step["value"].where(done, step["value_before"])
        _bars(self.values, step["state"], 0, after, self.color)
        _bars(self.values, step["state"], step["value_before"], after, self.error_color)
        plain = step[(step["one_step_value"] != 0) & (done | (step["state"] != first["visited"]))]
        self.values.plot(plain["state"], plain["one_step_value"], ms=6 * t.scale, zorder=3, **self.one_step)
        self._draw_error(first, front)

    def _draw_error(self, step: pd.Series, front: int | None) -> None:
        t, error = theme(), step["td_error"]
        words, color = rf"TD error $\delta$ = {number(error, 2)}", self.error_color if error else t.muted
        self.traces.text(0.8, 1, words, transform=self.traces.transAxes, va="top", size=t.size, color=color)
        if front is not None:
            arrow: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 10 * t.scale, "lw": 2 * t.scale}
            ends = (step["next_state"], self.level), (front, self.level)
            self.traces.add_patch(FancyArrowPatch(*ends, color=color, shrinkB=0, zorder=3, **arrow))


def _ending(panels: _Panels, steps: list[pd.DataFrame], where: str) -> list[Frame]:
    """The last step's one update, shown a state at a time from the latest visit back."""
    step, first = steps[-1], steps[-1].iloc[0]
    strengths = step.set_index("state")["trace"]
    order = [
        state
        for state in dict.fromkeys(one["visited"].iloc[0] for one in steps[::-1])
        if strengths[state] > VISIBLE
    ]
    status = f"{where}: a reward of {number(first['reward'])} ends it"
    frames = [Frame(partial(panels.draw, step, step["state"].isin([])), status, 1.5)]
    for count, state in enumerate(order, 1):
        frame = partial(panels.draw, step, step["state"].isin(order[:count]), state)
        frames.append(
            Frame(frame, f"{status}, and the TD error travels back", 0.5 if strengths[state] > 0.1 else 0.15)
        )
    frame = partial(panels.draw, step, step["trace"] > 0, order[-1])
    return [*frames, Frame(frame, f"{status}, and all states with a trace learn", 2)]


def draw(result: Result, frames: Result) -> Scene:
    settings = Settings.of(result)
    panels, found = _Panels(frames, settings.gamma * frames["exact"]["lam"].iloc[0]), []
    for number_of_episode, episode in frames.table.groupby("episode"):
        steps = [step for _, step in episode.groupby("time")]
        where = f"Episode {number_of_episode} of one run, step"
        ended = bool(episode["terminated"].any())
        walked = steps[: len(steps) - ended : -(-len(steps) // MOST_FRAMES)]
        seconds = float(np.clip(6.5 / len(walked), 0.1, 0.5))
        found += [
            Frame(partial(panels.draw, step), f"{where} {step['time'].iloc[0] + 1}", seconds)
            for step in walked
        ]
        found += _ending(panels, steps, f"{where} {len(steps)}") if ended else []
    return Scene(
        panels.figure, found, r"In TD($\lambda$), one TD error updates every state that still has a trace"
    )


def caption(result: Result, frames: Result) -> Caption:
    settings, learner = Settings.of(result), frames["exact"].iloc[0]
    episode = frames.table[frames.table["episode"] == 1]
    last = episode[episode["time"] == episode["time"].max()]
    changed, plain = (int((last[column] != 0).sum()) for column in ("value", "one_step_value"))
    finding = (
        f"After the {captions.count(last['time'].iloc[0] + 1, 'step')} of the first episode, TD(λ) has "
        f"changed the values of {captions.count(changed, 'state')}, and TD(0) of {plain}"
    )
    return Caption(
        f"{finding}. Above are the {learner['variant']} traces and the agent; below, the values. An "
        "episode’s last update changes all states at once, and is shown a state at a time. Both methods "
        f"learn from the first run of seed {settings.seed}, on a random walk of "
        f"{captions.count(len(frames['exact']), 'state')} with {captions.setting('gamma', settings.gamma)} "
        f"and {captions.setting('alpha', learner['alpha'])}. With "
        f"{captions.setting('lam', learner['lam'])}, that is the result’s best setting with such a trace.",
        "A dot walks along a row of states, and leaves bars that shrink behind it. When the episode ends, an "
        f"arrow runs back along them, and the bars of those states’ values grow. {finding}.",
    )


ANIMATION = Animation(draw, caption, "A TD error travels back along the trace")

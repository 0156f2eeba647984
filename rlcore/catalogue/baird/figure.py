"""Baird's counterexample: the task beside its diverging weights, and the on-policy and sampled variants."""

from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rlcore.catalogue.shared.baird import WEIGHTS
from rlcore.catalogue.shared.baird_figures import (
    SWEEP,
    draw_weights,
    error_axis,
    fate,
    rates,
    show_all,
    weight_groups,
)
from rlcore.plots import (
    Caption,
    View,
    blank_figure,
    captions,
    count,
    labels,
    marks,
    new_figure,
    number,
    scales,
    styles,
    task_drawing,
    theme,
)
from rlcore.results import Result, row, rows

from .analysis import Settings


def expected_path(result: Result, variant: str) -> pd.DataFrame:
    table = rows(result.table, variant=variant)
    return table[table["sweep"] <= Settings.of(result).sweeps]


def fate_of(result: Result, variant: str) -> str:
    return fate(captions.settled(row(result["stability"], variant=variant)["spectral_radius"]) - 1)


def policies_text(result: Result) -> str:
    solid = rows(result["transitions"], action="solid")["behaviour"].iloc[0]
    return (
        "Target policy: always the solid action.\n"
        f"Behaviour policy: solid with probability {Fraction(solid).limit_denominator(100)}.\n"
        "All rewards are 0, so all true values are 0."
    )


def draw(result: Result) -> Figure:
    if "transitions" in result.tables:
        wide = theme().width / theme().scale > 5
        figure = blank_figure(2.9 if wide else 4.8)
        grid = (
            figure.add_gridspec(1, 2, width_ratios=(1.3, 1), wspace=0.06)
            if wide
            else figure.add_gridspec(2, 1)
        )
        # In a grid of its own, the task need not leave room for the chart's axis labels.
        task, ax = (figure.add_subplot(grid[index].subgridspec(1, 1)[0]) for index in range(2))
        task_drawing.draw_task(task, result["transitions"], key=False)
        task.set_title("States and their approximate values")
        task.text(0.5, 0, policies_text(result), transform=task.transAxes, ha="center", va="top")
    else:
        figure, (ax,) = new_figure()
    path = expected_path(result, "off_policy")
    draw_weights(ax, path, "end")
    show_all(ax, path[WEIGHTS])
    ax.set_title(f"Off-policy TD {fate_of(result, 'off_policy')}")
    return figure


def caption(result: Result) -> Caption:
    settings, path = Settings.of(result), expected_path(result, "off_policy")
    finding = f"Off-policy semi-gradient TD {fate_of(result, 'off_policy')} on Baird’s counterexample"
    return Caption(
        f"{finding}: in {count(settings.sweeps, 'sweep')}, the shared weight w₈ goes from "
        f"{number(path['w8'].iloc[0])} to {number(path['w8'].iloc[-1])}, although weights of 0 would be "
        "exact. The upper states have the approximate values 2wᵢ + w₈, and the lower one w₇ + 2w₈. The "
        "target policy always moves to the lower state, while the behaviour policy visits all seven "
        f"equally. {SWEEP} {rates(settings)}.",
        f"Seven states with their features, and a line chart of the eight weights against sweeps. {finding}.",
    )


def draw_on_policy(result: Result) -> Figure:
    figure, (ax,) = new_figure()
    for variant, style in (("off_policy", styles.off_policy_td()), ("on_policy", styles.method("td"))):
        curve = rows(result.table, variant=variant).iloc[1:]
        label = f"{variant.replace('_', '-')} TD {fate_of(result, variant)}"
        marks.line(ax, curve["sweep"], curve["value_error"], style, label, at=100)
    error_axis(ax, result.table["value_error"], result.table["value_error"].iloc[0], 1000)
    scales.log_axis(ax, "x")
    ax.set_xlabel("Sweep")
    return figure


def caption_on_policy(result: Result) -> Caption:
    off, on = (fate_of(result, variant) for variant in ("off_policy", "on_policy"))
    finding = (
        f"With the same features, semi-gradient TD {on} on-policy and {f'{off} ' * (off != on)}off-policy"
    )
    last = rows(result.table, variant="on_policy").iloc[-1]
    radii = result["stability"].set_index("variant")["spectral_radius"]
    return Caption(
        f"{finding}: on-policy, the RMS value error is {number(last['value_error'], 2)} after "
        f"{count(last['sweep'], 'sweep')}. Both axes are logarithmic. The on-policy variant evaluates the "
        f"behaviour policy of Baird’s counterexample. {SWEEP} Its spectral radius is "
        f"{number(radii['on_policy'], 6)} on-policy and {number(radii['off_policy'], 6)} off-policy. "
        f"{rates(Settings.of(result))}.",
        f"Two curves of value error against sweeps. {finding}.",
    )


def draw_sampled(result: Result) -> Figure:
    figure, (ax,) = new_figure()
    path, sampled = expected_path(result, "off_policy"), rows(result["sampled"], variant="off_policy")
    sampled = sampled[sampled["step"].isin(np.linspace(0, Settings.of(result).sweeps, 11)[1:].round())]
    draw_weights(ax, path)
    for _, names, style in weight_groups():
        found = rows(sampled, quantity=names[0])
        marks.points(ax, found["step"], found, style, marker="o")
    show_all(ax, pd.concat([path[WEIGHTS].stack(), rows(sampled, quantity="w8")["ci_high"]]))
    ink = styles.neutral()
    labels.key(ax, ink, "expected updates")
    labels.key(ax, ax.plot([], [], "o", color=ink.color)[0], "mean of sampled runs")
    ax.set_xlabel("Off-policy update")
    return figure


def caption_sampled(result: Result) -> Caption:
    settings = Settings.of(result)
    off = row(result["sampled"], variant="off_policy", step=settings.sweeps, quantity="w8")
    on = row(result["sampled"], variant="on_policy", step=settings.sweeps, quantity="value_error")
    return Caption(
        "On average, sampled off-policy TD follows its expected updates on Baird’s counterexample: after "
        f"{count(settings.sweeps, 'update')}, w₈ has a mean of {number(off['mean'])}, against an expected "
        f"{number(expected_path(result, 'off_policy')['w8'].iloc[-1])}. Points are means of sampled runs "
        "with 95% confidence intervals, and w₁ stands for the upper states. Sampled on-policy updates, not "
        f"drawn, end with a mean RMS value error of {number(on['mean'])}. {rates(settings)}; "
        f"{count(settings.runs, 'run')}.",
        "Lines of the weights under expected updates, with points for the means of sampled runs.",
    )


FIGURE = View(draw, caption)
VIEWS = {
    "on_policy": View(draw_on_policy, caption_on_policy, title="On-policy and off-policy TD"),
    "sampled": View(draw_sampled, caption_sampled, title="Sampled and expected updates"),
}

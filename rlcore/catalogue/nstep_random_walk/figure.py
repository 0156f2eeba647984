from dataclasses import replace

from matplotlib.figure import Figure

from rlcore.plots import (
    EXPERIMENT_FIGURE,
    Caption,
    View,
    captions,
    draw_with_task,
    experiment_details,
    number,
    theme,
)
from rlcore.results import Result


def draw(result: Result) -> Figure:
    figure = draw_with_task(result)
    for ax in figure.axes if theme().in_deck else ():  # so flat a panel needs room for the ring's label
        low, high = ax.get_ylim()
        ax.set_ylim(low - 0.12 * (high - low), high)
    return figure


def caption(result: Result) -> Caption:
    general, best = EXPERIMENT_FIGURE.caption(result), result.tables.get("best")
    if best is None or not {"n", "alpha"} <= set(best) & set(result.table) or not best["n"].is_unique:
        return general
    best = best.merge(result.table[["n", "alpha"]]).dropna(subset=["n", "selected_mean"]).sort_values("n")
    if len(best) < 3:
        return general
    winner, shortest, longest = best.loc[best["selected_mean"].idxmin()], best.iloc[0], best.iloc[-1]
    if not winner["ci_high"] < min(shortest["ci_low"], longest["ci_low"]):
        return general
    errors = [
        f"{number(one['mean'])} for {captions.setting('n', one['n'])}" for one in (winner, shortest, longest)
    ]
    finding = (
        "On the random walk, n-step TD learns fastest with an intermediate n: each at its best α, the RMS "
        f"error is {errors[0]}, against {errors[1]} and {errors[2]}. These errors come from fresh runs, "
        "and the ring marks the best setting."
    )
    return replace(general, text=f"{finding} {experiment_details(result)}")


FIGURE = View(draw, caption)

"""Bias and variance against n, and the estimate against its initial value."""

from dataclasses import replace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rlcore.catalogue.shared.target_errors import (
    draw_sampled,
    draw_trade_off,
    key_exact_and_sampled,
    name_methods,
)
from rlcore.plots import Caption, View, captions, marks, new_figure, number, scales, styles, theme
from rlcore.results import Result, row, rows

from .analysis import Settings


def _places(n: pd.Series, settings: Settings) -> pd.Series:
    """Monte Carlo stands to the right of the largest n."""
    least, most = min(settings.n), max(settings.n)
    return n.astype(float).fillna(most * max(3, (most / least) ** 0.3))


def _n_axis(ax: Axes, settings: Settings) -> None:
    scales.log_axis(ax)
    ticks = sorted(settings.n)[:: -(-len(settings.n) // 7)]
    places = _places(pd.Series([*ticks, None]), settings)
    ax.set_xticks(places, [*map(captions.value, ticks), "∞"])
    name_methods(ax, ({1: "TD(0)"} if 1 in ticks else {}) | {places.iloc[-1]: "Monte Carlo"})
    gap = (max(settings.n) * places.iloc[-1]) ** 0.5
    slash: dict[str, Any] = {
        "marker": [(-1, -2), (1, 2)],
        "markersize": 6 * theme().scale,
        "color": theme().muted,
    }
    for x in (gap / 1.04, gap * 1.04):  # the axis is broken before ∞
        ax.add_artist(Line2D([x], [0], transform=ax.get_xaxis_transform(), clip_on=False, **slash))
    ax.set_xlabel("Steps $n$ before bootstrapping")


def _name(n: float) -> str:
    return "Monte Carlo" if pd.isna(n) else f"n = {number(n, decimals=0)}"


def _walk(settings: Settings) -> str:
    return f"Random walk of {settings.states} states, {captions.setting('gamma', settings.gamma)}"


def draw(result: Result) -> Figure:
    if "trade_off" not in result.tables:  # a stored result may lack it
        return draw_moments(result)
    figure, (ax,) = new_figure()
    settings, exact = Settings.of(result), result["trade_off"]
    best = _name(exact["n"][exact["error"].idxmin()]).replace("n =", "$n$ =")
    draw_trade_off(ax, _places(exact["n"], settings), exact, settings.trade_off.batch, f"best: {best}")
    ax.set_ylabel(f"Squared error of the\nmean of {captions.count(settings.trade_off.batch, 'target')}")
    _n_axis(ax, settings)
    return figure


def caption(result: Result) -> Caption:
    if "trade_off" not in result.tables:
        return caption_moments(result)
    settings, exact = Settings.of(result), result["trade_off"]
    errors = exact["error"]
    best, single = (
        _name(exact["n"][e.idxmin()]) for e in (errors, exact["squared_bias"] + exact["variance"])
    )
    ends = {_name(exact["n"].iloc[end]): number(errors.iloc[end], 2) for end in (0, -1)}
    against = captions.listing(f"{error} for {name}" for name, error in ends.items() if name != best)
    return Caption(
        "The length n of the TD target trades bias against variance: the mean squared error is least for "
        f"{best} ({number(errors.min(), 2)}){f', against {against}' * bool(against)}. Curves are "
        f"exact, for the mean of {captions.count(settings.trade_off.batch, 'independent target')}, "
        f"and averaged over the states; a single target is most accurate for {single}. "
        f"{_walk(settings)}, and every estimate is {captions.value(settings.trade_off.initial)}.",
        f"Squared bias, variance and their sum against n. A ring marks the least sum, for {best}.",
    )


def draw_moments(result: Result) -> Figure:
    figure, panels = new_figure(2)
    settings = Settings.of(result)
    for ax, quantity in zip(panels, ("bias", "variance"), strict=True):
        for error, style in zip(sorted(settings.errors), styles.ramp(len(settings.errors)), strict=True):
            shown = rows(result.table, quantity=quantity, error=error)
            offset = f" {'+' if error > 0 else '−'} {captions.value(abs(error))}" if error else ""
            label = rf"$V = v_\pi${offset}" if quantity == "bias" else None
            places = _places(shown["n"], settings)
            marks.line(ax, places, shown["exact"], style, label, at=2 * min(settings.n))
            draw_sampled(ax, places, shown, style)
        ax.set(title=quantity.capitalize(), ylabel=f"{quantity.capitalize()} of one target")
        ax.margins(y=0.12)
        _n_axis(ax, settings)
    key_exact_and_sampled(figure)
    return figure


def caption_moments(result: Result) -> Caption:
    settings = Settings.of(result)
    error, least = max(settings.errors, key=abs), min(settings.n)
    bias, variance = (
        " to ".join(number(row(result.table, quantity=key, error=error, n=n)["exact"]) for n in (least, None))
        for key in ("bias", "variance")
    )
    return Caption(
        f"From n = {least} to Monte Carlo, the bias of the n-step target goes from {bias} and its variance "
        f"from {variance}, when every estimate V is off by {captions.value(error)}. Lines join exact values; "
        f"points are from {captions.count(settings.runs, 'episode')}, with 95% confidence intervals. "
        f"{_walk(settings)}; the target is that of the middle state.",
        "Two panels against n, bias and variance, with a curve for each error in the estimates.",
    )


def _learners(result: Result) -> dict[str, pd.DataFrame]:
    table = result["learning"].sort_values("initial")
    lengths = sorted(Settings.of(result).learning.n)
    steps = {"TD(0)" if n == 1 else f"{n}-step TD": rows(table, n=n) for n in lengths}
    return steps | {"Monte Carlo": rows(table, method="mc")}


def draw_initial_values(result: Result) -> Figure:
    figure, (ax,) = new_figure()
    learning = Settings.of(result).learning
    for index, (name, group) in enumerate(_learners(result).items()):
        style = styles.method(group["method"].iloc[0])
        if index and name != "Monte Carlo":
            style = replace(style, dashes=styles.DASHES[2 + (index - 1) % 4])
        marks.curve(ax, group["initial"], group, style, name, place="end")
    marks.exact_level(ax, result["learning"]["exact"].iloc[0], "true value", at=min(learning.initial))
    ax.set_xlabel("Initial value of every state")
    ax.set_ylabel(f"Middle state’s estimate\nafter {captions.count(learning.episodes, 'episode')}")
    return figure


def caption_initial_values(result: Result) -> Caption:
    settings = Settings.of(result)
    learning = settings.learning

    def slope(group: pd.DataFrame) -> str:
        change = group[["mean", "initial"]].iloc[[0, -1]].diff().iloc[-1]
        return captions.percent(change["mean"] / change["initial"], 2)

    kept = captions.listing(f"{slope(group)} for {name}" for name, group in _learners(result).items())
    return Caption(
        f"After {captions.count(learning.episodes, 'episode')}, the fraction of an error in the initial "
        f"values that remains is {kept}. Lines are the mean estimate of the middle state, with 95% "
        f"confidence bands. {_walk(settings)}, {captions.setting('alpha', learning.alpha)}, "
        f"{captions.count(learning.runs, 'run')}; Monte Carlo is every-visit.",
        f"A straight line of estimate against initial value for each learner, with slopes of {kept}.",
    )


FIGURE = View(draw, caption)
VIEWS = {
    "bias_and_variance": View(draw_moments, caption_moments, "Bias and variance against n"),
    "initial_values": View(draw_initial_values, caption_initial_values, "Sensitivity to the initial values"),
}

"""Prediction error against α for each λ, and how the kinds of trace and the λ-return compare."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rlcore.plots import (
    Caption,
    Style,
    View,
    captions,
    marks,
    new_figure,
    notation,
    number,
    scales,
    styles,
    traces,
)
from rlcore.results import Result, rows

from .analysis import Settings

# Side by side, the two offline variants are named by how they differ.
NAMES = traces.NAMES | {
    "offline": "Offline λ-return, updates in turn",
    "offline_summed": "Offline λ-return, updates summed",
}


def _until_off_scale(curve: pd.DataFrame, ceiling: float) -> pd.DataFrame:
    """Up to the second point above the panel. The band ends where it leaves the panel for good."""
    stays, fits = ((curve[column] <= ceiling)[::-1].cummax()[::-1] for column in ("mean", "ci_high"))
    curve = curve.assign(ci_low=curve["ci_low"].where(fits), ci_high=curve["ci_high"].where(fits))
    return curve[stays.shift(2, fill_value=True)]


def _step_size_panel(table: pd.DataFrame) -> tuple[Figure, Axes]:
    """Scaled from the lowest error to those at the smallest α, unless they have diverged."""
    figure, (ax,) = new_figure()
    first = table.loc[table["alpha"] == table["alpha"].min(), "mean"]
    first = first[first < min(marks.HUGE, 10 * first.min())]
    low, high = (table["mean"].min(), first.max()) if len(first) else (0, 1)
    scales.limit_y(ax, low - 0.12 * (high - low), high)
    ax.set(xlabel=r"Step size $\alpha$", xlim=(0, table["alpha"].max() or 1))
    return figure, ax


def _draw_curve(ax: Axes, curve: pd.DataFrame, style: Style, label: str) -> None:
    shown = _until_off_scale(curve, ax.get_ylim()[1])
    marks.curve(ax, shown["alpha"], shown, style, label, place="end")


def _settings(result: Result, shown: pd.DataFrame) -> str:
    settings, task = Settings.of(result), Settings.of(result).environment.model_dump()
    where = f"{task['states']}-state random walk; " if task.get("name") == "random_walk" else ""
    text = (
        f"The error is the RMS error of the state values, averaged over the first "
        f"{captions.count(settings.episodes, 'episode')}. "
        f"{where}{captions.setting('gamma', settings.gamma)}; {captions.count(settings.runs, 'run')}."
    )
    if diverging := int((shown["diverged"] > 0).sum()):
        text += f" Runs diverged at {diverging} of {len(shown)} settings, and are included in the means."
    if truncated := int(shown["truncated"].max()):
        text += f" At each setting, {captions.count(truncated, 'episode')} reached the step limit."
    return text


def _summed(result: Result) -> str:
    explanation = "Summed updates are all computed from the values at the start of the episode. "
    return explanation * ("offline_summed" in Settings.of(result).variants)


def _error(one: pd.Series) -> str:
    return number(one["mean"], decimals=3) if pd.notna(one["mean"]) else "unbounded"


def _lambda_style(lam: float, best: bool, variant: str) -> Style:
    """The best λ stands out. The two ends have the colours of one-step TD and of Monte Carlo."""
    if best:
        return Style(traces.style(variant).color, weight=2.4)
    if lam in (0, 1):
        return Style(styles.method("mc" if lam else "td").color, weight=1.5)
    return replace(styles.neutral(), weight=1)


def draw(result: Result, variant: str | None = None) -> Figure:
    variant = variant or Settings.of(result).variants[0]
    table = rows(result.table, variant=variant)
    best_lam = rows(result["best"], variant=variant).sort_values("mean")["lam"].iloc[0]
    figure, ax = _step_size_panel(table)
    for lam in table["lam"].unique():
        curve, style = rows(table, lam=lam), _lambda_style(lam, lam == best_lam, variant)
        _draw_curve(ax, curve, style, notation.setting("lam", lam))
        lowest = curve.sort_values("mean").iloc[0]
        if lam == best_lam and lowest["mean"] < ax.get_ylim()[1]:
            marks.mark(ax, lowest["alpha"], lowest["mean"], "lowest error", style.color)
    ax.set_ylabel(f"{traces.style(variant).name.partition(',')[0]}: RMS error")
    return figure


def caption(result: Result, variant: str | None = None) -> Caption:
    variant = variant or Settings.of(result).variants[0]
    best = rows(result["best"], variant=variant)
    winner = best.sort_values("mean").iloc[0]
    others = [one for _, one in best.iloc[[0, -1]].iterrows() if one["lam"] != winner["lam"]]
    finding = (
        f"{'An intermediate λ learns fastest: the' if len(others) == 2 else 'The'} lowest error is "
        f"{_error(winner)}, at {captions.setting('lam', winner['lam'])} and "
        f"{captions.setting('alpha', winner['alpha'])}"
    )
    against = captions.listing(f"{_error(one)} at {captions.setting('lam', one['lam'])}" for one in others)
    return Caption(
        f"{finding}{f', against {against}' * bool(others)}. Each curve is the error of one λ against the "
        f"step size ({NAMES[variant]}), with a 95% confidence band where it fits; errors quoted are from "
        "fresh runs at each curve’s best step size. "
        f"{_settings(result, rows(result.table, variant=variant))}",
        f"Error against the step size, with a curve for each λ. {finding}.",
    )


def draw_variants(result: Result) -> Figure:
    figure, (ax,) = new_figure()
    for variant, best in result["best"].groupby("variant", sort=False):
        style, name = traces.style(str(variant)), notation.typeset(NAMES[str(variant)])
        marks.points(ax, best["lam"], best, style, name, place="legend", linestyle=style.dashes)
    ax.set(xlabel=r"Trace decay $\lambda$", ylabel=r"RMS error at the best $\alpha$", xmargin=0.03)
    return figure


def caption_variants(result: Result) -> Caption:
    best = result["best"]
    winners = best.sort_values("mean").drop_duplicates("variant")
    inside = winners["lam"].between(best["lam"].min(), best["lam"].max(), inclusive="neither").all()
    scores = "; ".join(
        f"{_error(one)} at {captions.setting('lam', one['lam'])} ({NAMES[one['variant']]})"
        for _, one in winners.iterrows()
    )
    return Caption(
        f"{'Every variant does best at an intermediate λ. ' * bool(inside)}The lowest errors are {scores}. "
        "Each point is the error at the best step size for its λ, measured again on fresh runs, with a 95% "
        f"confidence interval. {_summed(result)}{_settings(result, best)}",
        f"The lowest error against λ, with a curve for each variant. Their minima are {scores}.",
    )


def _long_traces(result: Result) -> pd.DataFrame:
    """The rows of the largest λ below 1, where the kinds of trace differ and still bootstrap."""
    lams = Settings.of(result).lam
    return rows(result.table, lam=max((lam for lam in lams if lam < 1), default=1))


def draw_stability(result: Result) -> Figure:
    table = _long_traces(result)
    figure, ax = _step_size_panel(table)
    for variant, curve in table.groupby("variant", sort=False):
        name = notation.typeset(NAMES[str(variant)]).replace(", ", ",\n")
        _draw_curve(ax, curve, traces.style(str(variant)), name)
    ax.set_ylabel(f"RMS error at {notation.setting('lam', table['lam'].iloc[0])}")
    return figure


def caption_stability(result: Result) -> Caption:
    table = _long_traces(result)
    start = table.loc[table["alpha"] == table["alpha"].min(), "mean"].max()
    limits = table[table["mean"] > start].groupby("variant", sort=False)["alpha"].min()
    failures = captions.listing(
        f"from {captions.setting('alpha', alpha)} ({NAMES[str(variant)]})"
        for variant, alpha in limits.items()
    )
    lam = captions.setting("lam", table["lam"].iloc[0])
    if limits.empty:
        finding = f"At {lam}, no variant does worse with a larger step size than with the smallest"
    else:
        who = "some variants" if len(limits) < table["variant"].nunique() else "learning"
        finding = f"At {lam}, large step sizes make {who} unstable: "
        finding += f"the error exceeds that at the smallest α {failures}"
    return Caption(
        f"{finding}. Curves are errors against the step size, with 95% confidence bands where they fit. "
        f"{_summed(result)}{_settings(result, table)}",
        f"Error against the step size, with a curve for each variant. {finding}.",
    )


def further_views(settings: dict[str, Any], parts: Sequence[str]) -> dict[str, View]:
    titles = {
        "offline": "The offline λ-return on the random walk",
        "true_online": "True online TD(λ) on the random walk",
    }
    return {
        "variants": View(draw_variants, caption_variants, "Kinds of trace, each at its best step size"),
        "stability": View(draw_stability, caption_stability, "Long traces and large step sizes"),
    } | {
        variant: View(partial(draw, variant=variant), partial(caption, variant=variant), title)
        for variant, title in titles.items()
        if variant in settings["variants"]
    }


FIGURE = View(draw, caption)
VIEWS = further_views

"""Early and long-run return against α, on one scale."""

import pandas as pd
from matplotlib.figure import Figure

from rlcore.catalogue.shared.cliff_captions import episode_range, reference_label, truncation
from rlcore.plots import Caption, View, captions, labels, marks, new_figure, notation, number, scales, styles
from rlcore.results import Result, rows

from .analysis import Settings

PHASES = {"early": "Early", "long_run": "Long run"}
REFERENCES = {"best_epsilon_soft": "the best ε-soft policy", "epsilon_greedy": "acting ε-greedily on q*"}


def _exact_returns(result: Result) -> dict[str, float]:
    """Of the reference policies of the methods that were run, the better one first."""
    values = result["exact"].set_index("policy")["value"]
    return {policy: values[policy] for policy in REFERENCES if policy in values}


def draw(result: Result) -> Figure:
    figure, axes = new_figure(2, sharey=True, height=2.9)
    # A learner that breaks down in the long run would flatten all the others.
    early, late = (rows(result.table, phase=phase)["mean"] for phase in PHASES)
    highest = max([result.table["mean"].max(), *_exact_returns(result).values()])
    scales.limit_y(axes[0], min(early.min(), late.quantile(0.25)), highest, margin=0.11)
    for ax, (phase, name) in zip(axes, PHASES.items(), strict=True):
        scores = rows(result.table, phase=phase)
        for method, curve in scores.groupby("method", sort=False):
            style = styles.method(str(method))
            line = marks.curve(ax, curve["alpha"], curve, style, markers=True)
            labels.label(ax, line, style.name, alone=True)
        ax.set(title=f"{name}: {episode_range(scores)}", xlabel=f"Step size {notation.symbol('alpha')}")
        if ax.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            ax.set_ylabel("Return per episode")
    for policy, value in list(_exact_returns(result).items())[:1]:
        marks.exact_level(axes[0], value, reference_label(policy))
    return figure


def _score(one: pd.Series) -> str:
    return f"{number(one['mean'])} at {captions.setting('alpha', one['alpha'])}"


def _finding(late: pd.DataFrame) -> str:
    """Which method's long-run return depends most on the step size."""
    curves = {captions.method_name(str(name)): curve for name, curve in late.groupby("method", sort=False)}
    if late["alpha"].nunique() == 1:
        scores = captions.listing(f"{_score(curve.iloc[0])} for {name}" for name, curve in curves.items())
        return f"The long-run return on the cliff is {scores}"
    spans = {name: curve["mean"].max() - curve["mean"].min() for name, curve in curves.items()}
    sensitive, *others = sorted(spans, key=lambda name: -spans[name])
    worst, best = (_score(curves[sensitive].sort_values("mean").iloc[end]) for end in (0, -1))
    if not spans[sensitive] > 0:
        return "The long-run return on the cliff does not depend on the step size"
    if not others:
        return f"{sensitive}’s long-run return on the cliff ranges from {best} to {worst}"
    rest = captions.listing(f"{name}’s varies by {number(spans[name], 2)}" for name in others)
    return (
        f"{sensitive} is the most sensitive to the step size on the cliff: its long-run return falls from "
        f"{best} to {worst}, while {rest}"
    )


def caption(result: Result) -> Caption:
    settings = Settings.of(result)
    early, late = (rows(result.table, phase=phase) for phase in PHASES)
    finding = _finding(late)
    peak = early.sort_values("mean").iloc[-1]
    exact = _exact_returns(result)
    dotted = "".join(
        f" The dotted line is the exact return of {REFERENCES[policy]}, {number(value)}."
        if index == 0
        else f" That of {REFERENCES[policy]} is {number(value)}."
        for index, (policy, value) in enumerate(exact.items())
    )
    return Caption(
        f"{finding}. Early on, {captions.method_name(peak['method'])} has the highest return, "
        f"{_score(peak)}. Curves are mean returns over (a) {episode_range(early)} and (b) "
        f"{episode_range(late)}, with 95% confidence bands.{dotted} "
        f"{captions.setting('epsilon', settings.epsilon)}; {captions.count(settings.early.runs, 'run')} in "
        f"(a) and {settings.long_run.runs:,} in (b)."
        + truncation(result.table["truncated"].sum(), settings.max_steps),
        "Two panels of return against α, early and in the long run, with a curve for each method. "
        f"{finding}.",
    )


FIGURE = View(draw, caption)

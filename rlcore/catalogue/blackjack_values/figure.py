"""Maps of the estimated values beside the exact ones, and the error against the episodes."""

from matplotlib.figure import Figure

from rlcore.catalogue.shared.blackjack_maps import rms_error, value_maps
from rlcore.plots import Caption, View, captions, count, marks, new_figure, notation, number, scales, styles
from rlcore.results import Result, rows

from .analysis import Settings


def _method(result: Result) -> str:
    return str(result.table["method"].iloc[0])


def _policy(result: Result) -> str:
    return str(result.table["policy"].iloc[0]) if "policy" in result.table else "uniform"


def _settings(result: Result) -> str:
    return f"The policy is “{_policy(result)}”; {captions.setting('gamma', Settings.of(result).gamma)}"


def draw(result: Result) -> Figure:
    stages = result["first_run"].groupby("episode")
    policy = f"“{notation.escape(_policy(result))}”" if len(_policy(result)) < 32 else "the policy"
    return value_maps(
        {count(one["episode"].iloc[0], "episode"): one for _, one in stages}, f"Value of {policy}"
    )


def caption(result: Result) -> Caption:
    settings, table = Settings.of(result), result["first_run"]
    (early_ace, early_other), (late_ace, late_other) = (
        [number(rms_error(rows(table, episode=episode, usable_ace=ace)), 2) for ace in (1, 0)]
        for episode in (settings.early_episodes, settings.budget)
    )
    early, late = (rows(table, episode=episode) for episode in (settings.early_episodes, settings.budget))
    name = captions.method_name(_method(result))
    clearly_closer = rms_error(late) < 0.8 * rms_error(early)  # one run's error also wanders by chance
    finding = f"{name} estimates approach blackjack’s exact values" * clearly_closer
    if finding and rms_error(rows(late, usable_ace=1)) > rms_error(rows(late, usable_ace=0)):
        finding += ", more slowly in the rare states with a usable ace"
    return Caption(
        f"{finding}{'. ' * bool(finding)}The RMS error of {name} after "
        f"{count(settings.early_episodes, 'episode')} is {early_ace} with a usable ace, and "
        f"{early_other} without one. After {settings.budget:,} it is {late_ace} and {late_other}. The maps "
        f"show the first run’s estimates, and the exact values; naturals are left out. {_settings(result)}.",
        "Six heat maps of values by the player’s sum and the dealer’s card: estimates after few and after "
        "many episodes beside the exact values, with and without a usable ace.",
    )


def draw_error(result: Result) -> Figure:
    figure, (ax,) = new_figure()
    style, exact = styles.method(_method(result)), result["exact_error"]
    marks.curve(ax, result.table["episode"], result.table, style, f"{style.name}, measured", place="legend")
    marks.exact_curve(ax, exact["episode"], exact["value"], "exact error of sample averages", place="legend")
    scales.log_axis(ax, "x")
    scales.log_axis(ax, "y")
    ax.set(xlabel="Episodes", ylabel="RMS error in blackjack")
    return figure


def caption_error(result: Result) -> Caption:
    last, exact = result.table.iloc[-1], result["exact_error"]["value"].iloc[-1]
    name = captions.method_name(_method(result))
    return Caption(
        "Once every state has been visited, the error of sample averages falls as one over the square root "
        f"of the episodes. After {count(last['episode'], 'episode')}, {name} "
        f"has an RMS error of {number(last['mean'], 2)}, against their expected {number(exact, 2)}. The "
        "curve is the mean over runs, with its 95% confidence interval. The dotted line is the root of the "
        f"exact mean squared error of on-policy sample averages. {_settings(result)}; "
        f"{count(last['runs'], 'run')}.",
        "A falling curve of the RMS error against episodes, on logarithmic axes, with a dotted exact curve.",
    )


FIGURE = View(draw, caption)
VIEWS = {"error": View(draw_error, caption_error, "The error of Monte Carlo, measured and exact")}

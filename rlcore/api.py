"""The functions that Python users call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from rlcore.errors import InputError
from rlcore.exact import bellman
from rlcore.exact.average_reward import evaluate_average_reward, solve_average_reward
from rlcore.exact.given_policy import given_policy_table
from rlcore.experiment.progress import progress_display
from rlcore.experiment.threads import RESOURCES, Resources, available_cores
from rlcore.results.result import MAIN, Result
from rlcore.results.storage import attach, attached, read_result
from rlcore.runner import claims
from rlcore.runner.experiments import prepare
from rlcore.sources.bundled_files import experiment_file
from rlcore.tasks.environment import load_task
from rlcore.tasks.registration import own_environments
from rlcore.validation.messages import validate
from rlcore.validation.models import Count, Model, Unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from rlcore.runner.animations import Movie

Spec = str | Path | Mapping[str, Any]


class _Options(Model):
    cores: Count = 1
    gamma: Unit = 1
    epsilon: Unit = 0
    average_reward: bool = False


@contextmanager
def resources(name: str, cores: int | None, shown: bool, debug: bool) -> Iterator[None]:
    count = available_cores() if cores is None else validate(_Options, {"cores": cores}, name, Path()).cores
    with progress_display(name, shown) as progress:
        token = RESOURCES.set(Resources(lambda: count, progress, debug))
        try:
            yield
        finally:
            RESOURCES.reset(token)


def _require(name: str, value: Any, kinds: Any, wanted: str) -> None:
    if not isinstance(value, kinds):
        raise InputError(
            f"{name}: must be {wanted}, not {'None' if value is None else type(value).__name__}."
        )


def _named(experiment: Spec) -> tuple[str, Spec]:
    _require("experiment", experiment, Mapping | str | PathLike, "a dict, a YAML file or a result's name")
    if isinstance(experiment, Mapping):
        return "experiment", experiment
    return (file := experiment_file(experiment)).stem, file


def compute(
    experiment: Spec,
    *,
    preset: str = "default",
    seed: int | None = None,
    cores: int | None = None,
    progress: bool = True,
    debug: bool = False,
) -> Result:
    """Run an experiment and return all its tables: `result.table`, `result["summary"]` and so on.

    The arguments are those of `run`.
    """
    name, spec = _named(experiment)
    with resources(name, cores, progress, debug):
        return prepare(spec, preset, seed).compute()


def run(
    experiment: Spec,
    *,
    preset: str = "default",
    seed: int | None = None,
    cores: int | None = None,
    progress: bool = True,
    debug: bool = False,
) -> pd.DataFrame:
    """Run an experiment and return its table.

    Args:
        experiment: a YAML file, the name of a built-in result, or a dict with a file's keys.
        preset: `quick`, `default` or `full`.
        seed: replaces the experiment's own.
        cores: threads to use; by default all. The result does not depend on it.
        progress: show a bar once the work has taken two seconds.
        debug: run rules of your own as plain Python, so that a debugger can step through them.

    Raises:
        InputError: for bad settings, before any work starts.
    """
    return attach(compute(experiment, preset=preset, seed=seed, cores=cores, progress=progress, debug=debug))


def solve(
    environment: Any,
    gamma: float = 1,
    epsilon: float = 0,
    *,
    policy: Any = None,
    average_reward: bool = False,
) -> bellman.Solution:
    """Solve a task exactly, for `.v`, `.q`, `.policy` and `.start_value`.

    Args:
        environment: as in an experiment file; or a `Task`, a DataFrame or a Gymnasium environment.
        gamma: the discount. A time limit plays no part here.
        epsilon: above 0, solve for the best ε-soft policy.
        policy: evaluate this policy, and not the best one: as in an experiment file, as an action for each
            state, or as an array of probabilities with a row for each state.
        average_reward: solve a continuing task for `.average_reward` and differential values.
    """
    given = {"gamma": gamma, "epsilon": epsilon, "average_reward": average_reward}
    options = validate(_Options, given, "solve", Path())
    if options.average_reward and options.gamma != 1:
        raise InputError("solve: the average reward has no discount. Remove gamma.")
    if policy is not None and options.epsilon:
        raise InputError(
            "solve: epsilon asks for the best ε-soft policy, and policy for a fixed one. Give one."
        )
    with own_environments(environment, Path()):
        task = load_task(environment)
    if options.average_reward:
        if policy is None:
            return solve_average_reward(task, options.epsilon)
        return evaluate_average_reward(task, given_policy_table(policy, task, None))
    if policy is None:
        return bellman.solve(task, options.gamma, options.epsilon)
    return bellman.evaluate(task, given_policy_table(policy, task, options.gamma), options.gamma)


def load(table: str | Path) -> Result:
    """Read a stored result, given the path of its main table. Labels come back as they were typed."""
    _require("load", table, str | PathLike, "the path of a stored table")
    if not Path(table).is_file():
        raise InputError(f"{table}: there is no such file. Give a table's path, such as results/baird.csv.")
    return read_result(Path(table))


def _whole(caller: str, table: pd.DataFrame | Result | str | Path) -> Result:
    wanted = "what run or compute returned, or the path of a stored table"
    _require(caller, table, pd.DataFrame | Result | str | PathLike, wanted)
    if isinstance(table, Result):
        return table
    if not isinstance(table, pd.DataFrame):
        return load(table)
    if (result := attached(table)) is None:
        raise InputError(f"{caller}: this table has lost its settings. Pass {wanted}.")
    return result


def check(table: pd.DataFrame | Result | str | Path) -> pd.DataFrame:
    """Judge a result's claims, and return a row for each, as in `results/claims.csv`.

    Args:
        table: what `run` or `compute` returned, or the path of a stored table.
    """
    return claims.check(_whole("check", table))


def numbers(table: pd.DataFrame | Result | str | Path) -> pd.DataFrame:
    """The `id`, `value`, standard `error`, `ci_low` and `ci_high` of each number that a result names.

    Args:
        table: what `run` or `compute` returned, or the path of a stored table.
    """
    return claims.numbers(_whole("numbers", table))


def plot(
    table: pd.DataFrame | Result | str | Path,
    *,
    view: str | None = None,
    ax: Axes | Iterable[Axes] | None = None,
    theme: str | None = None,
    font: str | None = None,
    **keys: Any,
) -> Figure:
    """Draw a table as the workflow would, or into axes of your own. Returns the figure.

    Args:
        table: what `run` or `compute` returned, some of its rows, or the path of a stored table.
        view: one of the result's further figures, such as `task`; by default its main figure.
        ax: the axes to draw into, or an array with one for each panel. Your rcParams then apply.
        theme: `paper`, the default, `slides` or `dark`.
        font: a font family; by default the theme's.
        keys: any of those under `figure` in an experiment file, such as `width`, `xlim`, `hue` and `notes`.
            They take the place of the file's, and None restores the default.
    """
    wanted = "what run or compute returned, or the path of a stored table"
    _require("plot", table, pd.DataFrame | Result | str | PathLike, wanted)
    # Drawing libraries take a second to load, which `run` and `solve` should not pay.
    from rlcore.plots.appearance import Appearance
    from rlcore.runner.figures import render, render_into
    from rlcore.runner.plot_arguments import axes_list

    if isinstance(table, pd.DataFrame):
        result = attached(table) or Result("experiment", {MAIN: table}, {})
        if result.study == "experiment" and (table.empty or "mean" not in table):
            raise InputError(
                "plot: the table needs rows and a column 'mean'. For a stored result, pass its path."
            )
    else:
        result = table if isinstance(table, Result) else load(Path(table))
    given = {key: value for key, value in {"theme": theme, "font": font}.items() if value}
    if ax is not None:
        return render_into(axes_list(ax, given | keys), result, view or MAIN, keys)
    return render(result, validate(Appearance, given, "plot", Path()), view or MAIN, keys)


def animate(
    experiment: Spec,
    *,
    preset: str = "default",
    seed: int | None = None,
    cores: int | None = None,
    progress: bool = True,
    theme: str | None = None,
    font: str | None = None,
) -> Movie:
    """Run an experiment and return its animation. A notebook plays it, and `save` writes a GIF or an MP4.

    The arguments are those of `run` and `plot`.

    Raises:
        InputError: for a result that has no animation, before any work starts.
    """
    from rlcore.plots.appearance import Appearance
    from rlcore.runner.animations import Movie
    from rlcore.runner.frames import compute_frames, frames_of

    name, spec = _named(experiment)
    given = {key: value for key, value in {"theme": theme, "font": font}.items() if value}
    appearance = validate(Appearance, given, "animate", Path())
    with resources(name, cores, progress, False):
        declared = frames_of(validated := prepare(spec, preset, seed))
        result = validated.compute()
        return Movie(result, compute_frames(declared, validated, result), appearance)

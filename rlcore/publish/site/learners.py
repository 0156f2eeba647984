"""The source of the update rules that a result runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rlcore.deep.agents import is_value_based
from rlcore.deep.settings import DeepSettings
from rlcore.learners.method import Method
from rlcore.learners.registry import METHODS, method_class
from rlcore.learners.rule import traits_of
from rlcore.plots.captions import method_name
from rlcore.publish.site.definitions import functions_with_helpers
from rlcore.runner.experiments import ValidatedExperiment
from rlcore.sources.digests import PACKAGE


@dataclass(frozen=True)
class Learner:
    name: str
    method: str  # a built-in method's name in the manual; empty for a user's rule or a neural agent
    file: str
    code: str


def shown_path(file: Path) -> str:
    """Without the folders of this machine."""
    file, package = file.resolve(), PACKAGE.resolve()
    if file.is_relative_to(package):
        return file.relative_to(package.parent).as_posix()
    return file.relative_to(Path.cwd()).as_posix() if file.is_relative_to(Path.cwd()) else file.name


def _learner(method: Method) -> Learner:
    rule = method.rule()
    file, traits = Path(rule.__code__.co_filename), traits_of(rule)
    if traits.user_written:
        code = file.read_text("utf-8", "replace") if file.is_file() else ""
        return Learner(type(method).__name__, "", shown_path(file), code)
    name = next(name for name, path in METHODS.items() if path.endswith(f".{type(method).__name__}"))
    code = functions_with_helpers(file, *(one.__name__ for one in (rule, traits.estimate) if one))
    return Learner(method_name(name), name, shown_path(file), code)


def _neural(settings: DeepSettings) -> Iterator[Learner]:
    for _, agent in settings.points():
        name, module, loss = ("The actor-critic loss", "actor_critic", "loss")
        if is_value_based(agent):
            name, module, loss = ("The value-based loss", "q_loss", "window_loss")
        file = PACKAGE / "deep" / f"{module}.py"
        yield Learner(name, "", shown_path(file), functions_with_helpers(file, loss))


def learners_of(experiment: ValidatedExperiment) -> list[Learner]:
    """One for each rule: a method's settings may choose among several."""
    if isinstance(experiment.settings, DeepSettings):
        return list(dict.fromkeys(_neural(experiment.settings)))
    methods = [one.method for each in experiment.simulations.values() for one in each.conditions]
    simulated = {type(method) for method in methods}
    # An analysis only names those that it runs itself, so they have their default settings.
    named = (method_class(name) for name in experiment.analysis.methods)
    methods += [kind.model_construct() for kind in named if kind not in simulated]
    rules = {(type(method).__name__, method.rule().__code__): method for method in methods}
    return list(dict.fromkeys(map(_learner, rules.values())))

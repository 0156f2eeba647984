"""From a result to its figure and its caption."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, cast

import rlcore.plots.backend  # noqa: F401

# isort: split
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rlcore.errors import InputError, suggest
from rlcore.plots import borrowing, glyphs, sizing, task_drawing
from rlcore.plots.appearance import Appearance
from rlcore.plots.captions import Caption
from rlcore.plots.rendering import DEFAULT
from rlcore.plots.themes import theme_of, themed
from rlcore.plots.view import View
from rlcore.results import formulas
from rlcore.results.book import MAIN_VIEW, book_views
from rlcore.results.figure_settings import ViewSettings
from rlcore.results.result import MAIN, Result
from rlcore.runner import figure_keys
from rlcore.runner.claims import claims_of
from rlcore.runner.lookup import DEFAULT_STUDY, ResultCode
from rlcore.runner.titles import users_title


@dataclass(frozen=True, kw_only=True)
class ExperimentView(View):
    """A view of one of a file's several experiments, whose own `figure` applies."""

    experiment: Callable[[Result], tuple[str, Result]]
    """Its name, and the result that it would be alone."""
    view: str


def declared_views(code: ResultCode, settings: dict[str, Any], parts: Sequence[str]) -> dict[str, View]:
    """By name; MAIN is the main figure. They are known before any table is computed."""
    module = code.load("figure")
    with code.reporting_mistakes():
        further = getattr(module, "VIEWS", {})
        views = {
            MAIN: getattr(module, "FIGURE", None),
            **(further(settings, parts) if callable(further) else further),
        }
    if task_drawing.PART in parts:
        views.setdefault("task", task_drawing.TASK_VIEW)
    for name, view in views.items():
        if not isinstance(view, View) or not re.fullmatch(r"\w*", str(name), re.ASCII):
            raise InputError(
                f"{code.own_file('figure')}: write FIGURE = View(draw, caption), and any further figures as "
                'VIEWS = {"name": View(draw, caption)}, with letters, digits and _ in each name.'
            )
    return cast(dict[str, View], views)


def views_of(code: ResultCode, settings: dict[str, Any], parts: Sequence[str]) -> dict[str, View]:
    """The same, for a result that is about to be built: its `book` and `figure` must fit them."""
    found = declared_views(code, settings, parts)
    for entry, view in book_views(settings).items():
        if view not in found:
            advice = f"{suggest(view, [name or MAIN_VIEW for name in found])} Or remove the entry."
            raise InputError(
                f"{figure_keys.file_name(code.name)}: book.{entry}: there is no view '{view}'. {advice}"
            )
    if not isinstance(found[MAIN], ExperimentView):
        figure_keys.check(code, settings, list(found))
        return found
    for name, own in settings["experiments"].items():
        names = [MAIN, "task"] if f"{name}.{task_drawing.PART}" in parts else [MAIN]
        figure_keys.check(code, own, names, f"experiments.{name}.")
    return found


def views(result: Result) -> dict[str, View]:
    return declared_views(ResultCode.of(result), result.settings, [part for part in result.tables if part])


def _view(result: Result, name: str) -> View:
    code, found = ResultCode.of(result), views(result)
    if name not in found:
        advice = suggest(name, filter(None, found)) if len(found) > 1 else "It has only its main figure."
        raise InputError(f"view: {result.name} has no view '{name}'. {advice}")
    if (
        code.study == DEFAULT_STUDY
        and code.folder
        and not code.own_file("figure")
        and "mean" not in result.table
    ):
        raise InputError(f"{code.folder}: the general figure needs a column 'mean'. Add one, or a figure.py.")
    if name == MAIN and (module := code.named_figure()) and claims_of(result):
        return cast(View, import_module(module).FIGURE)
    return found[name]


@dataclass(frozen=True)
class _Request:
    """One figure, with the keys in force for it."""

    view: View
    result: Result
    """Its `figure` holds those keys, for the general figure to read."""
    keys: ViewSettings
    where: str
    """What stands before one of the file's keys in a message."""
    overrides: Mapping[str, Any]

    @classmethod
    def of(cls, result: Result, name: str, overrides: Mapping[str, Any]) -> "_Request":
        view, where = _view(result, name), f"{figure_keys.file_name(result.name)}: "
        if isinstance(view, ExperimentView):
            (experiment, result), name = view.experiment(result), view.view
            view, where = views(result)[name], f"{where}experiments.{experiment}."
        result, keys = figure_keys.in_force(result, name, overrides)
        return cls(view, result, keys, f"{where}figure.{f'views.{name}.' * bool(name)}", overrides)

    def draw(self) -> Figure:
        return self.view.draw(self.result)

    @contextmanager
    def reporting_mistakes(self) -> Iterator[None]:
        """A message that starts with a key also says where that key was given."""
        try:
            with ResultCode.of(self.result).reporting_mistakes():
                yield
        except InputError as error:
            key = re.split("[:.]", str(error))[0]
            if key == "ax" or key in self.overrides:
                raise InputError(f"plot: {error}") from None
            if key in ViewSettings.model_fields:
                raise InputError(f"{self.where}{error}") from None
            raise


def render(
    result: Result,
    appearance: Appearance = DEFAULT,
    view: str = MAIN,
    overrides: Mapping[str, Any] | None = None,
) -> Figure:
    """`overrides` take the place of keys under the result's `figure`."""
    request = _Request.of(result, view, overrides or {})
    title, keys = users_title(result) if view == MAIN else None, request.keys
    if (theme := theme_of(appearance)).slide:
        title = None if theme.in_deck else title or _view(result, view).title or result.settings.get("title")
        # A size that was chosen for a page does not suit a slide.
        keys = keys.model_copy(
            update={key: None for key in ("width", "height") if key not in request.overrides}
        )
    own = {key: value for key in ("width", "notes") if (value := getattr(keys, key)) is not None}
    appearance = appearance.model_copy(update=own)
    with themed(theme_of(appearance)), glyphs.unreported(), request.reporting_mistakes():
        figure = sizing.compose_with(keys, request.draw, appearance, title)
        glyphs.require(figure, result.name)
    return figure


def render_into(axes: Sequence[Axes], result: Result, view: str, overrides: Mapping[str, Any]) -> Figure:
    """Draw into a caller's axes, one for each panel, and return their figure."""
    request = _Request.of(result, view, overrides)
    with request.reporting_mistakes():
        return borrowing.draw_into(axes, request.draw, request.keys)


def describe(result: Result, view: str = MAIN) -> Caption:
    request = _Request.of(result, view, {})
    with request.reporting_mistakes():
        caption = request.view.caption(request.result)
    if text := request.keys.caption:
        return replace(caption, text=formulas.plain(text) if request.keys.parse_math else text)
    general = request.result.study == DEFAULT_STUDY and not request.result.folder  # its caption knows
    if not request.keys.exact and not general and re.search("dotted|diamond|exact", caption.text, re.I):
        caption = replace(
            caption, text=f"{caption.text} Here the exact values’ dotted lines and diamonds are left out."
        )
    if result.settings.get("runs") == 1 and "no interval" not in caption.text:
        return replace(caption, text=f"{caption.text} Where there is one run, there is no interval.")
    return caption

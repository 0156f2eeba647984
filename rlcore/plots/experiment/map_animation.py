"""The animation of learning on a map: each setting's values and greedy actions, and the learning curves."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D

from rlcore.plots import captions, grids, labels, marks, notation, scales, styles
from rlcore.plots.animation import Animation, Frame, Scene
from rlcore.plots.captions import Caption
from rlcore.plots.experiment import maps, ranges, wording
from rlcore.plots.experiment.facets import Facet
from rlcore.plots.experiment.line_styles import styles_of
from rlcore.plots.experiment.series import LEARNER, PlottedExperiment, Series, distinct, values_of
from rlcore.plots.figures import PanelFigure, blank_figure, omission
from rlcore.plots.styles import Style
from rlcore.plots.themes import theme
from rlcore.results.result import Result

MAPS_SHARE = 0.64  # of the width
TITLE_HEIGHT = 0.3  # inches
SHADES = 48  # of the values. A cell whose shade stays costs a GIF nothing
MOST_ARROWS = 44  # in a line across all maps; more are too small to read
LARGEST_ARROW = 1.7  # times the area of a figure's
RIBBON = 0.44  # the width of a path, in cells
SECONDS = 12


class MapLearning:
    """The tables of `map_frames`, by setting."""

    def __init__(self, frames: Result) -> None:
        settings = {key: value for key, value in frames.settings.items() if key not in ("figure", "x")}
        (self.experiment,) = PlottedExperiment(replace(frames, settings=settings)).by_measure.values()
        experiment, self.frames = self.experiment, frames
        self.unit, self.settings = str(experiment.time), experiment.conditions
        self.keys = [*LEARNER, *experiment.swept]
        if len({wording.name(one.setting, self.keys) for one in self.settings}) < len(self.settings):
            self.keys = [key for key in experiment.keys if key not in experiment.shared]
        self.cells, self.paths = self._by_setting("cells"), self._by_setting("paths")
        self.times: list[int] = frames["cells"][self.unit].unique().tolist()
        self.runs = int(frames.table["runs"].max())

    def _by_setting(self, part: str) -> dict[Series, dict[Any, pd.DataFrame]]:
        keys = self.experiment.keys
        found = {values_of(one.setting, keys): one.rows for one in self.experiment.part(part)}
        return {
            one: dict(iter(found.get(values_of(one.setting, keys), self.frames[part][:0]).groupby(self.unit)))
            for one in self.settings
        }

    def name(self, setting: Series) -> str:
        return wording.name(setting.setting, self.keys)

    def steps(self, setting: Series, time: int) -> int | None:
        """Of the greedy path, if it ends an episode."""
        return len(self.paths[setting][time]) - 1 if time in self.paths[setting] else None

    def diverged(self, setting: Series, time: float = np.inf) -> bool:
        """Whether any of its runs has, by then."""
        return bool(setting.rows["diverged"][setting.rows[self.unit] <= time].any())

    def late_score(self, setting: Series) -> float:
        """The mean over the last fifth of the budget; or the last value, of a measure that accumulates."""
        late = setting.rows[setting.rows[self.unit] > 0.8 * self.times[-1]]["mean"]
        return float(late.iloc[-1] if self.experiment.measure.cumulative else late.mean())

    @property
    def actions(self) -> list[str]:
        return [action for action in grids.MOVES if f"greedy_{action}" in self.frames["cells"]]

    @property
    def has_arrows(self) -> bool:
        side = self.frames["grid"][["row", "column"]].max(axis=None) + 1
        return bool(self.actions and side * np.ceil(np.sqrt(len(self.settings))) <= MOST_ARROWS)

    @property
    def sample(self) -> str:
        if self.runs == 1:
            return f"the first run of seed {self.frames.settings['seed']}"
        return f"the mean of {self.runs:,} runs"


def _panels(count: int, rows: int, columns: int) -> tuple[PanelFigure, list[Axes], Axes, Axes]:
    """The maps, as large as they can be; and beside them the curves' panel, over the colour bar's."""
    t = theme()
    width = t.width / t.scale
    tallest = width * (0.44 if t.slide else 0.46 if count <= 2 else 0.6)

    def cell(across: int) -> float:
        room = MAPS_SHARE * width / across - 0.15, tallest / -(-count // across) - TITLE_HEIGHT
        return min(room[0] / columns, room[1] / rows)

    across = max(range(1, count + 1), key=cell)
    down, share = -(-count // across), max(across * (cell(across) * columns + 0.15) / width, 0.4)
    figure = blank_figure(max(down * (cell(across) * rows + TITLE_HEIGHT), 2.4))
    halves = figure.add_gridspec(1, 2, width_ratios=(share, 1 - share), wspace=0.03)
    places, side = halves[0].subgridspec(down, across), halves[1].subgridspec(2, 1, height_ratios=(1, 0.045))
    axes = [figure.add_subplot(places[place]) for place in range(count)]
    return figure, axes, figure.add_subplot(side[0]), figure.add_subplot(side[1])


def _colour_scale(learning: MapLearning) -> tuple[dict[str, Any], str]:
    """The scale and its label. The last values that have not diverged set it, and earlier ones may widen it.

    The shade deepens away from the first values."""
    t, sound = theme(), [one for one in learning.settings if not learning.diverged(one)]
    cells = pd.concat(rows for one in sound or learning.settings for rows in learning.cells[one].values())
    values = pd.Series(marks.drawable(cells["value"]), cells[learning.unit]).dropna()
    values = values if len(values) else pd.Series([0.0])
    first, last = values.loc[[values.index.min()]], values.loc[[values.index.max()]]
    low, high = last.quantile([0.02, 1] if last.min() < 0 else [0, 0.98])
    room = high - low or abs(high) or 1
    low = min(low, max(values.quantile(0.02), low - room))
    high = max(high, min(values.quantile(0.98), high + room))
    falling = first.median() > (low + high) / 2
    # Green is for good, as on the task's map. Most methods' paths are blue or orange.
    hue, deepest = t.hue("purple" if falling else "green"), 0.5 if t.dark else 0.72
    ends = [styles.mix(t.background, hue, share) for share in (0.03, deepest)]
    shades = LinearSegmentedColormap.from_list("values", ends[::-1] if falling else ends, SHADES)
    label = f"Estimated value ({'purple is worse' if falling else 'green is better'})"
    return {"norm": Normalize(low, high if high > low else low + room), "cmap": shades}, label


def _draw_greedy(ax: Axes, cells: pd.DataFrame, actions: list[str], on_path: bool) -> None:
    """Each cell's most common greedy action, whose area grows with its lead over an even share."""
    shares = cells[[f"greedy_{action}" for action in actions]].fillna(0).to_numpy(float).round(9)
    top = shares == shares.max(axis=1, keepdims=True)
    # In tenths, so that an arrow does not tremble with every run that changes its mind.
    lead = ((shares - 1 / len(actions)) / (1 - 1 / len(actions) or 1)).round(1)
    cell, action = np.nonzero(top & (lead > 0))
    alone, moves = top.sum(axis=1)[cell] == 1, np.array([grids.MOVES[name] for name in actions])[action]
    areas = np.where(alone, LARGEST_ARROW * lead[cell, action], 1)
    # A lone arrow is centred on its cell, and tied ones start there.
    back = np.minimum(alone * np.sqrt(areas) * grids.ARROW[:, 0].max() / 2, 0.3 * RIBBON if on_path else 1)
    columns, rows = (cells[["column", "row"]].to_numpy(float)[cell] - back[:, None] * moves).T
    if len(cell):
        color = theme().background if on_path else theme().ink
        grids.draw_arrows(ax, rows, columns, np.array(actions)[action], areas, color)


class _Map:
    """One setting's panel."""

    def __init__(
        self, ax: Axes, learning: MapLearning, setting: Series, style: Style, scale: dict[str, Any]
    ) -> None:
        self.ax, self.learning, self.setting, self.style = ax, learning, setting, style
        grid, first = learning.frames["grid"], learning.cells[setting][learning.times[0]]
        usual = maps.endings(grid[grid["cell"] == "."].assign(terminated=True)).get(".")
        endings = {letter: reward * (reward != usual) for letter, reward in maps.endings(grid).items()}
        grids.draw_map(ax, grid, corner_letters=True, endings=endings)
        maps.draw_wind(ax, grid, 12)
        shaded: Any = grids.draw_values(ax, first["row"], first["column"], first["value"], **scale)
        shaded.set_animated(True)
        self.shaded = shaded
        name = wording.label(setting.setting, learning.keys, 40)
        self.title = ax.set_title(name, color=styles.legible(style.color), weight="bold")

    def draw(self, time: int) -> None:
        ax, cells = self.ax, self.learning.cells[self.setting][time]
        field = np.full(self.shaded.get_array().shape, np.nan)
        field[cells["row"], cells["column"]] = marks.drawable(cells["value"])
        self.shaded.set_array(field)
        path = self.learning.paths[self.setting].get(time, cells[:0])
        if len(path):
            self._draw_path(path, 72 * ax.bbox.width / ax.figure.dpi / field.shape[1])
        if self.learning.diverged(self.setting, time):
            self._beside_title("diverged" if self.learning.runs == 1 else "runs have diverged", "diverged")
        elif len(path):
            steps = captions.count(len(path) - 1, "step")
            self._beside_title(f"greedy path: {steps}", steps)
        if self.learning.has_arrows:
            taken = cells.set_index(["row", "column"]).index.isin(
                list(zip(path["row"], path["column"], strict=True))
            )
            for on_path in (False, True):
                _draw_greedy(ax, cells[taken == on_path], self.learning.actions, on_path)

    def _draw_path(self, path: pd.DataFrame, cell: float) -> None:
        """A ribbon under the arrows, which stops short of the last cell's letter. `cell` is in points."""
        points = path[["column", "row"]].to_numpy(float, copy=True)
        points[-1] -= 0.66 * (points[-1] - points[-2]) / np.abs(points[-1] - points[-2]).max(initial=1)
        ribbon: dict[str, Any] = {"solid_capstyle": "round", "solid_joinstyle": "round", "zorder": 2.6}
        self.ax.plot(*points.T, color=self.style.color, linewidth=max(RIBBON * cell, theme().scale), **ribbon)

    def _beside_title(self, *wordings: str) -> None:
        """The first that fits."""
        place: dict[str, Any] = {"transform": self.title.get_transform(), "ha": "right", "va": "baseline"}
        text = self.ax.text(1, 1, "", color=self.title.get_color(), size=theme().size, **place)
        room = self.ax.bbox.x1 - self.title.get_window_extent().x1
        for words in (*wordings, ""):
            text.set_text(words)
            if text.get_window_extent().width < 0.95 * room:
                return


def _prepare_curves(ax: Axes, learning: MapLearning) -> None:
    experiment = learning.experiment
    whole = [
        ax.plot(one.rows[learning.unit], marks.drawable(one.rows["mean"]))[0] for one in learning.settings
    ]
    ranges.choose(ax, experiment, learning.settings, [])
    ax.set(xlim=(0, 1.03 * learning.times[-1]), ylim=ax.get_ylim(), xlabel=wording.x_label(learning.unit))
    ax.set_title(notation.escape(wording.measure(experiment)))
    scales.integer_axis(ax)
    for line in whole:
        line.remove()


def _draw_curve(ax: Axes, rows: pd.DataFrame, unit: str, style: Style) -> None:
    """Its dot waits at the panel's edge while the curve is beyond it."""
    if len(rows):
        marks.curve(ax, rows[unit], rows, replace(style, dashes=styles.SOLID, weight=1.1), marker="none")
        (low, high), y = ax.get_ylim(), rows["mean"].iloc[-1]
        marker = "v" if y < low else "^" if y > high else "o"
        dot: dict[str, Any] = {"color": style.color, "markersize": 5 * theme().scale, "clip_on": False}
        ax.plot(rows[unit].iloc[-1], np.clip(y, low, high), marker, zorder=3, **dot)


def _explain_waiting_dots(ax: Axes) -> None:
    t = theme()
    for marker, align, rise in (("v", "bottom", 3), ("^", "top", -3)):
        if waiting := [line.get_xydata() for line in ax.lines if line.get_marker() == marker]:
            x, y = np.ravel(waiting[0])
            side = 1 if x < np.mean(ax.get_xlim()) else -1
            place: dict[str, Any] = {"va": align, "ha": "left" if side > 0 else "right", "size": t.small}
            offset = 5 * side * t.scale, rise * t.scale
            ax.annotate("off the scale", (x, y), offset, textcoords="offset points", color=t.muted, **place)


def _name_curves(ax: Axes, learning: MapLearning, time: int, style_of: dict[Series, Style]) -> None:
    """Under their dots, once they are long enough and all stand apart."""
    (low, high), unit = ax.get_ylim(), learning.unit
    recent = {one: one.rows["mean"][one.rows[unit] > 0.4 * learning.times[-1]] for one in learning.settings}
    floors = {one: means.min() for one, means in recent.items()}
    room = 0.11 * (high - low)
    bands = sorted((floors[one] - room, means.quantile(0.97)) for one, means in recent.items())
    apart = (
        all(below[1] < above[0] for below, above in pairwise(bands))
        and low < bands[0][0] < bands[-1][0] < high
    )
    for one, floor in floors.items() if apart and time > 0.4 * learning.times[-1] else ():
        name, color = wording.label(one.setting, learning.keys, 40), styles.legible(style_of[one].color)
        text = ax.text(time, floor - 0.15 * room, name, color=color, ha="right", va="top", size=theme().size)
        text.set_visible(text.get_window_extent().x0 > ax.bbox.x0)


def map_scene(result: Result, frames: Result) -> Scene:
    """Draws the tables of `rlcore.experiment.map_frames`."""
    t, learning = theme(), MapLearning(frames)
    settings, unit, times = learning.settings, learning.unit, learning.times
    figure, axes, curves, bar = _panels(len(settings), *grids.cells_of(frames["grid"]).shape)
    varying = [key for key in learning.keys if len(distinct((one.setting for one in settings), key)) > 1]
    style_of = styles_of([Facet({}, settings, varying)])
    scale, scale_label = _colour_scale(learning)
    panels = [_Map(ax, learning, one, style_of[one], scale) for ax, one in zip(axes, settings, strict=True)]
    key = figure.colorbar(panels[0].shaded, bar, orientation="horizontal", label=scale_label)
    key.outline.set_visible(False)
    _prepare_curves(curves, learning)
    if learning.has_arrows:
        arrow = Line2D([], [], color=t.ink, marker=r"$\rightarrow$", linestyle="none", ms=9 * t.scale)
        labels.key(figure, arrow, "greedy action" + ", larger where more runs agree" * (learning.runs > 1))
    elif learning.actions:
        omission(figure, "too many cells to show actions")
    if (total := frames["selection"]["settings"].iloc[0]) > len(settings):
        omission(figure, f"{len(settings)} of {total:,} settings")

    def draw(time: int) -> None:
        for one, panel in zip(settings, panels, strict=True):
            panel.draw(time)
            _draw_curve(curves, one.rows[one.rows[unit] <= time], unit, style_of[one])
        _name_curves(curves, learning, time, style_of)
        _explain_waiting_dots(curves)

    sample = "One run" if learning.runs == 1 else f"The mean of {learning.runs:,} runs"
    if (epsilon := learning.experiment.shared.get("epsilon")) is not None:
        sample += f" that explore{'s' * (learning.runs == 1)} with {notation.setting('epsilon', epsilon)}"

    def status(time: int) -> str:
        return f"{sample}, after {unit} {time:,} of {times[-1]:,}"

    seconds = min(SECONDS / len(times), 0.6)
    task = wording.task(learning.experiment)
    shown = [Frame(partial(draw, time), status(time), seconds) for time in times]
    return Scene(figure, shown, task and notation.escape(f"Learning on {task}"))


def _joined(phrases: list[str]) -> str:
    """A swept setting's name has a comma of its own."""
    return "; ".join(phrases) if any(", " in phrase for phrase in phrases) else captions.listing(phrases)


def _finding(learning: MapLearning) -> str:
    experiment, unit, last = learning.experiment, learning.unit, learning.times[-1]
    paths = [
        f"{captions.count(steps, 'step')} for {learning.name(one)}"
        for one in learning.settings
        if (steps := learning.steps(one, last))
    ]
    scores = [
        f"{wording.amount(experiment, learning.late_score(one))} for {learning.name(one)}"
        for one in learning.settings
    ]
    span = "At the end" if experiment.measure.cumulative else f"Over the last fifth of the {unit}s"
    lengths = f"After {captions.count(last, unit)}, the greedy path has {_joined(paths)}. " * bool(paths)
    return f"{lengths}{span}, the {wording.measure_in_a_sentence(experiment)} is {_joined(scores)}."


def _what_is_drawn(learning: MapLearning) -> Iterator[str]:
    frames, several = learning.frames, learning.runs > 1
    yield (
        "Shades are the learners’ estimates of state values, and curves the "
        f"{wording.measure_in_a_sentence(learning.experiment)}; both "
        f"show {learning.sample}{', the curves with 95% confidence bands' * several}."
    )
    if several and learning.runs < (runs := frames["selection"]["runs"].iloc[0]):
        yield f"The runs are the first of the result’s {runs:,}."
    action = "most common greedy action" if several else "greedy action"
    if learning.has_arrows:
        yield f"An arrow is a cell’s {action}{', larger where more runs agree' * several}."
    if len(frames["paths"]):
        random = frames["grid"].filter(["slip", "random_move"]).ne(0).any(axis=None)
        likeliest = " and its likeliest outcome" * bool(random)
        start = " from the first of the likeliest starts" * int(frames["grid"]["cell"].eq("S").sum() > 1)
        yield f"A path follows each {action}{likeliest}{start}, and is drawn if it ends the episode."
    yield f"Early {learning.unit}s pass more slowly than later ones."


def map_caption(result: Result, frames: Result) -> Caption:
    learning = MapLearning(frames)
    experiment, finding = learning.experiment, _finding(learning)
    given = ", ".join(captions.setting(key, value) for key, value in experiment.shared.items())
    rest = [*maps.sentences(experiment), *wording.diverged_and_truncated(experiment), given and f"{given}."]
    return Caption(
        " ".join(filter(None, [finding, *_what_is_drawn(learning), *rest])),
        f"{captions.count(len(learning.settings), 'map')} on which "
        f"shades{' and arrows' * learning.has_arrows} form, while learning curves grow at the side. "
        f"{finding}",
    )


ANIMATION = Animation(map_scene, map_caption, "Learning on a map")

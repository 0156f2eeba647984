"""The general figure with a picture of its task, for curves that mean nothing without it."""

from matplotlib.figure import Figure

from rlcore.plots import task_drawing
from rlcore.plots.experiment import caption_text, figure
from rlcore.plots.experiment.series import PlottedExperiment
from rlcore.plots.figures import NARROWEST_PANEL, as_panel_figure
from rlcore.plots.themes import theme
from rlcore.results.result import Result


def draw_with_task(result: Result, inset: tuple[float, float, float, float] | None = None) -> Figure:
    """The task stands above a lone panel. Given the bounds of an `inset`, it stands inside a wide one."""
    drawn, table = as_panel_figure(figure.draw(result)), result.tables.get(task_drawing.PART)
    if table is None or not task_drawing.has_picture(table) or len(drawn.axes) > 1:
        return drawn
    (ax,) = drawn.axes
    if inset and theme().width / theme().scale > 3 * NARROWEST_PANEL:
        task_drawing.task_inset(ax, table, inset)
        return drawn
    if theme().in_deck:
        return drawn
    heights = task_drawing.task_height(table) * theme().scale, drawn.get_figheight()
    grid = drawn.add_gridspec(2, 1, height_ratios=(heights[0], heights[1] - 0.6 * theme().scale))
    ax.set_subplotspec(grid[1])
    task_drawing.draw_task(drawn.add_subplot(grid[0]), table)
    drawn.set_figheight(sum(heights))
    return drawn


def experiment_details(result: Result) -> str:
    """The general caption without its finding: what is drawn, and the settings."""
    return caption_text.details(PlottedExperiment(result))

"""The toolkit that figures are drawn with, from a result's tables alone.

A result's `figure.py` declares `FIGURE`, and perhaps `VIEWS`:

    from rlcore.plots import Caption, View, marks, new_figure, styles

    def draw(result: Result) -> Figure:
        figure, (ax,) = new_figure()
        for method, rows in result.table.groupby("method", sort=False):
            style = styles.method(method)
            marks.curve(ax, rows["episode"], rows, style, style.name)    # the mean, its band, a label
        marks.exact_level(ax, -13, "optimal policy")
        ax.set(xlabel="Episode", ylabel="Return")
        return figure

    def caption(result: Result) -> Caption:
        return Caption("The finding. What is drawn. The settings.", alt="What it looks like.")

    FIGURE = View(draw, caption)

`draw` is called inside the theme. Afterwards the figure is laid out, its panels are lettered, its labels are
placed, and curves that leave a panel or diverge are marked. So `draw` calls no layout function and no
`legend`. Any other matplotlib or seaborn call on the axes is fine, with colours from `styles` and `theme()`.

| name | for |
| --- | --- |
| `new_figure`, `mosaic`, `blank_figure` | a figure of the theme's width |
| `omission` | a few words on what the picture leaves out; always printed |
| `footnote` | a sentence that is printed only where `notes` asks |
| `styles` | `method`, `methods`, `category`, `variant`, `ramp`, `exact`, `neutral`; colour maps |
| `marks` | `curve`, `line`, `points`, `bars`, `exact_curve`, `exact_level`, `exact_points`, `guide`, `mark` |
| `labels` | `label` for any line, `note` beside any point, `key` for a legend entry |
| `scales` | `log_axis`, `percent_axis`, `integer_axis`, `named_ticks`, `limit_y` |
| `grids` | `draw_map`, `draw_values`, `draw_arrows`, `draw_path`, `colour_bar` |
| `task_drawing` | `draw_task` and `task_inset`, from the part `transitions` |
| `EXPERIMENT_FIGURE`, `draw_with_task` | the general figure of a plain experiment |
| `Animation`, `Scene`, `Frame` | what `animation.py` declares; `map_scene` draws learning on a map |
| `notation` | text on figures: `symbol`, `setting`, `escape` |
| `captions` | plain text: `number`, `percent`, `count`, `listing`, `setting`, `method_name` |
| `theme()` | `ink`, `muted`, `faint`, `background`, `size`, `small`, `scale` |

`inspection.problems(figure)` lists text that is clipped, overlaps, is under 7 pt or lacks a glyph. A sub- or
superscript is 70% of its text's size, so one level of them stays at 7 pt, and two do not.
"""

import lazy_loader

# The public names are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

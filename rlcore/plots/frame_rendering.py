"""From a scene to the pixels of its frames. Only what a frame changes is drawn again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.text import Text
from numpy.typing import NDArray

from rlcore.plots import notation
from rlcore.plots.animation import Frame, Scene
from rlcore.plots.appearance import Appearance
from rlcore.plots.rendering import compose

WIDTH = 1920  # pixels
SPARE_LINE = "\n\N{NO-BREAK SPACE}"  # under the heading, it keeps room for the status
BLOCK = 4  # a GIF has half the size, and H.264 needs even sides


def _contents(ax: Axes) -> list[Artist]:
    """In the order in which matplotlib draws them. Titles, axes and the background are no part of them."""
    own = {*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists}
    own |= {*ax.spines.values()} if ax.axison else set()
    return sorted(
        (one for one in ax.get_children() if one in own and one.get_visible()), key=Artist.get_zorder
    )


class Stage:
    """A scene that is laid out. Make and use it inside the theme."""

    def __init__(self, scene: Scene, appearance: Appearance, title: str) -> None:
        self.figure = figure = scene.figure
        figure.heading = title + SPARE_LINE
        compose(lambda: figure, appearance)
        heading = figure.texts[-1]
        left, bottom, _, top = np.divide(heading.get_window_extent().extents, figure.dpi)  # in inches
        heading.set(text=heading.get_text().removesuffix(SPARE_LINE), y=top, va="top")
        self._span = left, figure.get_figwidth() - left
        self.status = self._status_line(bottom, max((frame.status for frame in scene.frames), key=len))
        # A GIF has no controls to show how far it has played.
        self._rule(bottom, figure.theme.faint)
        self.progress = self._rule(bottom, figure.theme.muted)
        figure.update_layout = None
        for ax in figure.panels:
            ax.autoscale_view()
            ax.set_autoscale_on(False)
        figure.set_dpi(WIDTH / figure.get_figwidth() + 1e-9)
        self.canvas = FigureCanvasAgg(figure)
        self._still = {one for ax in figure.panels for one in ax.get_children() if not one.get_animated()}
        self._backgrounds: dict[frozenset[Artist], Any] = {}

    def _status_line(self, bottom: float, longest: str) -> Text:
        """In a size at which the longest fits."""
        figure, size = self.figure, self.figure.theme.size
        place = self._span[0], bottom + 0.42 * size / 72
        status = figure.text(*place, longest, transform=figure.dpi_scale_trans, size=size, va="baseline")
        room = np.ptp(self._span) * figure.dpi / max(status.get_window_extent().width, 1)
        status.set(size=size * min(room, 1), text="")
        return status

    def _rule(self, bottom: float, color: str) -> Line2D:
        width = self.figure.theme.scale
        line = Line2D(self._span, [bottom - 0.01] * 2, linewidth=width, color=color, solid_capstyle="butt")
        line.set_transform(self.figure.dpi_scale_trans)
        self.figure.add_artist(line)
        return line

    @contextmanager
    def showing(self, frame: Frame, played: float = 1) -> Iterator[None]:
        """Meanwhile the figure holds this frame's artists. `played` is the share of the time before it."""
        earlier = {one for ax in self.figure.panels for one in ax.get_children()}
        frame.draw()
        self.status.set_text(notation.polished(frame.status))
        self.progress.set_xdata(np.interp([0, played], [0, 1], self._span))
        yield
        self.status.set_text("")
        for ax in self.figure.panels:
            for artist in {*ax.get_children()} - earlier:
                artist.remove()

    def _foreground(self) -> list[Artist]:
        """In each panel, the lowest artist that changes and all above it."""
        found: list[Artist] = []
        for contents in map(_contents, self.figure.panels):
            changing = (place for place, artist in enumerate(contents) if artist not in self._still)
            found += contents[next(changing, len(contents)) :]
        return [*found, self.progress, self.status]

    def pixels(self) -> NDArray[np.uint8]:
        """(height, width, RGBA) of the frame that is showing."""
        foreground = self._foreground()
        if (lifted := frozenset(self._still.intersection(foreground))) not in self._backgrounds:
            for artist in foreground:
                artist.set_visible(False)
            self.canvas.draw()
            self._backgrounds[lifted] = self.canvas.copy_from_bbox(self.figure.bbox)
            for artist in foreground:
                artist.set_visible(True)
        self.canvas.restore_region(self._backgrounds[lifted])
        for artist in foreground:
            self.figure.draw_artist(artist)
        pixels = np.asarray(self.canvas.buffer_rgba())
        return pixels[len(pixels) % BLOCK :].copy()

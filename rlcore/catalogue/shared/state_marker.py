"""Marking the present state in a picture of the task."""

import numpy as np
from matplotlib.axes import Axes

from rlcore.plots import theme
from rlcore.tasks import Floats


def label_places(ax: Axes, labels: list[str]) -> Floats:
    """(labels, 2): where they stand, as shares of the panel. Of equal texts, the largest is a state's."""
    texts = {text.get_text(): text for text in sorted(ax.texts, key=lambda text: text.get_fontsize())}
    found = (texts[label] for label in labels)
    return np.array([(text.get_transform() - ax.transAxes).transform(text.get_position()) for text in found])


def mark_state(ax: Axes, place: Floats, diameter: float, color: str) -> None:
    """A translucent disc. Its diameter is in points, before the theme's scale."""
    disc = {"color": color, "alpha": 0.45, "markersize": diameter * theme().scale, "markeredgewidth": 0}
    ax.plot(*place, "o", transform=ax.transAxes, clip_on=False)[0].set(zorder=9, **disc)

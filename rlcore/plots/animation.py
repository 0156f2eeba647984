"""What a result's `animation.py` declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rlcore.plots.captions import Caption
from rlcore.plots.figures import PanelFigure
from rlcore.results.result import Result


class Frame(NamedTuple):
    draw: Callable[[], object]
    """Adds this frame's artists to the panels, and may change those that were made with `animated=True`."""
    status: str = ""
    """A line under the title that says where we are. Escape a user's text first."""
    seconds: float = 0.1


class Scene(NamedTuple):
    figure: PanelFigure
    """What all frames share, with the panels' limits. It is laid out once."""
    frames: Sequence[Frame]
    heading: str = ""
    """What to conclude, to stand above the frames in place of the animation's title."""


@dataclass(frozen=True)
class Animation:
    """Assign one to `ANIMATION` in `animation.py`. Its functions take the result, and then its frames.

    The frames are a `Result` too, with the tables of `frames.py`. Without that file, `frames.table` is the
    result's main table.
    """

    draw: Callable[[Result, Result], Scene]
    """Called inside the theme, as a view's is."""
    caption: Callable[[Result, Result], Caption]
    title: str | None = None
    """Stands above every frame. A title that the user wrote in the experiment file comes first."""

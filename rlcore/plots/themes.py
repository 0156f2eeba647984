"""The themes, and the context in which one is in force."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from threading import RLock
from typing import Any

import matplotlib as mpl
from cycler import cycler

from rlcore.plots.appearance import Appearance, font_family

SMALLEST = 7  # points
DPI = 300
LEADING = 1.2  # of text with several lines; the serif face's own is far looser

# Told apart with red-green colour blindness, and strong enough to colour text.
HUES = ("blue", "orange", "green", "purple", "gold", "sky", "wine", "slate")
ON_LIGHT = ("#1b4fb3", "#d55e00", "#009e73", "#9750a6", "#a67c00", "#2a92c9", "#80183f", "#5f6b76")
ON_DARK = ("#6b9bff", "#ff9147", "#4fdcb0", "#d59be3", "#ecc94b", "#8fd8ff", "#f0709c", "#aab4be")

SERIF, SANS = "STIXGeneral", "DejaVu Sans"
MATH_FONTS = {SERIF: "stix", SANS: "dejavusans", "DejaVu Serif": "dejavuserif"}


@dataclass(frozen=True)
class Theme:
    width: float
    """Of a figure, in inches."""
    font: str
    size: float
    """Of titles and axis labels, in points. Their subscripts are then at least 7 pt."""
    small: float
    """Of ticks, direct labels and notes."""
    scale: float
    """Multiplies every length given in points or inches, such as a line's width."""
    dark: bool = False
    ink: str = "#1a1a1a"
    muted: str = "#666666"
    """For text and lines of second rank."""
    faint: str = "#e4e4e4"
    """For grid lines and shaded areas."""
    background: str = "#ffffff"
    tallest: float = 9
    """In inches, for a page or a slide. The panels of a taller figure are flattened."""
    slide: bool = False
    in_deck: bool = False
    """The slide has a title of its own, and the deck can show the task on another."""

    def hue(self, name: str) -> str:
        """One of HUES."""
        return (ON_DARK if self.dark else ON_LIGHT)[HUES.index(name)]


# The sans-serif face runs a quarter wider, so it is set smaller for its scale.
THEMES = {
    "paper": Theme(6.5, SERIF, 10, 9, 1),
    "slides": Theme(12, SANS, 14, 12, 1.5, tallest=6.75, slide=True),
    "dark": Theme(8, SANS, 10, 9, 1.2, True, "#e9edf1", "#a3adb8", "#343b45", "#14181d"),
}

_CURRENT: ContextVar[Theme | None] = ContextVar("theme", default=None)
_LOCK = RLock()  # matplotlib's settings are global


def theme() -> Theme:
    """The theme in force."""
    return _CURRENT.get() or THEMES["paper"]


class InDeck(Appearance):
    """A figure between a slide's title and its conclusion. The slide enlarges it, and so its text."""

    tallest: float


def theme_of(appearance: Appearance) -> Theme:
    base = THEMES[appearance.theme]
    if isinstance(appearance, InDeck):
        base = replace(base, tallest=appearance.tallest, in_deck=True)
    font = font_family(appearance.font) if appearance.font else base.font
    return replace(base, width=appearance.width or base.width, font=font)


@contextmanager
def themed(chosen: Theme) -> Iterator[None]:
    """Put a theme in force, in place of the user's own matplotlib settings."""
    if _CURRENT.get() is chosen:
        yield
        return
    import seaborn as sns  # slow to load, and listing a result's figures does not need it

    with _LOCK, mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(sns.axes_style("ticks") | _parameters(chosen))
        token = _CURRENT.set(chosen)
        try:
            yield
        finally:
            _CURRENT.reset(token)


def _fonts(font: str) -> dict[str, Any]:
    # The later families supply glyphs that the first one lacks.
    families = {"font.family": list(dict.fromkeys([font, SERIF, SANS]))}
    if font in MATH_FONTS:
        return families | {"mathtext.fontset": MATH_FONTS[font]}
    name = font.replace("-", r"\-")  # in a font pattern, a hyphen starts the size
    faces = {"rm": "", "sf": "", "cal": ":italic", "it": ":italic", "bf": ":bold", "bfit": ":italic:bold"}
    custom = {f"mathtext.{face}": name + style for face, style in faces.items()}
    return families | custom | {"mathtext.fontset": "custom", "mathtext.fallback": "stix"}


def _parameters(t: Theme) -> dict[Any, Any]:
    ticks = {"color": t.muted, "labelcolor": t.ink, "labelsize": t.small, "major.pad": 2.5 * t.scale}
    ticks |= {"major.size": 3 * t.scale, "major.width": 0.6 * t.scale}
    ticks |= {"minor.size": 1.7 * t.scale, "minor.width": 0.4 * t.scale}
    return {
        **_fonts(t.font),
        **{f"{axis}tick.{key}": value for axis in "xy" for key, value in ticks.items()},
        **dict.fromkeys(["figure.facecolor", "axes.facecolor"], t.background),
        **dict.fromkeys(["text.color", "axes.labelcolor", "lines.color", "hatch.color"], t.ink),
        **dict.fromkeys(["axes.titlesize", "axes.labelsize", "figure.labelsize"], t.size),
        **dict.fromkeys(["font.size", "legend.fontsize"], t.small),
        "axes.edgecolor": t.muted,
        "axes.linewidth": 0.6 * t.scale,
        "axes.labelpad": 3 * t.scale,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlepad": 6 * t.scale,
        "axes.titley": 1.0,  # a fixed height saves measuring the axes at every draw
        "axes.xmargin": 0.02,
        "axes.formatter.useoffset": False,
        "axes.formatter.use_mathtext": False,
        "axes.formatter.limits": (-5, 7),
        "axes.prop_cycle": cycler(color=[t.hue(name) for name in HUES]),
        "grid.color": t.faint,
        "grid.linewidth": 0.5 * t.scale,
        "lines.linewidth": 1.3 * t.scale,
        "lines.markersize": 3.8 * t.scale,
        "lines.markeredgewidth": 0.8 * t.scale,
        "patch.edgecolor": t.ink,
        "patch.force_edgecolor": False,
        "patch.linewidth": 0.7 * t.scale,
        "hatch.linewidth": 0.5 * t.scale,
        "legend.frameon": False,
        "legend.handlelength": 2.8,
        "legend.columnspacing": 1.4,
        "legend.handletextpad": 0.5,
        "legend.labelspacing": 0.3,
        "image.cmap": "viridis",
        "text.hinting": "no_hinting",  # so text has one width at every resolution, and in every format
        "savefig.dpi": DPI,
        "pdf.fonttype": 42,
        "ps.fonttype": 42,
        "svg.hashsalt": "rlcore",
    }

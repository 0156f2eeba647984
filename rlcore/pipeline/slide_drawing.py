"""The job that draws one figure for the decks."""

import gc
from pathlib import Path
from typing import Any

from rlcore.pipeline import keys
from rlcore.pipeline.drawing import metadata_of
from rlcore.plots.rendering import encode
from rlcore.plots.themes import InDeck
from rlcore.results import ownership
from rlcore.results.files import atomic_write
from rlcore.results.storage import read_result
from rlcore.runner import figures
from rlcore.runner.lookup import ResultCode

# In inches. A slide shows it 12⅓ wide, so the theme's ticks of 12 points become 16, and its labels 19.
WIDTH, HEIGHT = 9, 3.75


def figure(
    table: str, png: str, metadata: str, appearance: dict[str, Any], code_key: str, font_key: str
) -> None:
    """The PNG file's name says which view this is, and at which zoom."""
    name, _, zoom = Path(png).stem.partition("@")
    result, view, size = read_result(Path(table)), name.partition(".")[2], 100 / int(zoom or 100)
    style = InDeck(**appearance | {"width": round(WIDTH * size, 1), "tallest": HEIGHT * size})
    drawn = figures.render(result, style, view)
    images = {suffix: encode(drawn, suffix, style) for suffix in ("pdf", "png")}
    about = metadata_of(result, view, {})
    keys.require_key(ResultCode.of(result), "figure", code_key)
    if keys.font_key(style.font) != font_key:
        raise keys.changed_during_run(style.font)
    for suffix, data in images.items():
        ownership.write(Path(png).with_suffix(f".{suffix}"), data)
    atomic_write(Path(metadata), about.to_json())
    del drawn
    gc.collect(1)  # a figure is a cycle of few objects, which hold tens of megabytes of pixels

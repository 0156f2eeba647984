"""The job that draws a result's animation, and writes its caption."""

from pathlib import Path
from typing import Any

from rlcore.pipeline import keys
from rlcore.pipeline.animation_files import FORMATS
from rlcore.pipeline.drawing import image_paths
from rlcore.pipeline.record import is_recorded_figure
from rlcore.plots.appearance import Appearance
from rlcore.publish.metadata import Metadata
from rlcore.results import ownership
from rlcore.results.files import atomic_write
from rlcore.results.storage import read_result
from rlcore.runner.animations import Movie, animation_of
from rlcore.runner.lookup import ResultCode


def describe(name: str, study: str, folder: str) -> dict[str, Any]:
    animation_of(code := ResultCode(name, study, Path(folder)))
    return keys.describe_code(code, "animation")


def animation(
    table: str,
    frames: str,
    code_key: str,
    appearance: dict[str, Any],
    font_key: str,
    gif: str,
    metadata: str,
    root: str,
) -> None:
    result = read_result(Path(table))
    movie = Movie(result, read_result(Path(frames)), Appearance(**appearance))
    paths, caption = image_paths(Path(gif).parent, result.name, FORMATS), movie.caption
    topic, order = result.settings["topic"], result.settings.get("order")
    about = Metadata(result.name, movie.title, topic, caption.text, caption.alt, [], paths, order)
    # Pixels differ between platforms, and a build must not change a committed GIF that is up to date.
    recorded = is_recorded_figure(Path(gif), result, appearance, Path(root))
    files = movie.encode(*(suffix for suffix in FORMATS if not (recorded and suffix == "gif")))
    keys.require_key(ResultCode.of(result), "animation", code_key)
    keys.require_font(appearance["font"], font_key)
    for suffix, data in files.items():
        ownership.write(Path(paths[suffix]), data, result.name)
    atomic_write(Path(metadata), about.to_json())

"""The job that draws one figure of a result, and writes its caption."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rlcore.pipeline import keys
from rlcore.pipeline.record import is_recorded_figure
from rlcore.plots.appearance import Appearance
from rlcore.plots.rendering import encode
from rlcore.publish.latex import snippet
from rlcore.publish.metadata import Metadata
from rlcore.results import ownership
from rlcore.results.book import book_views
from rlcore.results.files import atomic_write, figure_name
from rlcore.results.result import MAIN, Result
from rlcore.results.storage import read_result
from rlcore.runner import figures
from rlcore.runner.lookup import ResultCode


def describe(
    name: str, study: str, folder: str | None, settings: dict[str, Any], parts: list[str]
) -> dict[str, Any]:
    code = ResultCode(name, study, Path(folder) if folder else None)
    description = keys.describe_code(code, "figure")
    return description | {"views": list(filter(None, figures.views_of(code, settings, parts)))}


def metadata_of(result: Result, view: str, images: dict[str, str]) -> Metadata:
    """Of one figure, without the result's claims or other views."""
    caption, title = figures.describe(result, view), result.settings["title"] or result.name
    if view != MAIN:
        title = figures.views(result)[view].title or f"{title}: {view}"
    topic, order = result.settings["topic"], result.settings.get("order")
    book = [entry for entry, shown_by in book_views(result.settings).items() if shown_by == view]
    return Metadata(result.name, title, topic, caption.text, caption.alt, [], images, order, view, book=book)


def image_paths(folder: Path, figure: str, formats: Iterable[str]) -> dict[str, str]:
    return {suffix: (folder / f"{figure}.{suffix}").as_posix() for suffix in formats}


def images_of(
    result: Result, appearance: dict[str, Any], formats: list[str], view: str = MAIN
) -> dict[str, bytes]:
    style = Appearance(**appearance)
    drawn = figures.render(result, style, view)
    # Always in one order, since saving in one format may leave its mark on the next.
    return {suffix: encode(drawn, suffix, style) for suffix in sorted(formats, key="pdf svg png".find)}


def draw(
    result: Result, view: str, appearance: dict[str, Any], folder: Path, root: Path = Path()
) -> dict[Path, bytes]:
    """The images in the formats asked for, and in any other that is here already and would go stale."""
    name, earlier = figure_name(result.name, view), ownership.written(folder, result.name)
    paths = {suffix: folder / f"{name}.{suffix}" for suffix in ("pdf", "svg", "png")}
    formats = [suffix for suffix, path in paths.items() if suffix in appearance["formats"] or path in earlier]
    # Pixels differ between platforms, and a build must not change a committed figure that is up to date.
    if view == MAIN and "png" in formats and is_recorded_figure(paths["png"], result, appearance, root):
        formats.remove("png")
    return {paths[suffix]: data for suffix, data in images_of(result, appearance, formats, view).items()}


def remove_former_views(result: Result, folder: Path) -> None:
    current = {figure_name(result.name, view) for view in figures.views(result)}
    for path in ownership.written(folder, result.name):
        if path.stem not in current:
            ownership.remove(path)


def figure(
    table: str,
    code_key: str,
    appearance: dict[str, Any],
    font_key: str,
    latex: str,
    metadata: str,
    root: str,
) -> None:
    """The images go beside the LaTeX file, whose name says which view this is."""
    result, folder = read_result(Path(table)), Path(latex).parent
    view = Path(latex).stem.partition(".")[2]
    about = metadata_of(result, view, image_paths(folder, Path(latex).stem, appearance["formats"]))
    files = draw(result, view, appearance, folder, Path(root)) | {Path(latex): snippet(about).encode()}
    keys.require_key(ResultCode.of(result), "figure", code_key)
    keys.require_font(appearance["font"], font_key)
    for path, data in files.items():
        ownership.write(path, data, result.name)
    atomic_write(Path(metadata), about.to_json())
    if view == MAIN:
        remove_former_views(result, folder)

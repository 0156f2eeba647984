"""A result's page, and the files that it shows and offers."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from PIL import Image, ImageOps

from rlcore.publish.metadata import Metadata
from rlcore.publish.site.documents import method_anchors
from rlcore.publish.site.learners import learners_of, shown_path
from rlcore.publish.site.templating import render
from rlcore.runner.experiments import ValidatedExperiment
from rlcore.runner.lookup import Role
from rlcore.sources.digests import module_file

THUMBNAIL, MARGIN = (496, 316), 12  # pixels: about twice the size at which it is shown


@dataclass(frozen=True)
class Origin:
    """How a result came about."""

    command: str
    animation_command: str
    preset: str
    seed: int
    accepted: bool  # it comes from the record, and was not built here
    edited: bool  # its experiment file has changed since


def _thumbnail(image: Image.Image) -> bytes:
    image = image.convert("RGB")
    background: Any = image.getpixel((0, 0))
    image = ImageOps.pad(image, THUMBNAIL, Image.Resampling.LANCZOS, color=background)
    image = ImageOps.expand(image, MARGIN, background)
    image.save(encoded := io.BytesIO(), "webp", quality=80, method=2)
    return encoded.getvalue()


def _inputs(experiment: ValidatedExperiment) -> list[Path]:
    """The experiment file, and the files that it names. What a user's code reads may be private."""
    typed = (file := Path(experiment.source)).read_text("utf-8")
    read = (Path(name) for name in sorted(experiment.dependencies.files))
    return list(dict.fromkeys([file, *(path for path in read if path.name in typed and path.is_file())]))


def _code(experiment: ValidatedExperiment) -> list[Path]:
    """The result's own, without the code that all plain experiments share."""
    code = experiment.code
    modules = [*(code.built_in_module(role) for role in get_args(Role)), code.named_figure()]
    built_in = (module_file(name) for name in modules if name and name.startswith("rlcore.catalogue."))
    return list(filter(None, [*map(code.own_file, get_args(Role)), *built_in]))


def result_page(
    about: Metadata,
    animation: Metadata | None,
    files: Mapping[str, bytes],
    experiment: ValidatedExperiment,
    origin: Origin,
) -> tuple[str, dict[str, bytes]]:
    """The page's Markdown, and `files` with its further ones. Files go by their paths in the site."""
    files, sizes = dict(files), {}
    for one in (about, *about.views):
        if png := files.get(f"figures/{one.figure}.png"):
            sizes[one.figure] = (image := Image.open(io.BytesIO(png))).size
            if one.book or not one.view:
                files[f"thumbnails/{one.figure}.webp"] = _thumbnail(image)
    if animation:
        with Image.open(io.BytesIO(files[f"figures/{about.name}.gif"])) as frames:
            frames.seek(getattr(frames, "n_frames", 1) - 1)  # the last one has the conclusion
            frames.convert("RGB").save(poster := io.BytesIO(), "webp", quality=80)
        files[f"thumbnails/{about.name}/poster.webp"] = poster.getvalue()
    learners = learners_of(experiment)
    inputs = {shown_path(path): path.read_bytes() for path in _inputs(experiment)}
    code = {shown_path(path): path.read_bytes() for path in _code(experiment)}
    files |= {f"files/{name}": data for name, data in (inputs | code).items()}
    page = render(
        "result.md",
        about=about,
        animation=animation,
        origin=origin,
        files=files,
        sizes=sizes,
        tables=[name for name in files if name.startswith("results/")],
        inputs=inputs,
        code=code,
        learners=learners,
        anchors=method_anchors(),
    )
    return page, files

"""From a result and its frames to an animation's files and caption."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path

import rlcore.plots.backend  # noqa: F401

# isort: split
from rlcore.errors import InputError
from rlcore.plots import glyphs, notation
from rlcore.plots.animation import Animation, Frame, Scene
from rlcore.plots.appearance import Appearance
from rlcore.plots.captions import Caption
from rlcore.plots.frame_rendering import Stage
from rlcore.plots.themes import theme_of, themed
from rlcore.plots.video import RATE, WRITERS
from rlcore.results.result import Result
from rlcore.runner.lookup import ResultCode
from rlcore.runner.titles import users_title
from rlcore.runner.video_library import require_pyav

MOST_FRAMES, MOST_SECONDS = 500, 120
FIRST_HELD, LAST_HELD = 1.5, 4  # seconds, at least


def animation_of(code: ResultCode) -> Animation:
    if not isinstance(animation := getattr(code.load("animation"), "ANIMATION", None), Animation):
        raise InputError(f"{code.own_file('animation')}: write ANIMATION = Animation(draw, caption).")
    return animation


def _ticks(frames: Sequence[Frame]) -> list[int]:
    """How long each frame is shown, in frames of the video."""
    seconds = [frame.seconds for frame in frames]
    if not 2 <= len(frames) <= MOST_FRAMES or not sum(seconds) <= MOST_SECONDS:
        raise InputError(
            f"the animation has {len(frames):,} frames and lasts {sum(seconds):g} s. Give it 2 to "
            f"{MOST_FRAMES} frames, and at most {MOST_SECONDS} s."
        )
    seconds[0], seconds[-1] = max(seconds[0], FIRST_HELD), max(seconds[-1], LAST_HELD)
    return [max(1, round(one * RATE)) for one in seconds]


@dataclass(frozen=True)
class Movie:
    """A result's animation. It is drawn when it is shown or saved."""

    result: Result
    frames: Result = field(repr=False)
    """The tables that it is drawn from."""
    appearance: Appearance = field(repr=False)

    @cached_property
    def _animation(self) -> Animation:
        return animation_of(ResultCode.of(self.result))

    @property
    def title(self) -> str:
        result = self.result
        return users_title(result) or self._animation.title or result.settings["title"] or result.name

    @property
    def caption(self) -> Caption:
        with ResultCode.of(self.result).reporting_mistakes():
            return self._animation.caption(self.result, self.frames)

    @contextmanager
    def staged(self) -> Iterator[tuple[Stage, Sequence[Frame]]]:
        """The scene, laid out and inside its theme."""
        # A width that was chosen for a page does not suit a screen.
        code, appearance = ResultCode.of(self.result), self.appearance.model_copy(update={"width": None})
        with themed(theme_of(appearance)), glyphs.unreported(), code.reporting_mistakes():
            scene = self._animation.draw(self.result, self.frames)
            if not (isinstance(scene, Scene) and all(isinstance(one, Frame) for one in list(scene.frames))):
                raise InputError(
                    f"{code.own_file('animation')}: draw must return Scene(figure, [Frame(...), …])."
                )
            _ticks(scene.frames)
            stated = not users_title(self.result) and scene.heading
            yield Stage(scene, appearance, stated or notation.escape(self.title)), scene.frames

    def encode(self, *formats: str) -> dict[str, bytes]:
        """The files' contents, by format. Each frame is drawn once for all of them."""
        if "mp4" in formats:
            require_pyav()
        with self.staged() as (stage, frames):
            ticks = _ticks(frames)
            writers = {name: WRITERS[name](ticks) for name in formats}
            for place, frame in enumerate(frames):
                with stage.showing(frame, sum(ticks[:place]) / sum(ticks[:-1])):
                    if place in (0, len(frames) - 1):
                        glyphs.require(stage.figure, self.result.name)
                    pixels = stage.pixels()
                for writer in writers.values():
                    writer.add(pixels)
        return {name: writer.finish() for name, writer in writers.items()}

    def save(self, *paths: str | Path) -> None:
        """Write it to each of these files, whose names end in .gif or .mp4."""
        formats = {Path(path): Path(path).suffix.lower()[1:] for path in paths}
        for path, name in formats.items():
            if name not in WRITERS or not path.parent.is_dir():
                raise InputError(f"{path}: name a .gif or .mp4 file, in a folder that exists.")
        encoded = self.encode(*formats.values())
        for path, name in formats.items():
            path.write_bytes(encoded[name])

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        data = b64encode(self.encode("gif")["gif"]).decode()
        return f'<img src="data:image/gif;base64,{data}" alt="{escape(self.caption.alt)}">'

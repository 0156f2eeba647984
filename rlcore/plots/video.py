"""GIF and MP4 files under a size limit. Each writer is given the frames one at a time."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rlcore.errors import InputError
from rlcore.plots.palette import palette_of

LARGEST = 5_000_000  # bytes
RATE = 20  # frames a second, of which every duration is a whole number
RGB = 0xFFFFFF  # the colour's bits, in a pixel read as one little-endian number
UNCHANGED = 255  # the palette's transparent entry
EXACT_COLOURS = 96  # the commonest have entries of their own
FEWEST_FRAMES = 8
SIGNATURE = "Drawn by rlcore"
Pixels = NDArray[np.uint8]  # (height, width, RGBA)


class GifWriter:
    """At half the size. All frames share one palette, without dithering, so nothing flickers."""

    def __init__(self, ticks: list[int]) -> None:
        self.ticks = ticks
        self.last: Any = None
        self.changes: list[tuple[NDArray[np.uint8], NDArray[np.uint32]]] = []  # where, as bits, and to what

    def add(self, pixels: Pixels) -> None:
        image = Image.frombuffer("RGBX", pixels.shape[1::-1], pixels, "raw", "RGBX", 0, 1).reduce(2)
        colours = np.asarray(image).view("<u4")[..., 0] & RGB
        changed = colours != self.last if self.changes else np.ones(colours.shape, bool)
        self.changes.append((np.packbits(changed), colours[changed]))
        self.last = colours

    def finish(self) -> bytes:
        """A file that would be too large keeps only every second frame, or third, and so on."""
        counts = np.zeros(RGB + 1, np.float32)
        for _, colours in self.changes:
            distinct, amounts = np.unique(colours, return_counts=True)
            counts[distinct] += amounts
        used, entry_of = np.flatnonzero(counts).astype(np.uint32), np.zeros(RGB + 1, np.uint8)
        # Close shades of a colour scale would else be merged, to make room for the edges of text.
        flat, others = np.split(used[np.argsort(-counts[used], kind="stable")], [EXACT_COLOURS])
        palette, entry_of[flat] = (
            flat.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes(),
            range(len(flat)),
        )
        if len(others):
            rest, entries = palette_of(others, counts[others], UNCHANGED - len(flat))
            palette, entry_of[others] = palette + rest, entries + len(flat)
        stride = 1
        while len(data := self._encoded(palette.ljust(768, b"\0"), entry_of, stride)) >= LARGEST:
            stride = max(stride + 1, -(-stride * len(data) // LARGEST))
            if len(self.ticks) // stride < FEWEST_FRAMES:
                raise InputError(
                    f"the GIF would exceed {LARGEST // 10**6} MB, even with {FEWEST_FRAMES} frames. "
                    "Draw less detail, or change less of it in each frame."
                )
        return data

    def _encoded(self, palette: bytes, entry_of: NDArray[np.uint8], stride: int) -> bytes:
        kept = sorted({*range(0, len(self.ticks), stride), len(self.ticks) - 1})
        entries, shown = np.full((2, *self.last.shape), UNCHANGED, np.uint8)
        images = []
        for number, (bits, colours) in enumerate(self.changes):
            entries.ravel()[np.unpackbits(bits, count=entries.size).view(bool)] = entry_of[colours]
            if number in kept:
                images.append(image := Image.fromarray(np.where(entries == shown, UNCHANGED, entries)))
                image.putpalette(palette)
                shown[:] = entries
        durations = (np.add.reduceat(self.ticks, kept) * 1000 // RATE).tolist()
        options = {"palette": palette, "optimize": False, "transparency": UNCHANGED, "disposal": 1, "loop": 0}
        options |= {"append_images": images[1:], "duration": durations, "comment": SIGNATURE}
        images[0].save(file := BytesIO(), "gif", save_all=True, **options)
        return file.getvalue()


class Mp4Writer:
    """H.264 in 4:2:0 at a constant frame rate, with the index first: what browsers and presenters play."""

    def __init__(self, ticks: list[int]) -> None:
        import av  # an optional extra

        self.ticks, self.time = iter(ticks), 0
        self.folder = TemporaryDirectory()  # to move the index, FFmpeg reads the file again by its name
        self.path = Path(self.folder.name, "animation.mp4")
        self.container = av.open(str(self.path), "w", options={"movflags": "+faststart"})
        self.container.metadata["comment"] = SIGNATURE
        # The encoder never spends more than its buffer, plus the rate times the duration.
        bits = 8 * LARGEST
        limit = {"bufsize": str(int(0.15 * bits)), "maxrate": str(int(0.8 * bits * RATE / sum(ticks)))}
        options = {"preset": "veryfast", "crf": "22", "bf": "0", "threads": "1", **limit}
        # With AVX-512, x264 otherwise encodes the same frames differently from one run to the next.
        options["x264-params"] = "cpu-independent=1"
        self.stream = self.container.add_stream("libx264", RATE, options)
        self.codec = codec = self.stream.codec_context
        codec.pix_fmt = "yuv420p"
        codec.colorspace = codec.color_primaries = codec.color_trc = codec.color_range = 1  # BT.709, limited

    def add(self, pixels: Pixels) -> None:
        import av

        if not self.time:
            self.codec.height, self.codec.width = pixels.shape[:2]
        frame = av.VideoFrame.from_ndarray(pixels, "rgba").reformat(format="yuv420p", dst_colorspace="ITU709")
        for _ in range(next(self.ticks)):
            frame.pts, self.time = self.time, self.time + 1
            self.container.mux(self.stream.encode(frame))

    def finish(self) -> bytes:
        with self.folder:
            with self.container:
                self.container.mux(self.stream.encode())
            return self.path.read_bytes()


WRITERS: dict[str, type[GifWriter | Mp4Writer]] = {"gif": GifWriter, "mp4": Mp4Writer}

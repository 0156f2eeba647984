from collections import deque
from io import BytesIO

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from rlcore import InputError
from rlcore.plots import video


def encoded(kind, frames, ticks):
    writer = video.WRITERS[kind](ticks)
    for frame in frames:
        writer.add(frame)
    return writer.finish()


def decoded(gif):
    frames = ImageSequence.Iterator(Image.open(BytesIO(gif)))
    return zip(*((np.array(one.convert("RGB")), one.info["duration"]) for one in frames), strict=True)


def squares():
    """A square that moves and comes back, over close shades of green."""
    frames = np.full((4, 64, 160, 4), 255, np.uint8)
    frames[..., 0] = frames[..., 2] = 100 + np.arange(160) // 4
    for frame, x in zip(frames, (0, 40, 80, 0), strict=True):
        frame[16:48, x : x + 32, :3] = 213, 94, 0
    return frames


def noise(count):
    return np.random.default_rng(0).integers(0, 256, (count, 96, 96, 4), np.uint8)


def test_a_gif_keeps_flat_colours_exactly_and_each_frames_duration():
    gif = encoded("gif", squares(), [30, 2, 3, 80])
    pictures, durations = decoded(gif)
    assert np.array_equal(pictures, squares()[:, ::2, ::2, :3])
    assert durations == (1500, 100, 150, 4000)
    assert Image.open(BytesIO(gif)).info["loop"] == 0


def test_what_stays_still_does_not_flicker_among_many_colours():
    frames = noise(5)
    frames[:, :48] = frames[0, :48]
    pictures, _ = decoded(encoded("gif", frames, [1] * 5))
    assert all(np.array_equal(one[:24], pictures[0][:24]) for one in pictures)
    assert len(np.unique(np.reshape(pictures, (-1, 3)), axis=0)) <= 256


def test_a_gif_over_the_limit_drops_frames_but_keeps_its_length_and_its_end(monkeypatch):
    whole, _ = decoded(gif := encoded("gif", noise(40), [2] * 40))
    monkeypatch.setattr(video, "LARGEST", len(gif) // 2)
    pictures, durations = decoded(small := encoded("gif", noise(40), [2] * 40))
    assert len(small) < video.LARGEST and len(pictures) < 40 and sum(durations) == 4000
    assert np.array_equal(pictures[-1], whole[-1])
    monkeypatch.setattr(video, "LARGEST", len(gif) // 20)
    with pytest.raises(InputError, match="would exceed"):
        encoded("gif", noise(40), [2] * 40)


def test_an_mp4_is_what_browsers_and_presenters_play():
    data = encoded("mp4", squares(), [3, 2, 3, 4])
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(BytesIO(data)) as container:
        (stream,) = container.streams
        assert (stream.codec_context.name, stream.codec_context.pix_fmt, stream.average_rate) == (
            "h264",
            "yuv420p",
            20,
        )
        pictures = [frame.to_ndarray(format="rgb24", src_colorspace="ITU709") for frame in container.decode()]
    assert np.abs(np.array(pictures, int) - squares()[..., :3].repeat([3, 2, 3, 4], axis=0)).mean() < 3


def test_an_mp4_has_the_same_bytes_whatever_the_memory_held():
    random, kept, files = np.random.default_rng(0), deque(maxlen=200), set()
    for _ in range(200):
        kept.extend([random.bytes(int(size)) for size in 2 ** random.uniform(4, 19, 60)][::3])
        files.add(encoded("mp4", squares(), [3, 2, 3, 4]))
    assert len(files) == 1


def test_an_mp4_stays_under_the_limit(monkeypatch):
    unlimited = encoded("mp4", noise(40), [1] * 40)
    monkeypatch.setattr(video, "LARGEST", len(unlimited) // 3)
    assert len(encoded("mp4", noise(40), [1] * 40)) < video.LARGEST

"""A small palette for the colours of a picture. A colour is its RGB bytes, read as a little-endian number."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def palette_of(
    colours: NDArray[np.uint32], counts: NDArray[np.floating], size: int
) -> tuple[bytes, NDArray[np.uint8]]:
    """The palette, and each colour's entry in it.

    Pillow groups similar colours, and each group takes its commonest. So flat areas keep theirs.
    """
    order = np.argsort(-counts, kind="stable")
    channels = colours[order].astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    groups = np.asarray(Image.fromarray(channels[None]).quantize(size, Image.Quantize.MAXCOVERAGE))[0]
    _, commonest, entries = np.unique(groups, return_index=True, return_inverse=True)
    entry_of = np.empty(len(colours), np.uint8)
    entry_of[order] = entries
    return channels[commonest].tobytes(), entry_of

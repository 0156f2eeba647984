"""Supervised learning as a task: an episode is one step from a random input, and its reward is the target."""

import numpy as np

from rlcore import Task


def square_wave(inputs: int = 100) -> Task:
    """The target is 1 on the middle half of [0, 1], and 0 elsewhere."""
    x = (np.arange(inputs + 1) + 0.5) / inputs  # the last state is terminal
    transitions = np.zeros((1, inputs + 1, inputs + 1))
    transitions[0, :, inputs] = 1
    return Task.from_arrays(
        transitions,
        1.0 * (abs(x - 0.5) < 0.25),
        start=(x < 1) / inputs,
        coordinates={"x": x},
        ranges={"x": (0, 1)},
        name="square_wave",
    )

"""One run under a fixed behaviour policy, a step at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from rlcore.experiment.by_hand import ByHand
from rlcore.experiment.sampling import sample
from rlcore.tasks.mdp import Floats


class LearnedStep(NamedTuple):
    episode: int  # from 1
    time: int  # from 0 in each episode
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    before: Floats  # the learner's table
    after: Floats


def first_run(learner: ByHand, seed: int, steps: int) -> Iterator[LearnedStep]:
    """Feeds the learner the steps of the driver's first run for this seed, without a step limit."""
    experience = sample(learner.task, learner.behaviour.policy, steps + 1, range(1), seed)
    states, actions, rewards, next_states, ends = (column[:, 0].tolist() for column in experience)
    episode, after = 1, learner.table.copy()
    for at in range(steps):
        time, before, step = learner.time, after, (states[at], actions[at], rewards[at], next_states[at])
        learner.step(*step, actions[at + 1], terminated=ends[at])
        yield LearnedStep(episode, time, *step, ends[at], before, after := learner.table.copy())
        episode += ends[at]

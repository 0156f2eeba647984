"""What a result's `frames.py` declares."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Generic, TypeVar

from rlcore.results.result import Result, Tables
from rlcore.results.settings import ResultSettings

S = TypeVar("S", bound=ResultSettings)


@dataclass(frozen=True)
class Frames(Generic[S]):
    """How the tables behind an animation are computed. Assign one to `FRAMES` in `frames.py`."""

    compute: Callable[[S, Result], Tables]
    """Returns the tables by part, given the result's settings and the result."""
    _: KW_ONLY
    parts: Sequence[str] = ()
    """The names of the tables beside the main one."""
    check: Callable[[S], None] = lambda settings: None
    """Raises InputError for settings that cannot be animated."""
    methods: Sequence[str] = ()
    """The methods that `compute` runs and the result's analysis does not. The cache watches their code."""

"""Stops the main thread's work from another thread, at a point where that leaves nothing broken."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from rlcore.sources.libraries import in_library_folder

RETRY = 0.002  # seconds between looks for such a point
# These keep state for the whole process.
DELICATE = ("contextlib", "rlcore.explore.interruption", "rlcore.explore.worker", "rlcore.sources")


class Cancelled(BaseException):
    """Like KeyboardInterrupt, it passes through `except Exception`."""


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _stack(frame: FrameType) -> list[tuple[str, str]]:
    return [(_module(one), one.f_code.co_name) for one, _ in traceback.walk_stack(frame)]


def _set_up(frame: FrameType) -> str | None:
    """Says so if the frame's thread is loading or compiling, which every later job is spared."""
    stack = _stack(frame)
    if ("rlcore.jit.compiler", "_compile") in stack:
        return "compiling"
    importing = any(function == "_find_and_load" for _, function in stack)
    users = ("rlcore.sources.user_modules", "exec_module") in stack  # it may never end
    return "loading" if importing and not users else None


def setting_up() -> str | None:
    """The same, for any thread."""
    return next(filter(None, map(_set_up, sys._current_frames().values())), None)


def _serializing(frame: FrameType) -> bool:
    """pydantic catches whatever a serializer raises, and may go on with another one."""
    return any(module.startswith("pydantic.") and "dump" in function for module, function in _stack(frame))


def _can_stop(frame: FrameType) -> bool:
    """In rlcore's code or the user's, or waiting for a simulation's threads, which then stop too."""
    module, file = _module(frame), frame.f_code.co_filename
    waiting = (module, frame.f_code.co_name) == ("threading", "wait")
    own = module.startswith("rlcore.") or not (in_library_folder(file) or file.startswith("<"))
    entering = frame.f_back is not None and _module(frame.f_back) == "contextlib"
    delicate = module.startswith(DELICATE) or entering
    return (waiting or own) and not (delicate or _set_up(frame) or _serializing(frame))


class Interruption:
    """For one job."""

    def __init__(self) -> None:
        self.asked = self._running = False
        self._lock = threading.Lock()

    def ask(self) -> None:
        with self._lock:
            self.asked = True
            if self._running:
                signal.setitimer(signal.ITIMER_REAL, RETRY)

    def _try(self, number: int, frame: FrameType | None) -> None:
        if self._running:
            if frame and _can_stop(frame):
                raise Cancelled
            signal.setitimer(signal.ITIMER_REAL, RETRY)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Raises Cancelled in the block, once, soon after `ask`."""
        signal.signal(signal.SIGALRM, self._try)
        with self._lock:
            if self.asked:
                raise Cancelled
            self._running = True
        try:
            yield
        except Exception:
            if self.asked:  # a library may have put its own error in the place of Cancelled
                raise Cancelled from None
            raise
        finally:
            with self._lock:
                self._running = False
                signal.setitimer(signal.ITIMER_REAL, 0)

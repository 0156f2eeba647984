"""A worker's loop: a job in, and lines of JSON out. It exits the moment that the server's pipe closes."""

import gc
import json
import os
import queue
import threading
import time
import traceback
from contextlib import suppress
from contextvars import copy_context
from importlib import import_module
from typing import Any

from rlcore.errors import InputError
from rlcore.experiment.threads import RESOURCES, Resources
from rlcore.explore.interruption import Cancelled, Interruption, setting_up
from rlcore.sources.garbage import collect_seldom

PULSE = 0.15  # seconds between reports of progress
JOBS = "rlcore.explore.jobs"


class _Worker:
    def __init__(self) -> None:
        self._orders, self._replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a user's code can neither read the orders
        os.dup2(2, 1)  # nor print among the replies
        self._queue: queue.SimpleQueue[tuple[dict[str, Any], Interruption]] = queue.SimpleQueue()
        self._replying = threading.RLock()
        self._status: dict[str, Any] | None = None  # while a job is owed an answer

    def _reply(self, message: dict[str, Any]) -> None:
        with self._replying:
            print(json.dumps(message), file=self._replies, flush=True)

    def _listen(self) -> None:
        latest = Interruption()
        for line in self._orders:
            if "cancel" in (order := json.loads(line)):
                latest.ask()
            else:
                self._status = {"doing": "computing"}
                self._queue.put((order, latest := Interruption()))
        os._exit(0)

    def _report(self) -> None:
        while True:
            time.sleep(PULSE)
            with self._replying:
                if self._status:
                    self._reply({"doing": doing} if (doing := setting_up()) else self._status)

    def _progress(self, share: float) -> None:
        self._status = {"doing": "simulating", "share": share}

    def _perform(self, order: dict[str, Any], interruption: Interruption) -> None:
        RESOURCES.set(Resources(progress=self._progress))

        def tell(message: dict[str, Any]) -> None:
            if "doing" in message:
                self._status = message
            else:
                self._reply(message)

        try:
            with suppress(Cancelled), interruption.allowed():
                import_module(JOBS).perform(tell=tell, **order)
        except InputError as error:
            self._reply({"error": str(error)})
        except Exception as error:
            traceback.print_exc()
            self._reply({"error": f"{type(error).__name__}: {error} (the traceback is in the terminal)"})

    def serve(self) -> None:
        for loop in (self._listen, self._report):
            threading.Thread(target=loop, daemon=True).start()
        collect_seldom()
        for module in (JOBS, "rlcore.experiment.analysis", "seaborn"):  # while the browser starts
            import_module(module)
        gc.freeze()  # so that a collection looks only at what the jobs have made
        while True:
            copy_context().run(self._perform, *self._queue.get())
            with self._replying:
                self._status = None
                self._reply({"done": True})
            gc.collect(1)  # a figure is a cycle of few objects, which hold megabytes


def serve() -> None:
    _Worker().serve()

"""Worker processes that outlive a job, and never their parent.

loky's and concurrent.futures' pools do not serve. They cannot send a job to the worker that has its libraries
loaded, nor lend cores to a running job or hear its progress; and the death of one worker fails every job.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from rlcore.errors import InputError
from rlcore.sources.digests import PACKAGE

# What an idle worker imports for each kind of work, a step at a time, so that a job need not wait for all.
AHEAD = {
    "computing": ["pandas", "rlcore.pipeline.computing", "rlcore.experiment.analysis"],
    "drawing": ["pandas", "rlcore.pipeline.drawing", "rlcore.plots.experiment.figure"],
}
# Claims and frames need a part of what tables need, and must leave the drawing worker to the figures.
SHARES_A_WORKER = {"checking": "computing", "framing": "computing", "animating": "drawing"}
# These are not needed until the figures have been listed.
FOR_PICTURES = [
    "seaborn.objects",
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "fontTools.subset",
]
WORKER_VARIABLES = {
    # One thread for linear algebra: its sums then do not depend on the number of cores.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "MPLBACKEND": "agg",  # a worker has no screen or notebook
}


class JobError(Exception):
    """A job failed, for a reason that one message explains."""


class Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(PACKAGE / "pipeline" / "worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | WORKER_VARIABLES,
            text=True,
            start_new_session=True,  # Ctrl-C reaches the parent alone, which then ends its workers
        )
        self.loaded: set[str] = set()
        self.threads = 1  # that Snakemake gave its job
        self._sending = threading.Lock()

    def send(self, **message: Any) -> None:
        with self._sending, suppress(BrokenPipeError):
            print(json.dumps(message, default=os.fspath), file=self.process.stdin, flush=True)

    def receive(self, progress: Callable[[float], None]) -> dict[str, Any]:
        for line in self.process.stdout or ():
            if "progress" not in (message := json.loads(line)):
                return message
            progress(message["progress"])
        return {
            "error": f"its worker was ended (status {self.process.wait()}). Run the same command to resume."
        }


class Pool:
    """Snakemake decides how many jobs run at once. Cores that they leave idle are lent to them."""

    def __init__(self) -> None:
        self.cores = 1
        self.stopped = False
        self._idle: list[Worker] = []
        self._busy: list[Worker] = []
        self._lock = threading.Lock()

    def warm(self, *modules: str, pictures: bool = False) -> None:
        """Have a worker load each of these while other work goes on."""
        with self._lock:
            wanted = [name for name in modules if not any(name in worker.loaded for worker in self._idle)]
            for module in wanted:
                if len(self._idle) < len(modules):
                    self._idle.append(Worker())
                worker = self._idle[-1]
                worker.send(load=AHEAD[module])
                worker.loaded.add(module)
            for worker in self._idle:
                if pictures and "drawing" in worker.loaded:
                    worker.send(load=FOR_PICTURES)

    def call(
        self,
        call: str,
        arguments: dict[str, Any],
        log: str | None = None,
        progress: Callable[[float], None] = lambda share: None,
        threads: int = 1,
    ) -> Any:
        module = call.split(".")[0]
        worker = self._take(SHARES_A_WORKER.get(module, module), threads)
        try:
            worker.send(call=call, arguments=arguments, log=log)
            reply = worker.receive(progress)
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle.append(worker)
                self._lend()
        if self.stopped:
            raise JobError("interrupted. Run the same command to resume.")
        if "error" in reply:
            raise (InputError if reply.get("input") else JobError)(reply["error"])
        return reply["value"]

    def _take(self, module: str, threads: int) -> Worker:
        with self._lock:
            if self.stopped:
                raise JobError("interrupted. Run the same command to resume.")
            alive = [worker for worker in self._idle if worker.process.poll() is None]
            # The one that has this module loaded, and least else.
            alive.sort(key=lambda worker: (module in worker.loaded, -len(worker.loaded)))
            worker = alive.pop() if alive else Worker()
            worker.loaded.add(module)
            worker.threads = threads
            self._idle, self._busy = alive, [*self._busy, worker]
            self._lend()
            return worker

    def _lend(self) -> None:
        for place, worker in enumerate(self._busy):
            worker.send(cores=max(worker.threads, len(range(place, self.cores, len(self._busy)))))

    def stop(self) -> None:
        """Safe in a signal handler."""
        self.stopped = True
        for worker in (*self._busy, *self._idle):
            worker.process.kill()

    def close(self) -> None:
        """A worker would notice its parent's end, but only a moment later."""
        self.stop()
        for worker in (*self._busy, *self._idle):
            worker.process.wait()


@cache
def shared_pool() -> Pool:
    """One for the process. Ctrl-C ends its workers, where Snakemake would wait for their jobs."""
    pool = Pool()
    atexit.register(pool.close)

    def interrupt(number: int, frame: Any) -> None:
        pool.stop()
        raise KeyboardInterrupt

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, interrupt)
    return pool

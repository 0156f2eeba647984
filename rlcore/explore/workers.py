"""The processes that compute and draw, so that the server stays free and any work can be stopped.

A cancelled job is asked to stop, which keeps its worker's libraries and compiled code. If it does not, the
worker is killed.
"""

import asyncio
import json
import os
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rlcore.pipeline.pool import WORKER_VARIABLES
from rlcore.sources.digests import PACKAGE

MOST_WORKERS = 4
GRACE = 1.0  # seconds for a job to stop, after any loading and compiling
LONGEST_LINE = 2**30
# With the server's copy of rlcore, installed or not, and without the working folder's modules.
START = (
    "import sys; home = sys.argv.pop(); home in sys.path or sys.path.insert(0, home); "
    "from rlcore.explore.worker import serve; serve()"
)
Message = dict[str, Any]


@dataclass(eq=False)
class _Job:
    number: int
    work: Message
    replies: asyncio.Queue[Message | None] = field(default_factory=asyncio.Queue)
    cancelled: asyncio.Event = field(default_factory=asyncio.Event)
    finished: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass(eq=False)
class _Worker:
    process: Process
    tab: str = ""  # that it last served, and whose result it holds
    busy: bool = False
    deadline: float = 0

    def _send(self, message: Message) -> None:
        assert self.process.stdin
        self.process.stdin.write(f"{json.dumps(message)}\n".encode())

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()

    async def _stop_when_cancelled(self, job: _Job) -> None:
        await job.cancelled.wait()
        self._send({"cancel": True})
        self.deadline = time.monotonic() + GRACE
        while (left := self.deadline - time.monotonic()) > 0:
            await asyncio.sleep(left)
        self.kill()

    async def perform(self, job: _Job) -> None:
        assert self.process.stdout
        self._send(job.work)
        stopping = asyncio.create_task(self._stop_when_cancelled(job))
        try:
            while (line := await self.process.stdout.readline()).endswith(b"\n"):
                if "done" in (reply := json.loads(line)):
                    return
                if reply.get("doing") in ("loading", "compiling"):  # the next job will need it too
                    self.deadline = time.monotonic() + GRACE
                job.replies.put_nowait(reply)
            status = await self.process.wait()
            job.replies.put_nowait(
                {"error": f"The computation was ended (status {status}). If memory ran out, make it smaller."}
            )
        finally:
            stopping.cancel()


class Workers:
    """One worker serves any number of tabs in turn. Another starts only while all are busy."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._latest: dict[str, _Job] = {}  # by tab
        self._tasks: set[asyncio.Task[None]] = set()
        self._room = asyncio.Semaphore(MOST_WORKERS)

    async def _start(self) -> _Worker:
        process = await asyncio.create_subprocess_exec(
            *[sys.executable, "-P", "-c", START, str(PACKAGE.parent)],
            stdin=PIPE,
            stdout=PIPE,
            env=os.environ | WORKER_VARIABLES,
            limit=LONGEST_LINE,
            start_new_session=True,  # Ctrl-C reaches the server alone, which then ends its workers
        )
        self._workers.append(worker := _Worker(process))
        return worker

    async def warm(self) -> None:
        await self._start()

    async def _take(self, tab: str) -> _Worker:
        self._workers = [worker for worker in self._workers if worker.process.returncode is None]
        idle = [worker for worker in self._workers if not worker.busy]
        worker = max(idle, key=lambda worker: worker.tab == tab) if idle else await self._start()
        worker.tab, worker.busy = tab, True
        return worker

    async def _run(self, tab: str, job: _Job, older: _Job | None) -> None:
        try:
            if older:
                older.cancelled.set()
                await older.finished.wait()
            async with self._room:
                if not job.cancelled.is_set():
                    worker = await self._take(tab)
                    await worker.perform(job)
                    worker.busy = False
        finally:
            job.finished.set()
            job.replies.put_nowait(None)
            if self._latest.get(tab) is job:
                del self._latest[tab]

    async def perform(self, tab: str, number: int, work: Message) -> AsyncGenerator[Message]:
        """The worker's replies. The job is cancelled by a newer one of its tab, or when nobody listens."""
        if (older := self._latest.get(tab)) and older.number > number:  # it was overtaken on its way
            return
        job = self._latest[tab] = _Job(number, work)
        self._tasks.add(task := asyncio.create_task(self._run(tab, job, older)))
        task.add_done_callback(self._tasks.discard)
        try:
            while (reply := await job.replies.get()) and not job.cancelled.is_set():
                yield reply
        finally:
            job.cancelled.set()

    async def close(self) -> None:
        for job in self._latest.values():
            job.cancelled.set()
        for worker in self._workers:
            worker.kill()
        await asyncio.gather(*(worker.process.wait() for worker in self._workers), *self._tasks)

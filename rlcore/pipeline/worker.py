"""A worker's loop: a line of JSON in, a line out. It exits the moment that its parent's pipe closes."""

import errno
import gc
import json
import os
import queue
import sys
import threading
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import Any


def serve() -> None:
    from rlcore.errors import InputError
    from rlcore.experiment.threads import RESOURCES, Resources
    from rlcore.sources.garbage import collect_seldom

    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # nothing that a job prints can get among the replies
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    cores, reported = 1, 0.0

    def listen() -> None:
        nonlocal cores
        for line in sys.stdin:
            if "cores" in (message := json.loads(line)):
                cores = message["cores"]
            else:
                requests.put(message)
        os._exit(0)

    def reply(**message: Any) -> None:
        print(json.dumps(message), file=replies, flush=True)

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() > reported + 0.5:
            reported = time.monotonic()
            reply(progress=share)

    threading.Thread(target=listen, daemon=True).start()
    RESOURCES.set(Resources(lambda: cores, progress))
    collect_seldom()
    to_import: list[str] = []
    while True:
        if to_import and requests.empty():
            with suppress(Exception):  # the job that needs it will say what is wrong
                import_module(to_import.pop(0))
            continue
        if "load" in (request := requests.get()):
            to_import += request["load"]
            continue
        try:
            reply(value=_perform(**request))
        except InputError as error:
            reply(error=str(error), input=True)
        except Exception as error:
            reply(error=_explained(error, request["log"]))
        if request["call"] in ("drawing.figure", "animating.animation"):
            gc.collect(1)  # a figure is a cycle of few objects, which hold tens of megabytes of pixels


def _perform(call: str, arguments: dict[str, Any], log: str | None) -> Any:
    module, name = call.split(".")
    with (
        Path(log or os.devnull).open("w", encoding="utf-8") as file,
        redirect_stdout(file),
        redirect_stderr(file),
    ):
        try:
            return getattr(import_module(f"rlcore.pipeline.{module}"), name)(**arguments)
        except Exception:
            traceback.print_exc()
            raise


def _explained(error: Exception, log: str | None) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"cannot write {error.filename or log}: {error.strerror}. Free space, then run the same command."
        )
    return f"{type(error).__name__}: {error}" + (f" (the traceback is in {log})" if log else "")


if __name__ == "__main__":
    # The parent's copy of rlcore, installed or not.
    if (home := str(Path(__file__).parents[2])) not in sys.path:
        sys.path.insert(0, home)
    serve()

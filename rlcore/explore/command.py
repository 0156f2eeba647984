"""Starts the explorer on this machine's loopback address, and runs it until Ctrl-C."""

import asyncio
import os
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from typing import Any

import uvicorn

from rlcore.errors import InputError
from rlcore.explore.offers import Offers
from rlcore.explore.server import application
from rlcore.explore.workers import Workers
from rlcore.pipeline.config import read_config

HOST, USUAL_PORT = "127.0.0.1", 8765


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    if port is not None and not 0 <= port < 2**16:
        raise InputError(f"--port: must be from 0 to 65535, not {port}.")
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        raise InputError(
            f"--port {port}: {os.strerror(error.errno or 0)}. Give another port, or leave the option out."
        ) from None


class _Server(uvicorn.Server):
    def __init__(self, offers: Offers, token: str) -> None:
        self.workers = Workers()
        app = application(offers, self.workers, token)
        super().__init__(uvicorn.Config(app, log_level="error", lifespan="off", timeout_graceful_shutdown=2))

    async def startup(self, sockets: Any = None) -> None:
        await self.workers.warm()
        await super().startup(sockets)

    async def shutdown(self, sockets: Any = None) -> None:
        """The workers go first, since uvicorn waits for the answers that they owe."""
        await self.workers.close()
        await super().shutdown(sockets)


def explore(file: str | None, port: int | None, browser: bool) -> None:
    read_config({}, "options")  # a mistake there would stop every result
    offers, token = Offers(file), secrets.token_urlsafe(16)
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://{HOST}:{listener.getsockname()[1]}/{token}/"
        print(f"The explorer is at {address}", "Press Ctrl-C to stop it.", sep="\n", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        asyncio.run(_Server(offers, token).serve([listener]))

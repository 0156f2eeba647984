"""The explorer's addresses: its page, the list of results, and the work on one of them."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from rlcore.errors import InputError
from rlcore.explore.guard import guarded
from rlcore.explore.offers import Offers
from rlcore.explore.workers import Workers
from rlcore.validation.models import Model

PAGE = Path(__file__).with_name("page")


class Order(Model):
    """What the page asks for. No part of it is ever used as a path."""

    name: str
    """One of the results on offer."""
    edits: dict[str, str] = Field({})
    """The text of each control that was changed, by its id."""
    view: str = ""
    download: Literal["svg", "png", "pdf", "csv"] | None = None
    tab: Annotated[str, Field(max_length=100)] = ""
    number: int = 0
    """An order cancels those of its tab with a lower number."""


def application(offers: Offers, workers: Workers, token: str) -> ASGIApp:
    async def results(request: Request) -> Response:
        return JSONResponse(offers.listing())

    async def messages(order: Order) -> AsyncIterator[dict[str, Any]]:
        try:
            offer = offers.find(order.name)
        except InputError as error:
            yield {"error": str(error)}
            return
        work = {"path": str(offer.path), "within": offer.within and str(offer.within)}
        work |= order.model_dump(include={"edits", "view", "download"})
        async with aclosing(workers.perform(order.tab, order.number, work)) as replies:
            async for reply in replies:
                if "read" in reply:
                    offers.watch(order.name, reply["read"])
                else:
                    yield reply

    async def compute(request: Request) -> Response:
        """A line of JSON for each piece of news. A bad value is news too, and no HTTP error."""
        try:
            order = Order.model_validate(json.loads(await request.body()))
        except (ValueError, RecursionError):
            return PlainTextResponse("This is no request of the explorer's page.", 400)
        lines = (f"{json.dumps(message)}\n" async for message in messages(order))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    routes = [
        Route("/results", results),
        Route("/compute", compute, methods=["POST"]),
        Mount("/", StaticFiles(directory=PAGE, html=True)),
    ]
    return guarded(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token)

"""Lets through only small requests from the explorer's own page."""

import re
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUEST_BYTES = 100_000
LOCAL = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, since an SSH tunnel may have its own
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _refusal(scope: Scope, token: str) -> PlainTextResponse | None:
    headers = Headers(scope=scope)
    own = f"http://{headers.get('host')}"
    if not LOCAL.fullmatch(headers.get("host", "")) or headers.get("origin", own) != own:
        return PlainTextResponse("The explorer answers only its own page, on localhost.", 403)
    if not compare_digest(scope["path"].removeprefix("/").partition("/")[0].encode(), token.encode()):
        return PlainTextResponse("Open the whole address that `rlcore explore` printed.", 403)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > REQUEST_BYTES:
        return PlainTextResponse(f"A request must state its length, of at most {REQUEST_BYTES:,} bytes.", 413)
    return None


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    """Every address begins with the token, which other users of the machine do not know."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (_refusal(scope, token) or app)(scope, receive, with_headers)

    return answer

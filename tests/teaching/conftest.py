"""Playwright, driving the system's Chromium."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

LOCAL = (None, "127.0.0.1", "localhost")  # None is the host of file:, data: and blob: addresses


@pytest.fixture(scope="session")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "These tests need Chromium. Install it, or name its program in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test on a console error, a failed request, a dialog or a request to another host."""
    context, problems = browser.new_context(), []

    def refuse(route):
        problems.append(f"another host: {route.request.url}")
        route.abort()

    def failed(request):
        if request.failure != "net::ERR_ABORTED":  # the page itself withdrew it
            problems.append(f"{request.failure}: {request.url}")

    context.route(lambda url: urlsplit(url).hostname not in LOCAL, refuse)
    page = context.new_page()
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    page.on("requestfailed", failed)
    page.problems = problems
    yield page
    context.close()
    assert not problems

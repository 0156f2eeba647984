"""The headline results in `rlcore explore`: from a slider's input to the painted figure, in Chromium."""

import os
import shutil
import signal
import subprocess
import tempfile
from statistics import median

from playwright.sync_api import Page, sync_playwright

# A slider of each, by its setting's id. Those with runs start at 1,000.
SLIDERS = {
    "td_update": "alpha",
    "ratio_discard": "epsilon",
    "nstep_random_walk": "gamma",
    "cliff_paths": "epsilon",
    "cliff_returns": "learners[*].epsilon",
    "maximization_bias": "learners[*].alpha",
    "baird": "alpha",
}
MOVES = 7
# By the page's own clock. The second animation frame follows the paint of the first.
MOVE = """async (id) => {
    const slider = document.getElementById(`${id}:slider`);
    const drawn = new Promise((resolve) =>
        new MutationObserver(resolve).observe(document.getElementById("frame"), {childList: true}));
    const began = performance.now();
    slider.stepDown();
    slider.dispatchEvent(new Event("input"));
    await drawn;
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return (performance.now() - began) / 1000;
}"""


def _settle(page: Page) -> None:
    page.locator("#claims[aria-busy=false]").wait_for(state="attached", timeout=300_000)


def _report(page: Page, name: str, slider: str) -> None:
    page.select_option("#result", name)
    page.locator("#figure").wait_for(timeout=300_000)
    times = []
    for _ in range(MOVES):
        _settle(page)
        times.append(page.evaluate(MOVE, slider))
    print(f"{name}: {median(times):.2f} s; at most {max(times):.2f} s", flush=True)


def main() -> None:
    command = ["rlcore", "explore", "--no-browser", "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as empty,  # so the built-in results are on offer, as they ship
        subprocess.Popen(command, cwd=empty, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
            page = playwright.chromium.launch(executable_path=program).new_page()
            page.goto(server.stdout.readline().split()[-1])
            _settle(page)
            for name, slider in SLIDERS.items():
                _report(page, name, slider)
        finally:
            server.send_signal(signal.SIGINT)

"""The workflow and the command line on two cores. Cold means no tables and no compiled code."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.measuring import c_rates
from rlcore.cli.starter import start_folder

# The targets in seconds are for a machine on which the C yardstick makes this many steps a second.
REFERENCE_RATE = 67e6


def timed(label: str, target: float | None, folder: Path, *command: str) -> None:
    env = os.environ | {"RLCORE_CACHE": str(folder / "compiled")}
    began, memory = time.perf_counter(), 0
    with (folder / "output.txt").open("w") as output:
        process = psutil.Popen(command, cwd=folder, env=env, stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                for one in (process, *process.children()):
                    status = Path(f"/proc/{one.pid}/status").read_text()
                    memory = max(memory, int(status.partition("VmHWM:")[2].partition("kB")[0] or 0))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
    took = time.perf_counter() - began
    if process.returncode:
        sys.exit((folder / "output.txt").read_text())
    allowed = f", target {target * REFERENCE_RATE / c_rates()['q_learning']:.1f} s" if target else ""
    print(f"{label}: {took:.1f} s{allowed}; largest process {memory / 1e3:.0f} MB", flush=True)


def main() -> None:
    snakemake = ["snakemake", "--cores", "2"]
    c_rates()
    with tempfile.TemporaryDirectory() as name:
        start_folder(folder := Path(name))
        for _ in range(2):  # the first may also have to read the libraries from disk
            timed("headline, cold", 12, folder, *snakemake, "headline")
            for made in ("compiled", "results", "figures", ".snakemake"):
                shutil.rmtree(folder / made)
        timed("all, cold", 90, folder, *snakemake)
        timed("nothing to do", 1.8, folder, *snakemake)
        for extra in ("animations", "slides", "site"):
            timed(f"{extra}, after all", None, folder, *snakemake, extra)
        file = folder / "config/experiments/cliff_returns.yaml"
        main_figure = "figures/cliff_returns.pdf"
        for change, old, new, target, wanted in (
            ("another α, to its main figure", "alpha: 0.5", "alpha: 0.4", 4, main_figure),
            ("another α, to its claims and both figures", "alpha: 0.4", "alpha: 0.3", None, "cliff_returns"),
            ("another title", "title: Online", "title: Mean", None, main_figure),
            ("a label", "method: sarsa,", "method: sarsa, label: On-policy,", None, main_figure),
        ):
            file.write_text(file.read_text().replace(old, new))
            timed(f"cliff_returns with {change}", target, folder, *snakemake, wanted)
        timed("site, after those changes", None, folder, *snakemake, "site")
        timed("rlcore run cliff_returns", None, folder, "rlcore", "run", "cliff_returns", "--cores", "2")
        for runs in (10_000, 1_000_000):
            file.write_text(
                f"environment: maximization_bias\nlearners: [q_learning]\nepisodes: 300\nruns: {runs}\n"
            )
            timed(f"a table of {runs:,} runs", None, folder, *snakemake, "results/cliff_returns.csv")

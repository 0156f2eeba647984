"""Shortens what Snakemake prints during a build. Its log file, and --verbose, keep every line."""

import logging
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from rlcore.errors import suggest

# `part` and `provenance` find the files that `table` wrote. update() tells of its backups when a job fails.
EXPECTED = re.compile(
    r"Warning: the following output files of rule \w*(part|provenance|claims_table) "
    r"|Cannot restore |Restored previous "
)
# The others only name or gather files.
WORKING_RULES = ("shard", "table", "claims", "figure", "frames", "animation")
MOST_WARNINGS = 20


class Console(logging.Filter):
    def __init__(self, rules: Collection[str], targets: Collection[str]) -> None:
        super().__init__()
        self.rules, self.targets = rules, targets
        self.brief = False
        self.planned: dict[str, int] = {}  # the number of jobs, by rule
        self._finished: dict[str, set[str]] = {rule: set() for rule in WORKING_RULES}  # the jobs' ids
        for handler in logger.handlers:
            if not isinstance(handler, logging.FileHandler):
                handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        event, message = getattr(record, "event", None), str(record.msg)
        if event == LogEvent.RUN_INFO:
            stats = getattr(record, "stats", {})
            self.planned |= {rule: count for rule, count in stats.items() if rule != "total"}
        elif finished := re.match(r"Finished jobid: (\d+) \(Rule: (\w+)\)", message):
            self._finished.get(finished[2], set()).add(finished[1])
        elif unknown := re.search(r"No rule to produce ([^\s/]+)( \(.*)?$", message):
            record.msg = f"Error: there is no target '{unknown[1]}'. {suggest(unknown[1], self.targets)}"
        if logger.isEnabledFor(logging.DEBUG):
            return True
        if EXPECTED.match(message):
            return False
        if not self.brief or record.levelno > logging.INFO:
            return True
        if event == LogEvent.JOB_INFO:  # the jobs of the user's own rules are shown as ever
            return vars(record)["rule_name"] not in self.rules
        return event == LogEvent.SHELLCMD and vars(record).get("shellcmd") is not None

    def say(self, message: str) -> None:
        logger.warning(message)

    def relay(self, warnings: Path) -> None:
        """Shows the first lines of the file in which a worker left its warnings."""
        lines = warnings.read_text("utf-8").splitlines()
        for line in lines[:MOST_WARNINGS]:
            self.say(line)
        if len(lines) > MOST_WARNINGS:
            self.say(f"{len(lines) - MOST_WARNINGS} more are in {warnings}.")

    def share_done(self, finished_here: Mapping[str, int]) -> float | None:
        """Of the working jobs. Snakemake counts those on a cluster too, but each only after it returns."""
        total = sum(self.planned.get(rule, 0) for rule in WORKING_RULES)
        done = sum(max(len(ids), finished_here.get(rule, 0)) for rule, ids in self._finished.items())
        return min(done / total, 1) if total else None  # a module's rules may have other names

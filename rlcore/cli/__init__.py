"""The command line. Each command imports what it needs, so that the others start at once."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from rlcore.errors import InputError
from rlcore.sources.bundled_files import BUNDLED, experiment_files

SHOWN_ROWS = 60


def _list(_: argparse.Namespace) -> None:
    from rlcore.learners.registry import METHODS, method_class
    from rlcore.results.book import book_views
    from rlcore.tasks.environment import BUILT_IN
    from rlcore.validation.yaml_files import read_yaml

    files = experiment_files(Path()) or experiment_files(BUNDLED)
    results = {}
    for name, path in files.items():
        settings = read_yaml(path)
        book = ", ".join(book_views(settings))
        results[name] = f"{settings.get('title') or ''}{book and f' [{book}]'}".strip()
    sections = {
        "Results, with [their numbers in Sutton and Barto]": results,
        "Methods, with their settings": {
            name: ", ".join(method_class(name).model_fields) for name in METHODS
        },
        "Tasks, with their options": {
            name: ", ".join(key for key in task.model_fields if key != "name")
            for name, task in BUILT_IN.items()
        },
    }
    for heading, rows in sections.items():
        print(heading, *(f"  {name:<22} {text}".rstrip() for name, text in rows.items()), "", sep="\n")


def _run(arguments: argparse.Namespace) -> None:
    from rlcore.cli.standalone import build

    options = ("preset", "seed", "cores", "theme", "debug")
    print(build(arguments.file, arguments.out, **{key: getattr(arguments, key) for key in options}))


def _explore(arguments: argparse.Namespace) -> None:
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise InputError(
            "The explorer needs Starlette and uvicorn. Install them with: pip install starlette uvicorn"
        )
    from rlcore.explore.command import explore

    explore(arguments.file, arguments.port, arguments.browser)


def _solve(arguments: argparse.Namespace) -> None:
    from rlcore.cli.standalone import solution
    from rlcore.exact.average_reward import DifferentialSolution
    from rlcore.results.storage import to_csv

    solved = solution(arguments.task, arguments.gamma, arguments.epsilon, arguments.average_reward)
    if arguments.csv:
        sys.stdout.buffer.write(to_csv(solved.to_frame()))
        return
    table = solved.to_frame()
    headline = f"start value: {solved.start_value:.8g}"
    if isinstance(solved, DifferentialSolution):
        headline = f"average reward: {solved.average_reward:.8g}"
    print(headline, table.head(SHOWN_ROWS).to_string(index=False), sep="\n\n")
    if len(table) > SHOWN_ROWS:
        print(f"… and {len(table) - SHOWN_ROWS:,} more rows; --csv writes them all.")


def _init(arguments: argparse.Namespace) -> None:
    from rlcore.cli.starter import start_folder

    written, kept = start_folder(arguments.folder)
    print(f"Wrote {len(written)} files." + (f" Left {len(kept)} that were there already." if kept else ""))
    print(f"Next: cd {shlex.quote(str(arguments.folder))} && snakemake --cores all")


def _schema(_: argparse.Namespace) -> None:
    from rlcore.cli.schema import schema

    sys.stdout.buffer.write(schema().encode())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rlcore", description="Model-free RL against exact ground truth.")
    parser.add_argument("--version", action="version", version=f"rlcore {version('rlcore')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    commands.add_parser("list", help="list the results, methods and tasks").set_defaults(command=_list)

    run = commands.add_parser("run", help="run one experiment, and write its tables and figure")
    run.set_defaults(command=_run)
    run.add_argument("file", help="an experiment file, or the name of a result")
    run.add_argument(
        "--out", type=Path, default=Path(), help="where results/ and figures/ go (default: here)"
    )
    run.add_argument("--preset", help="quick, default or full")
    run.add_argument("--seed", type=int)
    run.add_argument("--theme", help="paper, slides or dark")
    run.add_argument("--cores", type=int, help="default: all")
    run.add_argument("--debug", action="store_true", help="run your own rule as plain Python, for a debugger")

    explore = commands.add_parser("explore", help="move an experiment's settings in the browser")
    explore.set_defaults(command=_explore)
    explore.add_argument("file", nargs="?", help="an experiment file, or the name of a result, to open first")
    explore.add_argument("--port", type=int, help="default: 8765, or else any that is free")
    explore.add_argument("--no-browser", dest="browser", action="store_false", help="only print the address")

    solve = commands.add_parser("solve", help="print a task's exact values")
    solve.set_defaults(command=_solve)
    solve.add_argument(
        "task", help="a built-in task, a map, a CSV table, a Gymnasium id, an experiment file, or '{name: …}'"
    )
    solve.add_argument("--gamma", type=float, help="default: 1, or the experiment file's")
    solve.add_argument("--epsilon", type=float, default=0, help="solve for the best ε-soft policy")
    solve.add_argument(
        "--average-reward", action="store_true", help="of a continuing task, with differential values"
    )
    solve.add_argument("--csv", action="store_true", help="write the whole table as CSV")

    init = commands.add_parser("init", help="start a workflow folder of your own; overwrites nothing")
    init.set_defaults(command=_init)
    init.add_argument("folder", type=Path)

    commands.add_parser("schema", help="print the experiment file's JSON Schema").set_defaults(
        command=_schema
    )
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}.")
    except KeyboardInterrupt:
        sys.exit(130)

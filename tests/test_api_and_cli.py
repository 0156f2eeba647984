"""The command line, the Python API, the schema, and the examples in the docs."""

import json
import re
import shutil
import signal
import subprocess
import sys

import jsonschema
import pandas as pd
import pytest
import yaml
from workflows import ROOT, SMALL

import rlcore
from rlcore.cli import main
from rlcore.cli.schema import schema
from rlcore.plots.inspection import problems
from rlcore.results.storage import attached
from rlcore.sources.bundled_files import experiment_files

EXAMPLES = sorted((ROOT / "docs/examples").glob("*.yaml"))
SMALL_EXAMPLES = [path for path in EXAMPLES if not path.match("*_20??.yaml")]  # test_papers.py runs the rest


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_list(capsys):
    main(["list"])
    assert {"cliff_paths", "q_sigma", "random_walk"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        (["cliff", "--epsilon", "0.1"], "-20.707677"),
        (["{name: loop, end: 0.25}"], "4"),
        (["CliffWalking-v1"], "-13"),
        (["maze.txt", "--gamma", "0.5"], "-1.5"),
        ([str(ROOT / "config/experiments/cliff_returns.yaml")], "-13"),
    ],
)
def test_solve(tmp_path, capsys, arguments, value):
    (tmp_path / "maze.txt").write_text("S.G\n")
    main(["solve", *arguments])
    assert capsys.readouterr().out.startswith(f"start value: {value}\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "nowhere.yaml"], "nowhere.yaml"),
        (["run", "clif_paths"], "Did you mean 'cliff_paths'"),
        (["run", "td_update", "--theme", "darc"], "Did you mean 'dark'"),
        (["solve", "clif"], "Did you mean 'cliff'"),
        (["solve", "cliff", "--gamma", "2"], "gamma: must be at most 1"),
    ],
)
def test_bad_input_ends_in_one_message(tmp_path, arguments, words):
    with pytest.raises(SystemExit, match=words):
        main(arguments)
    assert not list(tmp_path.iterdir())


def test_init_never_overwrites(tmp_path):
    main(["init", "my course"])
    mine = tmp_path / "my course/config/experiments/baird.yaml"
    mine.write_text("mine")
    (tmp_path / "my course/Snakefile").unlink()
    main(["init", "my course"])
    assert mine.read_text() == "mine"
    assert (tmp_path / "my course/Snakefile").is_file()
    assert list(experiment_files(tmp_path / "my course")) == list(experiment_files(ROOT))


@pytest.mark.parametrize("example", SMALL_EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs_from_the_command_line(tmp_path, example):
    main(["run", str(example)])
    assert (tmp_path / f"figures/{example.stem}.pdf").read_bytes().startswith(b"%PDF")
    assert problems(rlcore.plot(tmp_path / f"results/{example.stem}.csv")) == []


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/own-algorithm.md"])
def test_the_python_in_the_docs_runs(tmp_path, page):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_docs_link_to_files_that_exist():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"(?s:```.*?```)|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for target in re.findall(r"(?<!\\)\]\(([^)#:]+)(?:#[^)]*)?\)", prose):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_schema_is_current_and_tells_good_files_from_bad():
    shipped = (ROOT / "config/experiment.schema.json").read_text(encoding="utf-8")
    assert json.loads(shipped) == json.loads(schema()), (
        "run: ./run rlcore schema > config/experiment.schema.json"
    )
    validator = jsonschema.Draft202012Validator(json.loads(shipped))
    for path in [*experiment_files(ROOT).values(), *EXAMPLES]:
        validator.validate(yaml.safe_load(path.read_bytes()))
    for old, new in [("alpha", "alhpa"), ("0.5", "[0.5, 2]"), ("q_learning", "q"), ("runs", "rums")]:
        assert not validator.is_valid(yaml.safe_load(SMALL.replace(old, new)))


def test_plot_takes_a_table_some_of_its_rows_or_a_bare_one():
    table = rlcore.run(yaml.safe_load(SMALL) | {"title": "My $5 title"})
    table.to_csv("bare.csv", index=False)
    for shown in (table, table[table.episode > 10], pd.concat([table, table.assign(method="x")])):
        assert "My $5 title" in [
            t.get_text().replace("\\", "")
            for t in rlcore.plot(shown).findobj(lambda a: hasattr(a, "get_text"))
        ]
    assert problems(rlcore.plot(pd.read_csv("bare.csv"))) == []


def test_tables_of_two_maps_do_not_share_one_maps_exact_values(tmp_path):
    tables = []
    for text in ("S.G\n", "S....G\n"):
        (tmp_path / "maze.txt").write_text(text)
        tables.append(rlcore.run(yaml.safe_load(SMALL) | {"environment": {"map": "maze.txt"}}))
    assert attached(pd.concat([tables[0], tables[0]]))
    assert attached(pd.concat(tables)) is None


def test_ctrl_c_stops_an_episode_that_would_run_for_days():
    program = """
import os, signal, threading, rlcore
signal.signal(signal.SIGINT, signal.default_int_handler)
spec = {"environment": "ring", "gamma": 0.9, "learners": ["td"], "runs": 1, "episodes": 1}
rlcore.run(spec)
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
rlcore.run(spec | {"runs": 1000, "episodes": 10_000, "max_steps": 10_000_000})
"""
    assert (
        subprocess.run([sys.executable, "-c", program], timeout=120, capture_output=True).returncode
        == -signal.SIGINT
    )


def test_plain_work_imports_no_optional_library():
    program = "import sys, rlcore; rlcore.run('td_update'); print(*{'jax', 'gymnasium'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""

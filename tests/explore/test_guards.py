"""What a request can and cannot make the explorer do."""

import http.client
import json
import socket
import threading
from pathlib import Path

import pytest
import uvicorn

from rlcore.cli import main
from rlcore.errors import InputError
from rlcore.explore import jobs
from rlcore.explore.guard import REQUEST_BYTES
from rlcore.explore.offers import Offers
from rlcore.explore.server import application
from rlcore.explore.workers import Workers

PLAIN = "environment: cliff\nlearners: [sarsa]\n"
LEAVES_A_MARK = "open({mark!r}, 'w').close()\nANALYSIS = None\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A workflow folder, beside code that must never run."""
    (experiments := tmp_path / "course/config/experiments").mkdir(parents=True)
    (experiments / "mine.yaml").write_text(PLAIN)
    (tmp_path / "outside").mkdir()
    for name in ("code.py", "analysis.py"):
        (tmp_path / "outside" / name).write_text(LEAVES_A_MARK.format(mark=str(tmp_path / "ran")))
    (tmp_path / "outside/maze.txt").write_text("SG\n")
    (tmp_path / "outside/other.yaml").write_text(f"title: secret\n{PLAIN}")
    monkeypatch.chdir(tmp_path / "course")
    yield experiments
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def ask(folder):
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(application(Offers(None), Workers(), "token"), log_config=None))
    (thread := threading.Thread(target=server.run, args=[[listener]])).start()

    def request(path, body=None, **headers):
        connection = http.client.HTTPConnection(*listener.getsockname())
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as response:
            answer = response.status, response.read().decode()
        connection.close()
        return answer

    yield request
    server.should_exit = True
    thread.join()


def perform(name, edits=None, file=None):
    offer = Offers(file).find(name)
    jobs.perform(
        str(offer.path), offer.within and str(offer.within), edits or {}, "", None, lambda news: None
    )


def test_only_the_own_page_is_answered(ask):
    assert (
        ask("/token/")[0] == ask("/token/results", Host="localhost:9", Origin="http://localhost:9")[0] == 200
    )
    for path in ("/", "/results", "/toke/results", "/%C3%A9/"):
        assert ask(path)[0] == 403
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80"):
        assert ask("/token/results", Host=host)[0] == 403
    for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
        assert ask("/token/compute", "{}", Origin=origin)[0] == 403
    assert ask("/token/../server.py")[0] == ask("/token/%2e%2e/server.py")[0] == 404


def test_a_request_is_bounded_and_names_only_a_result_on_offer(ask):
    assert ask("/token/compute", "", **{"Content-Length": str(REQUEST_BYTES + 1)})[0] == 413
    assert ask("/token/compute", "", **{"Transfer-Encoding": "chunked"})[0] == 413
    for body in ("{", "[" * 5000, json.dumps({"name": "mine", "path": "x.yaml"})):
        assert ask("/token/compute", body)[0] == 400
    for name in ("../../../outside/other", "config/experiments/mine.yaml"):
        assert "There is no result" in ask("/token/compute", json.dumps({"name": name}))[1]


@pytest.mark.parametrize(
    ("control", "text"),
    [
        ("learners[0].method", "{}/code.py"),
        ("learners[0].features", "{}/code.py:make"),
        ("learners[0].alpha", "{{gymnasium: 'code:Env-v0'}}"),
        ("measure", "{}/code.py:score"),
        ("environment", "{}/code.py:make"),
        ("environment", "{{map: {}/maze.txt}}"),
        ("environment", "code:Env-v0"),
        ("environment.slip", "{}/code.py"),
    ],
)
def test_an_edit_cannot_name_a_file(folder, tmp_path, control, text):
    with pytest.raises(InputError, match=r"not on offer|must be a number|unknown key|is missing"):
        perform("mine", {control: text.format(tmp_path / "outside")})


def test_keys_without_a_control_cannot_be_set(folder):
    (folder / "make.py").write_text("def make(size, source): pass\n")
    (folder / "mine.yaml").write_text(
        "environment: {function: make.py:make, size: 3, source: a}\nlearners: [td]"
    )
    edits = dict.fromkeys(["study", "figure", "environment.map", "learners[0]", "font"], "x.py")
    edits |= {"environment.size": "b.txt", "environment.source": "b.txt", "gamma": "1\nstudy: x"}
    config = jobs.read_config({}, "")[0]
    form = jobs._form(Path("config/experiments/mine.yaml"), Path(), edits, config, lambda news: None)
    assert form.settings == {
        "environment": {"function": "make.py:make", "size": 3, "source": "a"},
        "learners": [{"method": "td"}],
        "gamma": 1,
    }
    assert "environment.size: must be a number" in form.problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "environment: cliff\nlearners: [../../../outside/code.py]",
        "environment: cliff\nlearners: [link.py:rule]",
        "environment: '{}/maze.txt'\nlearners: [td]",
        "environment: link:Env-v0\nlearners: [td]",
        f"{PLAIN}measure: {{{{label: '{{}}/code.py:score'}}}}",
        "study: ../../../outside",
    ],
)
def test_an_experiment_of_the_folder_stays_within_it(folder, tmp_path, text):
    (folder / "link.py").symlink_to(tmp_path / "outside/code.py")
    (folder / "mine.yaml").write_text(text.format(tmp_path / "outside"))
    with pytest.raises(InputError, match="outside this folder"):
        perform("mine")


def test_links_are_followed_only_from_the_command_line(folder, tmp_path):
    (folder / "linked.yaml").symlink_to(tmp_path / "outside/other.yaml")
    (folder / "mine").symlink_to(tmp_path / "outside")
    assert "secret" not in str(Offers(None).listing())
    for name in ("linked", "mine"):
        with pytest.raises(InputError, match="outside this folder"):
            perform(name)
    with pytest.raises(InputError, match="gamma: must be at most 1"):
        perform("linked", {"gamma": "2"}, "config/experiments/linked.yaml")


def test_the_listing_survives_a_broken_file_and_notices_edits(folder):
    (folder / "broken.yaml").write_text("a: [")
    offers = Offers(None)
    offers.find("mine")

    def versions():
        return {one["name"]: one["version"] for one in offers.listing()["results"]}

    assert versions() == {"broken": 0, "mine": 0}
    (folder / "mine.yaml").write_text(f"{PLAIN}runs: 5\n")
    assert versions() == versions() == {"broken": 0, "mine": 1}


@pytest.mark.parametrize(("text", "file"), [("{map: new.txt}", "new.txt"), ("new.py:make", "new.py")])
def test_a_missing_file_is_noticed_once_it_is_written(folder, text, file):
    (folder / "mine.yaml").write_text(PLAIN.replace("cliff", text))
    offers = Offers(None)
    path = offers.find("mine").path
    with pytest.raises(InputError, match=file):
        jobs.perform(str(path), ".", {}, "", None, lambda news: offers.watch("mine", news.get("read", [])))
    (folder / file).touch()
    assert offers.listing()["results"][0]["version"] == 1


def test_without_experiments_the_built_in_ones_are_offered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [one["name"] for one in Offers(None).listing()["results"]]
    assert "baird" in names and "rainbow" not in names
    with pytest.raises(InputError, match="neural agents"):
        perform("rainbow")


def test_the_command_explains_a_busy_port_a_missing_file_and_a_missing_extra(folder, monkeypatch):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(SystemExit, match="Give another port"),
    ):
        main(["explore", "--port", str(taken.getsockname()[1])])
    with pytest.raises(SystemExit, match="no such file"):
        main(["explore", "absent.yaml"])
    monkeypatch.setattr("rlcore.cli.find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="pip install starlette uvicorn"):
        main(["explore"])

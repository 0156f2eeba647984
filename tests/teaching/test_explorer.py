"""`rlcore explore`, as a student uses it in Chromium."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect
from workflows import Folder, wait_for

import rlcore

expect.set_options(timeout=180_000)  # a first use compiles

CLIFF = """\
environment: cliff
learners:
  - {method: sarsa, alpha: 0.5}
  - {method: q_learning, alpha: 0.5}
episodes: 60
runs: 5000
figure: {labels: {sarsa: On-policy}}
claims:
  safer: {says: Sarsa loses something., of: {method: sarsa, span: last}, below: 0}
  costly: {says: Q-learning loses something., of: {method: q_learning, span: last}, below: 0}
presets:
  quick: {runs: 10}
"""
RULE = """\
from rlcore.rules import rule

@rule(settings={"bonus": 0.0}, target="greedy")
def hopeful(q, step, settings):
    while settings.bonus > 5:
        q[step.state, step.action] += 1
    target = step.reward + settings.bonus + step.discount * q[step.next_state].max()
    q[step.state, step.action] += settings.alpha * (target - q[step.state, step.action])
"""
OWN = "environment: maze.txt\nlearners: [rule.py]\ngamma: 0.9\nepisodes: 20\nruns: 40\n"
MARKUP = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = Folder(tmp_path_factory.mktemp("explorer") / "my course", "td_update", walk=CLIFF, broken="a: [")
    for name, text in {"own.yaml": OWN, "rule.py": RULE, "maze.txt": "S..\n.#.\n..G\n"}.items():
        made.write(f"../draft/{name}", text)
    return made.add_squares("squares")


@contextmanager
def explorer(folder, *arguments):
    command = [Path(sys.executable).with_name("rlcore"), "explore", "--no-browser", "--port", "0", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen(command, cwd=folder.path, **pipes) as server:
        try:
            server.address = server.stdout.readline().split()[-1]
            yield server
            workers = server.children()
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=60)[0].strip() in ("Press Ctrl-C to stop it.", "")
        assert server.returncode == 0
        assert not any(worker.is_running() for worker in workers)


@pytest.fixture(scope="module")
def server(folder):
    with explorer(folder, "../draft/own.yaml") as running:
        yield running


def control(page, name):
    return page.locator(f'[id="{name}"]')


def settle(page):
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")


def show(page, server, name):
    page.goto("about:blank")
    page.goto(f"{server.address}#{name}")
    settle(page)


def enter(page, name, text, wait=True):
    control(page, name).fill(text)
    control(page, name).press("Enter")
    if wait:
        settle(page)


def download(page, label):
    with page.expect_download(timeout=180_000) as started:
        page.get_by_role("button", name=label, exact=True).click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def is_idle(server):
    return not any(worker.cpu_percent(0.3) > 5 for worker in server.children())


def test_it_listens_on_the_loopback_address_only(server):
    assert {one.laddr.ip for one in server.net_connections()} == {"127.0.0.1"}


def test_a_slider_moves_the_curves_and_the_exact_line(page, server):
    def exact(epsilon):
        return f"({rlcore.solve('cliff', epsilon=epsilon).start_value:.1f})".replace("-", "−")

    show(page, server, "walk")
    expect(page.locator("#caption")).to_contain_text(exact(0.1))
    expect(page.locator("#yaml")).to_contain_text("runs: 1000")
    before, frame = page.locator("#figure").screenshot(), page.locator("#frame").bounding_box()
    for _ in range(3):
        control(page, "learners[*].epsilon:slider").press("ArrowRight")
    settle(page)
    expect(control(page, "learners[1].epsilon")).to_have_value("0.2")
    expect(page.locator("#caption")).to_contain_text(exact(0.2))
    assert exact(0.2).strip("()") in download(page, "SVG")[1].decode()
    assert page.locator("#figure").screenshot() != before
    assert page.locator("#frame").bounding_box() == frame
    page.reload()
    expect(control(page, "learners[0].epsilon")).to_have_value("0.2")
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#caption")).to_contain_text(exact(0.1))


def test_the_figure_ends_where_a_drag_does(page, server):
    show(page, server, "td_update")
    box = control(page, "gamma:slider").bounding_box()
    page.mouse.move(box["x"] + 0.88 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + box["height"] / 2, steps=40)
    gamma = control(page, "gamma").input_value()
    assert 0.2 < float(gamma) < 0.4
    expect(page.locator("#yaml")).to_contain_text(f"gamma: {gamma} ")
    page.mouse.up()


def test_methods_are_switched_hidden_and_added(page, server):
    show(page, server, "walk")
    expect(page.locator("#claims summary")).to_contain_text("2 of 2")
    control(page, "learners[0].method").select_option("expected_sarsa")
    expect(page.locator("#caption")).to_contain_text("Expected Sarsa")
    expect(page.locator("#notes")).to_contain_text("figure.labels, claims.safer")
    expect(page.locator("#claims summary")).to_contain_text("1 of 1")
    control(page, "learners[0].hidden").uncheck()
    expect(page.locator("#caption")).not_to_contain_text("Expected Sarsa")
    page.get_by_role("button", name="Add a learner").click()
    expect(page.locator("#caption")).to_contain_text("Double Q-learning")
    page.get_by_role("button", name="task", exact=True).click()
    expect(page.locator("#caption")).not_to_contain_text("Q-learning")


def test_a_new_learner_has_the_settings_on_screen(page, server):
    show(page, server, "walk?runs=5&learners[1].alpha=0.25")
    page.get_by_role("button", name="Add a learner").click()
    expect(page.locator("#yaml")).to_contain_text("{method: double_q, alpha: 0.25}")


def test_a_change_that_the_view_does_not_show_is_pointed_out(page, server):
    show(page, server, "walk?runs=5&:view=task")
    enter(page, "learners[0].alpha", "0.25")
    expect(page.locator("#status")).to_contain_text("does not show in this view")
    page.get_by_role("button", name="main figure").click()
    expect(page.locator("#status")).to_contain_text("Drawn in")


def test_a_mangled_address_gets_a_message_and_the_page_goes_on(page, server):
    show(page, server, "%E0%A4%A?%")
    expect(page.get_by_role("alert")).to_contain_text("There is no result")
    page.select_option("#result", "td_update")
    expect(page.locator("#figure")).to_be_visible()


def test_bad_input_gets_the_usual_message_and_the_page_goes_on(page, server):
    with pytest.raises(rlcore.InputError) as usual:
        rlcore.run({"environment": "cliff", "learners": ["sarsa", {"method": "q_learning", "alpha": 7}]})
    show(page, server, "broken")
    expect(page.get_by_role("alert")).to_contain_text("broken.yaml: line 1: broken YAML")
    page.select_option("#result", "walk")
    settle(page)
    enter(page, "learners[1].alpha", "7")
    expect(page.get_by_role("alert")).to_have_text(
        str(usual.value).replace("experiment", "config/experiments/walk.yaml", 1)
    )
    expect(control(page, "learners[1].alpha")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#figure")).to_be_visible()
    assert b"alpha: 7" not in download(page, "YAML")[1]
    enter(page, "learners[1].alpha", "0.7")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("#yaml")).to_contain_text("alpha: 0.7")


def test_a_newer_change_stops_a_huge_simulation_and_another_tab_goes_on(page, server):
    show(page, server, "walk")
    workers = set(server.children())
    enter(page, "runs", "500000000", wait=False)
    expect(page.locator("#status")).to_have_text("Simulating…")
    page.wait_for_url("**runs=500000000")  # a reload would keep it
    other = page.context.new_page()
    show(other, server, "td_update")
    expect(other.locator("#figure")).to_be_visible()
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "true")
    enter(page, "runs", "77")
    expect(page.locator("#caption")).to_contain_text("77 independent runs")
    wait_for(lambda: is_idle(server), 30)
    assert workers <= set(server.children())  # it stopped when asked, and is still warm
    enter(page, "runs", "500000000", wait=False)
    expect(page.locator("#status")).to_have_text("Simulating…")
    page.close()
    wait_for(lambda: is_idle(server), 30)


def test_a_rule_that_never_ends_is_stopped(page, server):
    show(page, server, "own")
    enter(page, "learners[0].bonus", "6", wait=False)
    expect(page.locator("#status")).to_have_text("Simulating…")
    enter(page, "learners[0].bonus", "0.25")
    expect(page.locator("#yaml")).to_contain_text("bonus: 0.25")
    wait_for(lambda: is_idle(server), 30)


def test_edits_on_disk_are_shown_and_an_endless_analysis_is_stopped(page, server, folder):
    analysis, line = "config/experiments/squares/analysis.py", "    table = "
    show(page, server, "squares")
    folder.edit("config/experiments/squares.yaml", "3", "4")
    expect(page.locator("#caption")).to_have_text("Up to 4.")
    folder.edit(analysis, line, f"    while settings.last == 4: pass\n{line}")
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "true")
    expect(page.locator("#status")).to_have_text("Computing…")
    enter(page, "last", "5")
    expect(page.locator("#caption")).to_have_text("Up to 5.")
    folder.add_squares("squares")


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("walk", {"learners[0].alpha": "[0.25, 0.5]", "gamma": "0.95", "seed": "3"}),
        ("td_update", {"alpha": "0.25"}),
        ("squares", {"last": "6"}),
        ("own", {"learners[0].bonus": "0.5"}),
    ],
)
def test_the_workflow_makes_the_same_files_from_the_yaml(page, server, folder, name, edits):
    before = folder.contents("**/*")
    show(page, server, name)
    for key, text in edits.items():
        enter(page, key, text)
    files = dict(download(page, label) for label in ("YAML", "Table", "SVG", "PNG", "PDF"))
    assert folder.contents("**/*") == before
    expect(page.locator("#export")).to_contain_text(f"Save the YAML as config/experiments/{name}.yaml")
    assert page.locator("#export code").all_text_contents() == [f"snakemake {name} --cores all"]
    page.goto("about:blank")
    saved = folder / f"config/experiments/{name}.yaml"
    saved.write_bytes(files.pop(saved.name))
    folder.run(name)
    saved.write_bytes(before.get(f"config/experiments/{saved.name}") or saved.read_bytes())
    for file, data in files.items():
        assert (folder / ("results" if file.endswith("csv") else "figures") / file).read_bytes() == data, file


def test_the_preset_and_seed_of_the_configuration_apply(page, server, folder):
    folder.edit("config/config.yaml", "preset: default", "seed: 4\npreset: quick")
    try:
        show(page, server, "walk")
        expect(control(page, "runs")).to_have_value("10")
        expect(control(page, "seed")).to_have_value("4")
        enter(page, "seed", "5")
        table, text = download(page, "Table")[1], download(page, "YAML")[1]
        expect(page.locator("#export")).to_contain_text("results/quick/seed-5/walk.csv")
        expect(page.locator("#export code")).to_contain_text("--config seed=5")
        folder.write("config/experiments/walk.yaml", text.decode())
        folder.run("results/quick/seed-5/walk.csv", "--config", "seed=5")
        assert (folder / "results/quick/seed-5/walk.csv").read_bytes() == table
    finally:
        folder.edit("config/config.yaml", "seed: 4\npreset: quick", "preset: default")
        folder.write("config/experiments/walk.yaml", CLIFF)


def test_users_text_stays_text(page, server, folder):
    name = "<b onmouseover=alert(3)>#?"
    text = CLIFF.replace("Sarsa loses something.", f"'{MARKUP}'").replace(
        "0.5}", f"0.5, label: '{MARKUP}'}}", 1
    )
    folder.write(f"config/experiments/{name}.yaml", f"title: '{MARKUP}'\ntopic: '{MARKUP}'\n{text}")
    show(page, server, "walk")
    page.select_option("#result", name)
    for part in ("#result", "#caption", "#yaml", "#claims"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    enter(page, "runs", MARKUP)
    expect(page.get_by_role("alert")).to_contain_text(f"{name}.yaml: runs: must be a whole number, not '<img")
    assert page.locator("body img").count() == 1
    assert page.locator("body script, [onmouseover]").count() == 0
    page.reload()
    expect(page.locator("#result")).to_have_value(name)
    (folder / f"config/experiments/{name}.yaml").unlink()


@pytest.mark.parametrize(("width", "height"), [(360, 700), (740, 360)])
def test_a_phone_shows_the_figure_and_does_not_scroll_sideways(page, server, width, height):
    page.set_viewport_size({"width": width, "height": height})
    show(page, server, "walk")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#frame").bounding_box()["height"] > 200
    control(page, "runs").scroll_into_view_if_needed()
    expect(page.locator("#figure")).to_be_in_viewport(ratio=1)


def test_ctrl_c_ends_it_in_the_middle_of_work(browser, folder):
    page = browser.new_page()
    with explorer(folder) as server:
        page.goto(f"{server.address}#walk?runs=500000000")
        expect(page.locator("#status")).to_have_text("Simulating…")
    expect(page.get_by_role("alert")).to_contain_text("The explorer has stopped")
    page.close()

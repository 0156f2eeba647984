"""The site in a browser: rlcore's own, and that of a small folder with awkward text."""

import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from workflows import ROOT, Folder

from rlcore.learners.registry import METHODS
from rlcore.publish.metadata import Metadata

PHONE = {"width": 360, "height": 740}
FACTS = """() => ({
    links: [...document.querySelectorAll("a[href], link[href], [src], video[poster]")]
        .flatMap(one => [one.href, one.src, one.poster]).filter(Boolean),
    ids: [...document.querySelectorAll("[id]")].map(one => one.id),
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
})"""
NASTY = """<script>alert(1)</script> {{ 7*7 }} `{raw}` $x$ *a* | "q" 'r' &amp; [l](u) \\ <img src=x>"""
RULE = '''\
from rlcore.rules import best_value, rule


@rule
def mine(q, step, settings):
    """
```
</pre><script>alert(2)</script>
    """
    target = step.reward + step.discount * best_value(q[step.next_state])
    q[step.state, step.action] += settings.alpha * (target - q[step.state, step.action])
'''
README = """\
# Our <course> & co

It costs $5 or $10, and $x^2$ is typeset. ![badge](https://example.org/badge.svg)

![The squares](figures/sq.png) [Notes](<docs/my notes.md#a_heading>) [Squares](docs/gallery.md#sq)
"""
NOTES = """\
---

### a_heading

[gone](missing.md), [private](../.env), [outside](../../outside.txt),
[the rule](../config/experiments/mine.py), <a href="../config/experiments/own.yaml">in HTML</a>, ~~struck~~

> [!NOTE]
> An alert.

```math
\\frac{1}{
```

```{unknown}
```
"""


def crawl(page, site):
    """Opens every page on a phone, and returns what is wrong."""
    page.set_viewport_size(PHONE)
    found = {}
    for path in sorted(site.rglob("*.html")):
        page.goto(path.as_uri())
        found[path] = page.evaluate(FACTS)
    problems, linked = [f"{path} is too wide" for path in found if found[path]["overflow"] > 0], set()
    for path, facts in found.items():
        for link in map(urlsplit, set(facts["links"])):
            if link.scheme == "file":
                target, anchor = Path(unquote(link.path)), unquote(link.fragment)
                linked |= {target} - {path}
                if not (target.is_relative_to(site) and target.is_file()):
                    problems.append(f"{path} links to {target}")
                elif anchor and anchor not in found[target]["ids"]:
                    problems.append(f"{path} links to {target}#{anchor}")
    return problems + [f"nothing links to {path}" for path in found.keys() - linked]


def search(page, home, words):
    page.goto(home)
    page.fill("input.sidebar-search", words)
    page.press("input.sidebar-search", "Enter")
    page.get_by_text("Search finished").wait_for()
    return page.locator("ul.search li > a")


def article(page, path):
    page.goto(path.as_uri())
    return page.locator("article").text_content()


@pytest.fixture(scope="module")
def site():
    """Of the checkout, whose tables CI has built by now."""
    command = [sys.executable, "-m", "snakemake", "site", "--cores", "1"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return ROOT / "site"


@pytest.fixture(scope="module")
def recorded():
    return [Metadata.from_json(path.read_bytes()) for path in (ROOT / "docs/metadata").glob("*.json")]


def test_sphinx_has_no_warning(site):
    assert (ROOT / "figures/.work/site/warnings.txt").read_text() == ""


def test_every_page_has_sound_links_and_fits_a_phone(site, page):
    assert crawl(page, site) == []
    assert not [path for path in site.rglob("*.html") if str(ROOT) in path.read_text("utf-8")]


@pytest.mark.parametrize(
    ("words", "target"),
    [
        ("Baird counterexample", "gallery/baird.html"),
        ("cliff_returns", "gallery/cliff_returns.html"),
        ("evaluate_average_reward", "api/rlcore.exact.html#rlcore.exact.evaluate_average_reward"),
    ],
)
def test_search_works_from_a_file(site, page, words, target):
    found = search(page, (site / "index.html").as_uri(), words)
    assert any(target in link.get_attribute("href") for link in found.all()[:5])


def test_it_works_under_a_path_of_a_server(site, page):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            found = search(page, f"http://127.0.0.1:{server.server_port}/site/", "windy gridworld")
            page.locator("ul.search p.context").first.wait_for()
            found.filter(has_text="The windy gridworld").first.click()
            page.wait_for_function("() => document.querySelector('#figure-main img')?.naturalWidth > 0")
            with page.expect_download() as download:
                page.get_by_role("link", name="windy_gridworld.csv").click()
            assert download.value.path().read_bytes() == (ROOT / "results/windy_gridworld.csv").read_bytes()
        finally:
            server.shutdown()


def test_every_equation_is_typeset(site, page):
    text = article(page, site / "manual/methods.html")
    source = (ROOT / "docs/methods.md").read_text("utf-8")
    typed = [block or inline for block, inline in re.findall(r"(?s)```math\n(.*?)\n```|\$`(.*?)`\$", source)]
    shown = page.eval_on_selector_all(
        ".tex svg", "all => all.map(one => [one.ariaLabel, one.getBBox().width])"
    )
    assert [tex for tex, _ in shown] == typed
    assert min(width for _, width in shown) > 5
    assert "\\" not in text and "$" not in text
    assert all(page.locator(f"section:has(> h3:has-text('{name}')) > div.tex").count() for name in METHODS)


def test_the_rule_graph_is_drawn(site, page):
    assert "-->" not in article(page, site / "manual/workflow.html")
    assert page.locator(".flowchart p").first.locator("code").all_text_contents() == ["shard", "table"]


def test_thumbnails_lead_to_every_result_and_to_the_books_views(site, page, recorded):
    page.goto((site / "gallery.html").as_uri())
    assert sorted(page.locator(".card:has(img) .title").all_text_contents()) == sorted(
        one.title for one in recorded
    )
    assert max(path.stat().st_size for path in (site / "thumbnails").glob("*.webp")) < 40_000
    page.goto((site / "book.html").as_uri())
    page.get_by_role("link", name="Figure 11.1").click()
    assert page.url.endswith("gallery/baird.html#figure-task")


@pytest.mark.parametrize("name", ["cliff_returns", "baird", "rainbow"])
def test_a_results_page_has_all_its_parts(site, page, recorded, name):
    (about,) = (one for one in recorded if one.name == name)
    text = article(page, site / f"gallery/{name}.html")
    for one in (about, *about.views):
        assert one.caption in text
        assert page.locator(f"#figure-{one.view or 'main'} img").get_attribute("alt") == one.alt
        assert all(
            page.locator(f"a[download][href$='/{one.figure}.{kind}']").count() for kind in ("pdf", "svg")
        )
    rows = [row.locator("td").all_text_contents() for row in page.locator(".claims tbody tr").all()]
    assert rows == [[claim.text, claim.measured, claim.test, "holds"] for claim in about.claims]
    assert (ROOT / f"config/experiments/{name}.yaml").read_text("utf-8") in text
    assert f"./run snakemake {name} --cores all" in text
    assert f"{name}.provenance.json" in text
    assert {"cliff_returns": "def q_learning(", "baird": "def n_step_td(", "rainbow": "def window_loss("}[
        name
    ] in text


def test_an_animation_plays_on_its_results_page(site, page):
    page.goto((site / "gallery/cliff_paths.html").as_uri())
    page.evaluate("document.querySelector('video[controls]').play()")
    page.wait_for_function("() => document.querySelector('video').currentTime > 0")
    assert page.locator("figure:has(video) a[download]").all_text_contents() == ["MP4", "GIF"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """With an accepted neural agent, files of its own in site/, and a JAX that cannot be imported."""
    folder = Folder(tmp_path_factory.mktemp("site") / "my course", "rainbow").add_squares("sq")
    experiment = {
        **dict.fromkeys(["title", "topic"], NASTY),
        "environment": "cliff",
        "learners": [{"method": "mine.py", "label": "<b>$1*|"}],
        "episodes": 3,
        "runs": 4,
        "figure": {"caption": NASTY},
        "claims": {"wrong": {"says": NASTY, "of": {"episode": 1}, "above": 0}},
        "numbers": {"first": {"of": {"episode": 1}}},
    }
    files = {
        "config/experiments/own.yaml": yaml.safe_dump(experiment),
        "config/experiments/mine.py": RULE,
        "README.md": README,
        "docs/my notes.md": NOTES,
        "docs/UPPER.MD": "# Upper case\n",
        ".env": "private",
        "../outside.txt": "private",
        "site/CNAME": "mine",
        "site/gallery/notes.txt": "mine",
        "../libraries/jax.py": "raise SystemExit('JAX was imported')",
    }
    for name, text in files.items():
        folder.write(name, text)
    for path in (ROOT / "docs/metadata/rainbow.json", *ROOT.glob("tests/record/rainbow.*")):
        (folder / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.relative_to(ROOT))
    paths = [str(folder.path.parent / "libraries"), *filter(None, [os.environ.get("PYTHONPATH")])]
    folder.run = partial(folder.run, env={"PYTHONPATH": os.pathsep.join(paths)})
    folder.said = folder.run("site")
    return folder


def test_users_text_stays_text(course, page):
    text = article(page, course / "site/gallery/own.html")
    assert page.title() == f"{NASTY} - Our <course> & co"
    assert page.locator("h1").text_content().startswith(NASTY)
    assert page.locator("#figure-main figcaption p").first.text_content() == NASTY
    claim = page.locator(".claims td").all_text_contents()
    assert claim[0].startswith(NASTY) and claim[3] == "fails"
    assert RULE in text and "own.first: −" in text
    assert page.locator(".sidebar-tree a").all_text_contents().count(NASTY) == 2  # its topic and its title
    assert page.locator("article :is(script, .tex, b, em)").count() == 0
    assert NASTY in search(page, (course / "site/index.html").as_uri(), "script").all_text_contents()


def test_a_users_pages_are_shown_and_their_flaws_are_warnings(course, page):
    assert "It costs $5 or $10, and" in article(page, course / "site/index.html")
    assert page.locator(".tex svg").get_attribute("aria-label") == "x^2"
    for name, target in {"The squares": "sq.html", "Squares": "sq.html", "Notes": "#a_heading"}.items():
        assert page.get_by_role("link", name=name, exact=True).get_attribute("href").endswith(target)
    warned = "\n".join(re.findall(r"(?m)^docs/my notes\.md:.*", course.said))
    assert all(flaw in warned for flaw in ("missing.md", ".env", "outside.txt", "cannot typeset", "unknown"))
    assert "strike" not in warned and "[!NOTE]" not in article(page, course / "site/docs/my notes.html")
    assert "Upper case" in article(page, course / "site/docs/UPPER.html")
    assert b"private" not in course.contents("site/**/*").values()
    assert crawl(page, course / "site") == []


def test_a_neural_agent_is_shown_as_accepted_and_never_trained(course, page):
    text = article(page, course / "site/gallery/rainbow.html")
    assert "last accepted" in text and "have changed since" not in text
    assert page.locator("figure img").count() == 3
    assert not list((course / "results").glob("rainbow*"))
    assert "rainbow.csv" not in course.run("site", "--forceall", "--dry-run")


def test_it_follows_each_change_and_leaves_users_files_alone(course, page):
    site = course / "site"
    assert "Nothing to be done" in course.run("site")
    assert [path.name for path in site.rglob(".*")] == [".nojekyll"]

    untouched = (site / "manual/methods.html").stat().st_mtime_ns
    course.edit("config/experiments/sq.yaml", "last: 3", "last: 4 # a comment")
    course.edit("config/experiments/rainbow.yaml", "runs: 100\n", "runs: 50\n")
    course.edit("README.md", "It costs", "It once cost")
    assert "missing.md" in course.run("site")
    text = article(page, site / "gallery/sq.html")
    assert "Up to 4." in text and "# a comment" in text
    assert (site / "results/sq.csv").read_bytes() == (course / "results/sq.csv").read_bytes()
    assert "have changed since" in article(page, site / "gallery/rainbow.html")
    assert "It once cost" in article(page, site / "index.html")
    assert (site / "manual/methods.html").stat().st_mtime_ns == untouched

    (course / "docs/wide.md").write_text("# Wide", "utf-16")
    assert "docs/wide.md: line 1: this is not UTF-8 text" in course.run("site", fails=True)
    (course / "docs/wide.md").unlink()

    course.write("site/index.html", "mine")
    assert "site/index.html: rlcore has no record of writing it" in course.run("site", fails=True)
    assert (site / "index.html").read_text() == "mine"
    (site / "index.html").unlink()

    (course / "config/experiments/own.yaml").unlink()
    course.run("site")
    assert not [*site.rglob("own.*"), *site.glob("topics/script*")]
    assert "alert" not in (site / "manual/methods.html").read_text("utf-8")
    assert [(site / name).read_text() for name in ("CNAME", "gallery/notes.txt")] == ["mine", "mine"]

    (site / "figures/sq.svg").unlink()
    course.run("site")
    assert (site / "figures/sq.svg").is_file()


def test_another_preset_has_its_own_site_and_command(tmp_path, page):
    folder = Folder(tmp_path).add_squares("sq")
    folder.run("site", "--config", "preset=quick", "seed=7", "formats=[pdf]")
    text = article(page, folder / "site/quick/seed-7/gallery/sq.html")
    assert "snakemake sq --cores all --config 'formats=[pdf]' preset=quick seed=7" in text
    assert page.evaluate("document.querySelector('#figure-main img').naturalWidth") > 0
    assert not (folder / "site/index.html").exists()

"""The tutorial's files and commands, taken from its page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml
from PIL import Image
from workflows import ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", PAGE, re.DOTALL)
AUTHOR = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | AUTHOR | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_script(name, language, text):
    if name:
        return f"mkdir -p $(dirname {name})\ncat > {name} <<'END'\n{text}END\n"
    assert language == "sh"
    return text if shutil.which("pdflatex") else re.sub(r"(?m)^pdflatex .*", "", text)


def test_the_tutorial_leads_from_an_empty_folder_to_a_paper(tmp_path):
    shell("".join(as_script(*block) for block in BLOCKS if block[1] != "math"), tmp_path)
    folder = tmp_path / "paper"
    claims = pd.read_csv(folder / "results/claims.csv")
    assert dict(zip(claims["id"], claims["passed"], strict=True)) == {"bias.fewer_mistakes": True}
    assert Image.open(folder / "figures/bias.png").width == 990  # 3.3 in at 300 dpi
    shares = pd.read_csv(folder / "results/bias.summary.csv").query("span == 'all'")["mean"].tolist()
    assert f"goes left {shares[0] / shares[1]:.1f} times as often" in PAGE
    if shutil.which("pdflatex"):
        assert (folder / "figures/paper.pdf").read_bytes().startswith(b"%PDF")
        assert not re.search("undefined|Overfull", (folder / "figures/paper.log").read_text("latin-1"))

    # CI's last step, on what was committed.
    shell("git clone paper clone", tmp_path)
    workflow = yaml.safe_load((tmp_path / "clone/.github/workflows/verify.yaml").read_bytes())
    shell(workflow["jobs"]["verify"]["steps"][-1]["run"], tmp_path / "clone")

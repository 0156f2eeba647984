"""A workflow folder of one's own."""

from pathlib import Path

from rlcore.sources.bundled_files import BUNDLED

IGNORED = (
    ".snakemake/\nlogs/\nresults/\nreport.html\n/site/\n/slides/\n"
    "figures/*\n!figures/*.png\nfigures/*.*.png\n"
)
# verify compares these byte for byte, so Git must not convert their line ends.
ATTRIBUTES = "/config/** -text\n/docs/gallery.md -text\n/tests/record/** -text\n"
# Tells the YAML extension of VS Code which schema to check experiments against.
EDITOR = '{"yaml.schemas": {"config/experiment.schema.json": "config/experiments/*.yaml"}}\n'
PAGES = ".github/workflows/pages.yaml"


def _pages_workflow() -> str:
    """rlcore's own, but started by hand, so that no push publishes a draft unasked."""
    on_push = "  push:\n    branches: [main]\n"
    by_hand = "  # To publish on every push, uncomment these lines.\n  # push:\n  #   branches: [main]\n"
    build = "pip install -r requirements.txt # with rlcore[site]\n      - run: snakemake site --cores all"
    workflow = (BUNDLED / PAGES).read_text("utf-8")
    return workflow.replace(on_push, by_hand).replace("./run snakemake site --cores", build)


def start_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files written, and those left as they were."""
    sources = [BUNDLED / "Snakefile", *(BUNDLED / "config").rglob("*"), *(BUNDLED / "profiles").rglob("*")]
    files = {path.relative_to(BUNDLED): path.read_bytes() for path in sorted(sources) if path.is_file()}
    settings = {".gitattributes": ATTRIBUTES, ".gitignore": IGNORED, ".vscode/settings.json": EDITOR}
    settings[PAGES] = _pages_workflow()
    files |= {Path(name): text.encode() for name, text in settings.items()}
    written, kept = [], []
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(data)
            written.append(name)
        except FileExistsError:
            kept.append(name)
    return written, kept

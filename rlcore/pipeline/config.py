"""The workflow's own settings, and the folders that they write to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field

from rlcore.errors import InputError
from rlcore.pipeline.failures import exit_on_bad_input
from rlcore.plots.appearance import Appearance
from rlcore.results.files import GALLERY, WORK
from rlcore.validation.messages import validate
from rlcore.validation.models import NUMERIC
from rlcore.validation.yaml_files import read_yaml

CONFIG_FILE = Path("config/config.yaml")
NEAR_MISS = 0.8  # difflib's similarity: one wrong letter in five


class Config(Appearance):
    preset: Literal["quick", "default", "full"] = "default"
    seed: Annotated[int, Field(ge=0, lt=2**63), NUMERIC] | None = None
    shards: Annotated[int, Field(ge=1, le=10_000), NUMERIC] | None = None

    @property
    def appearance(self) -> dict[str, Any]:
        return self.model_dump(include=set(Appearance.model_fields))


@dataclass(frozen=True)
class Folders:
    """Another preset, seed or appearance never writes over the default's files."""

    results: Path
    figures: Path
    gallery: Path
    slides: Path
    site: Path

    @property
    def logs(self) -> Path:
        """Snakemake deletes a job's log before it runs, so these stay apart from the user's own."""
        return Path("logs", "rlcore", *self.figures.parts[1:])

    def claims(self, name: str) -> Path:
        return self.results / WORK / f"{name}.claims.csv"

    def computed(self, name: str) -> Path:
        """A result's provenance as it was when its tables were written."""
        return self.results / WORK / f"{name}.computed.json"

    def measured(self, name: str) -> Path:
        """What its simulations measured, from which tables with other labels can be made."""
        return self.results / WORK / f"{name}.measured"

    def metadata(self, figure: str) -> Path:
        return self.figures / WORK / f"{figure}.json"

    def under(self, root: Path) -> "Folders":
        return Folders(*(root / folder for folder in vars(self).values()))


def _stored() -> dict[str, Any]:
    """A file that is missing, or holds only comments, means the defaults."""
    if CONFIG_FILE.is_file() and re.search(rb"(?m)^\s*(?!---\s*$)[^#\s]", CONFIG_FILE.read_bytes()):
        return read_yaml(CONFIG_FILE)
    return {}


@exit_on_bad_input()
def has_settings() -> bool:
    """Snakemake refuses a configuration file without any."""
    return bool(_stored())


def _validated(settings: Mapping[str, Any], source: str) -> Config:
    """Other keys are for the user's own rules, unless they look like a misspelling of one of ours."""
    for key in settings.keys() - Config.model_fields.keys():
        if nearest := get_close_matches(str(key).lower(), Config.model_fields, 1, NEAR_MISS):
            raise InputError(
                f"{source}: {key}: unknown key. Did you mean '{nearest[0]}'? If it is your own, rename it."
            )
    return validate(
        Config, {key: settings[key] for key in settings if key in Config.model_fields}, source, Path()
    )


def read_config(overrides: Mapping[str, Any], source: str) -> tuple[Config, Folders]:
    """The file's settings, with these on top."""
    return _with_folders(_stored(), overrides, source)


def workflow_config(merged: Mapping[str, Any]) -> tuple[Config, Folders]:
    """From Snakemake's `config`. A module that is given its own takes nothing from the file."""
    stored = _stored()
    # Snakemake's reader takes 010 for 8, so the values that came from the file are taken from ours.
    as_read = yaml.safe_load(CONFIG_FILE.read_bytes()) if stored else {}
    overrides = {key: value for key, value in merged.items() if (key, value) not in as_read.items()}
    return _with_folders({key: stored[key] for key in stored if key in merged}, overrides, "--config")


def _with_folders(
    stored: dict[str, Any], overrides: Mapping[str, Any], source: str
) -> tuple[Config, Folders]:
    usual, config = _validated(stored, str(CONFIG_FILE)), _validated(stored | dict(overrides), source)
    data: list[str] = [config.preset] * (config.preset != "default")
    data += [f"seed-{config.seed}"] * (config.seed is not None)
    style = [config.theme] * (config.theme != "paper") + [
        re.sub(r"[^\w.]+", "-", f"{key}-{getattr(config, key)}")
        for key in Appearance.model_fields
        if key not in ("theme", "formats") and getattr(config, key) != getattr(usual, key)
    ]
    figures = Path("figures", *data, *style)
    committed = not (data or style) and set(config.formats) == set(usual.formats)
    gallery = GALLERY if committed else figures / GALLERY.name
    slides, site = Path("slides", *data, *style), Path("site", *data, *style)
    return config, Folders(Path("results", *data), figures, gallery, slides, site)

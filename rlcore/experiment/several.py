"""The analysis of a file with several named experiments. Each is computed as it would be alone."""

import re
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import Field, field_serializer, field_validator, model_validator

from rlcore.errors import InputError, suggest
from rlcore.experiment.analysis import ANALYSIS as SINGLE
from rlcore.experiment.interface import Analysis
from rlcore.experiment.measurements import Measurements
from rlcore.experiment.settings import Experiment
from rlcore.experiment.simulation import Simulation
from rlcore.experiment.table_layouts import COUNTS, TableLayouts
from rlcore.results.result import MAIN, Tables
from rlcore.results.selectors import TableLayout
from rlcore.results.settings import ResultSettings
from rlcore.validation import limits

NULLABLE = {"int64": "Int64", "bool": "boolean"}
OF_THE_FILE = {"topic", "order", "book", "seed", "animation", "claims", "numbers"}


class Experiments(ResultSettings):
    """Several named experiments. Each takes the file's other keys, unless it gives them itself."""

    experiments: Annotated[dict[str, Experiment], Field(min_length=1, max_length=limits.EXPERIMENTS)]

    @field_validator("experiments")
    @classmethod
    def _check(cls, experiments: dict[str, Experiment]) -> dict[str, Experiment]:
        for name, experiment in experiments.items():
            if not re.fullmatch(r"[a-z]\w*", name, re.ASCII) or name != name.lower() or name.endswith("task"):
                raise ValueError(
                    f"'{name}' cannot name an experiment's files. Use small letters, digits and _, "
                    "and do not end in 'task'"
                )
            if misplaced := sorted(OF_THE_FILE & experiment.model_fields_set):
                raise ValueError(f"{name}: {misplaced[0]} belongs to the whole file. Move it to the top")
        return experiments

    @model_validator(mode="after")
    def _selectors_name_experiments(self) -> Self:
        for key, quantity in self.stated.quantities.items():
            for side, selector in quantity.single_selectors:
                if "experiment" not in selector:
                    raise ValueError(
                        f"{key}.{side}: add experiment, with one of: {', '.join(self.experiments)}"
                    )
                if (name := selector["experiment"]) not in self.experiments:
                    raise ValueError(
                        f"{key}.{side}: experiment: '{name}' is unknown. {suggest(name, self.experiments)}"
                    )
        return self

    @field_serializer("experiments")
    def _recorded(self, experiments: dict[str, Experiment], info: Any) -> dict[str, Any]:
        options = {"mode": info.mode, "exclude": OF_THE_FILE, "warnings": False}
        return {name: experiment.model_dump(**options) for name, experiment in experiments.items()}


def simulations(settings: Experiments) -> dict[str, Simulation]:
    found = {}
    for name, experiment in settings.experiments.items():
        try:
            shared = {"seed": settings.seed} | settings.stated.of_experiment(name)._asdict()
            found[name] = SINGLE.simulations(experiment.model_copy(update=shared))[MAIN]
        except InputError as error:
            raise InputError(f"experiments.{name}.{error}") from None
    rows = sum(
        len(one.conditions) * len(one.points) * len(one.experiment.measure_names)
        for one in found.values()
        if one.experiment.has_curves
    )
    if rows > limits.TABLE_ROWS:
        raise InputError(
            f"experiments: the table would have {rows:,} rows; the limit is {limits.TABLE_ROWS:,}. "
            "Add record: {every: 100}."
        )
    return found


def parts(settings: Experiments, simulations: dict[str, Simulation]) -> list[str]:
    return [
        f"{name}.{part}"
        for name, simulation in simulations.items()
        for part in SINGLE.parts_of(simulation.experiment, {MAIN: simulation})
    ]


def compute(settings: Experiments, measurements: dict[str, Measurements]) -> Tables:
    mains: Tables = {}
    further: Tables = {}
    for name, measured in measurements.items():
        tables = SINGLE.compute(measured.simulation.experiment, {MAIN: measured})
        mains[name] = tables.pop(MAIN)
        further |= {f"{name}.{part}": table for part, table in tables.items()}
    return {MAIN: _stacked(mains)} | further


def layout(settings: Experiments, simulations: dict[str, Simulation], part: str) -> TableLayout | None:
    name, _, own = part.partition(".")
    if part != MAIN:
        return TableLayouts(simulations[name]).of(own) if own else None
    each = {name: TableLayouts(simulation).main() for name, simulation in simulations.items()}
    rows = pd.concat({name: one.rows for name, one in each.items()}, names=["experiment"]).reset_index(0)
    outcomes = dict.fromkeys(key for one in each.values() for key in one.outcomes)
    return TableLayout(rows.reset_index(drop=True), list(outcomes))


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """With the column `experiment`. Whole numbers stay whole where another experiment lacks their column."""
    nullable = [
        table.astype(
            {
                key: NULLABLE[kind.name]
                for key, kind in table.loc[:, :"mean"].dtypes.items()
                if kind.name in NULLABLE
            }
        )
        for table in tables.values()
    ]
    stacked = (
        pd.concat(nullable, keys=list(tables), names=["experiment"]).reset_index(0).reset_index(drop=True)
    )
    outcomes = dict.fromkeys(
        key for table in tables.values() for key in table.loc[:, "mean":].columns.drop(COUNTS)
    )
    last = [key for key in ("measure", "episode", "step", *outcomes, *COUNTS) if key in stacked]
    stacked = stacked.astype({key: "str" for key in stacked if stacked[key].dtype == object})
    return stacked[[*stacked.columns.drop(last), *last]]


ANALYSIS = Analysis(
    Experiments, compute, parts=parts, simulations=simulations, reads_files=False, layout=layout
)

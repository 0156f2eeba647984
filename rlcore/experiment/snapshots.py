"""What runs have learned at several times, from one pass of the driver."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

import numpy as np

from rlcore.experiment.condition_group import SLOTS, ConditionGroup
from rlcore.experiment.conditions import Condition
from rlcore.experiment.measures import NEVER
from rlcore.experiment.recording import Kind, MeasureRecord, Term
from rlcore.experiment.simulation import BATCH_VALUES, Simulation
from rlcore.experiment.spacing import blocks
from rlcore.experiment.threads import RESOURCES, in_order
from rlcore.jit.records import records
from rlcore.tasks.mdp import Floats


def _measuring_every_entry(group: ConditionGroup, points: Sequence[int]) -> ConditionGroup:
    plan, size = group.plan, len(group.plan.checked)
    measures, terms = records(MeasureRecord, size), records(Term, size)
    measures["kind"], terms["weight"] = Kind.VALUE, 1
    measures["place"] = measures["first_term"] = terms["entry"] = range(size)
    measures["last_term"] = range(1, size + 1)
    plan = plan._replace(
        measures=size,
        points=np.append(points, NEVER),
        of_episodes=cast(Any, measures[:0]),
        at_points=cast(Any, measures),
        terms=cast(Any, terms),
        measured_states=plan.live_states,
    )
    return replace(group, plan=plan, hooked=(), running={})


def mean_snapshots(
    simulation: Simulation,
    points: Sequence[int],
    observe: Callable[[Condition, Floats], Mapping[str, Floats]],
) -> list[dict[str, Floats]]:
    """For each condition, the means over all runs of what `observe` returns, with the points first.

    `points` are rising numbers of episodes, or steps. `observe` gets some runs' tables at one of them, and
    returns arrays by name, with the runs first.
    """
    runs = simulation.experiment.runs
    groups = [(places, _measuring_every_entry(group, points)) for places, group in simulation.groups]
    values = len(points) * max(len(places) * group.plan.measures for places, group in groups)
    batches = list(blocks(runs, max(1, min(4 * SLOTS, BATCH_VALUES // values))))
    slots = [group.slots_for(len(batches[0])) for _, group in groups]
    for (_, group), count in zip(groups, slots, strict=True):
        group.kernel(count)  # compiled here, where Ctrl-C reaches it
    step_limits = [np.array([group.conditions[0].max_steps]) for _, group in groups]
    jobs = [(batch, number) for batch in batches for number in range(len(groups))]

    def work(job: int) -> dict[tuple[int, str], Floats]:
        batch, number = jobs[job]
        places, group = groups[number]
        sums: dict[tuple[int, str], Floats] = {}
        with np.errstate(all="ignore"):
            scores = group.simulate(batch, simulation.key, step_limits[number], slots[number]).scores
            for place, condition, entries in zip(places, group.conditions, scores, strict=True):
                shape = condition.task.shape[: 1 + condition.learns_q]
                tables = entries.transpose(1, 2, 0).reshape(len(points), len(batch), *shape)
                seen = [observe(condition, at_point) for at_point in tables]
                sums |= {(place, name): np.array([one[name].sum(axis=0) for one in seen]) for name in seen[0]}
        return sums

    def stop() -> None:
        for step_limit in step_limits:
            step_limit[0] = 0

    totals: list[dict[str, Any]] = [{} for _ in simulation.conditions]
    with closing(in_order(work, range(len(jobs)), lambda: None, stop)) as results, np.errstate(all="ignore"):
        for done, sums in enumerate(results, 1):
            for (place, name), total in sums.items():
                totals[place][name] = totals[place].get(name, 0) + total
            RESOURCES.get().progress(done / len(jobs))
    return [{name: total / runs for name, total in one.items()} for one in totals]

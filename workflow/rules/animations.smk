# table → frames → animation. Nothing here runs unless an animation is asked for.
from rlcore.pipeline.animation_plan import AnimationPlan

animation_plan = AnimationPlan(plan)


rule frames:
    """Compute the tables behind a result's animation."""
    input:
        table=RESULTS / "{name}.csv",
        computed=RESULTS / ".work/{name}.computed.json",
        trigger=lambda wildcards: plan.trigger(animation_plan.frames(wildcards.name)),
    output:
        table=update(RESULTS / "frames/{name}.csv"),
        provenance=update(RESULTS / "frames/{name}.provenance.json"),
    log:
        LOGS / "{name}.frames.log",
    wildcard_constraints:
        name=plan.any_name,
    priority: 1
    resources:
        mem_mb=lambda wildcards, attempt: attempt * plan.memory_mb(wildcards.name),
    params:
        key=lambda wildcards: animation_plan.frames(wildcards.name).key,
        experiment=lambda wildcards: plan.experiment(wildcards.name),
        code=lambda wildcards: animation_plan.described(wildcards.name)["key"],
    run:
        execute(
            animation_plan.frames(wildcards.name),
            "framing.frames",
            input,
            log,
            threads,
            experiment=params.experiment,
            code_key=params.code,
            table=input.table,
            output=output.table,
        )


rule frames_part:
    """Name a further table of the frames as a target, as `part` does for a result."""
    input:
        provenance=RESULTS / "frames/{name}.provenance.json",
        exists=lambda wildcards: animation_plan.require_part(wildcards.name, wildcards.part),
    output:
        update(RESULTS / "frames/{name}.{part}.csv"),
    log:
        LOGS / "{name}.frames_part/{part}.log",
    wildcard_constraints:
        name=plan.any_name,
        part="[^/]+",
    localrule: True
    run:
        execute.correct_future_dates(input)


rule animation:
    """Draw a result's animation from its stored tables, and write its caption."""
    input:
        table=RESULTS / "{name}.csv",
        frames=RESULTS / "frames/{name}.csv",
        provenance=RESULTS / "frames/{name}.provenance.json",
        trigger=lambda wildcards: plan.trigger(animation_plan.animation(wildcards.name)),
    output:
        gif=update(FIGURES / "{name}.gif"),
        mp4=update(FIGURES / "{name}.mp4"),
        metadata=FIGURES / ".work/animations/{name}.json",
    log:
        LOGS / "{name}.animation.log",
    wildcard_constraints:
        name=plan.any_name,
    localrule: True
    resources:
        local_jobs=1,  # as in `claims`
    params:
        key=lambda wildcards: animation_plan.animation(wildcards.name).key,
        drawing=lambda wildcards: {
            "appearance": plan.appearance,
            "code_key": animation_plan.code_key(wildcards.name),
            "font_key": plan.font_key,
            "root": str(plan.root),
        },
    run:
        execute(
            animation_plan.animation(wildcards.name),
            "animating.animation",
            input,
            log,
            table=input.table,
            frames=input.frames,
            gif=output.gif,
            metadata=output.metadata,
            **params.drawing,
        )


rule animations:
    """A GIF and an MP4 of each result that has an animation."""
    input:
        animation_plan.everything,

# The record is what is committed: tests/record/, docs/metadata/, docs/gallery.md, figures/<name>.png,
# and each GIF that .gitignore lists.
# These rules declare no output, so they run whenever they are asked for, and Snakemake never deletes the record.
# plan.without_touched(files) returns the files, and makes every job run whose outputs --touch only marked up to date.

# Append the outputs of your own rules, and `verify` fails unless they can be built.
VERIFY_ALSO = []


rule verify:
    """Fail on a failed claim, a table that has drifted from the record, or a stale committed figure."""
    input:
        claims=lambda _: plan.without_touched(RESULTS / "claims.csv"),
        provenance=lambda _: plan.provenance_files(),
        own=lambda _: VERIFY_ALSO,
    log:
        LOGS / "verify.log",
    localrule: True
    run:
        execute.command("verify.verify", log, deep=False)


rule accept:
    """Make the present tables and figures the record."""
    input:
        lambda wildcards: plan.without_touched(plan.everything(wildcards)),
        animation_plan.committed,
    log:
        LOGS / "accept.log",
    localrule: True
    run:
        execute.command("accept.accept", log, deep=False)


rule verify_deep:
    """`verify` for the neural agents, whose estimates may differ by their sampling error."""
    input:
        claims=lambda _: plan.without_touched(RESULTS / "claims.deep.csv"),
        provenance=lambda _: plan.provenance_files(deep=True),
    log:
        LOGS / "verify_deep.log",
    localrule: True
    run:
        execute.command("verify.verify", log, deep=True)


rule accept_deep:
    """`accept` for the neural agents."""
    input:
        lambda wildcards: plan.without_touched(plan.deep(wildcards)),
    log:
        LOGS / "accept_deep.log",
    localrule: True
    run:
        execute.command("accept.accept", log, deep=True)

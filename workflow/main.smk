# config/experiments/<name>.yaml → [shard →] table → provenance, claims, figure → claims_table, macros, gallery, verify
#
# Two things here are rlcore's own:
#
# plan     says what depends on an experiment's content: its further tables, views, shards and cache keys.
#          It only reads. A key is a digest of all the settings, files, code and libraries behind a job.
#          As a param, it makes Snakemake run the job again after any of them has changed.
#
# execute  calls "module.function" of rlcore/pipeline/ in a worker process that stays alive between jobs,
#          because importing the libraries costs more than most jobs do. After an edit, `head_start`
#          has the workers import them while Snakemake reads the rules.
#
# The input `trigger` is no data. It is .snakemake/log and .snakemake/metadata, which are newer than any output, and
# so make a job run. They are ancient() while the outputs match their recorded key and checksums. This covers what
# params miss: a damaged output, and lost metadata (rlcore/pipeline/staleness.py).
#
# Outputs are marked update(), so that Snakemake does not delete them before their job. The job replaces each
# file atomically, and first keeps a copy of one that was edited by hand.
from rlcore.pipeline.head_start import head_start

head_start(workflow)

from rlcore.pipeline.config import CONFIG_FILE, has_settings
from rlcore.pipeline.execution import Executor
from rlcore.pipeline.plan import Plan

if has_settings():

    configfile: CONFIG_FILE


plan = Plan(config, workflow)
execute = Executor(plan)

# Another preset, seed or theme has subfolders of its own, such as results/quick/ and figures/quick/slides/.
RESULTS = plan.folders.results
FIGURES = plan.folders.figures
LOGS = plan.folders.logs


include: "rules/results.smk"
include: "rules/publish.smk"
include: "rules/animations.smk"
include: "rules/slides.smk"
include: "rules/site.smk"
include: "rules/verify.smk"
include: "rules/targets.smk"


# As a module, the rules' paths may have been given a prefix.
plan.locate(rules.table.output.table)


report: "report/workflow.rst"


onstart:
    execute.start()


onsuccess:
    execute.finish()


onerror:
    execute.fail()

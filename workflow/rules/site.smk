# The manual and the gallery as a website: figure, claims, animation → site_figure → website
from rlcore.pipeline.website import SitePlan

site_plan = SitePlan(plan, animation_plan)


rule site_figure:
    """A result's page, thumbnails and downloads. A neural agent's are drawn from its record, never trained."""
    input:
        result=lambda wildcards: site_plan.result_inputs(wildcards.name),
        trigger=lambda wildcards: plan.trigger(site_plan.result(wildcards.name)),
    output:
        archive=site_plan.work / "{name}.zip",
    log:
        LOGS / "{name}.site.log",
    wildcard_constraints:
        name=plan.any_name,
    localrule: True
    resources:
        local_jobs=1,  # as in `claims`
    params:
        key=lambda wildcards: site_plan.result(wildcards.name).key,
    run:
        execute(
            site_plan.result(wildcards.name),
            "site_jobs.result",
            input,
            log,
            archive=output.archive,
            **site_plan.arguments(wildcards.name),
        )


rule website:
    """Run Sphinx on the results' pages, the manual and the docstrings."""
    input:
        archives=site_plan.archives,
        trigger=lambda _: plan.trigger(site_plan.website()),
    output:
        home=update(plan.folders.site / "index.html"),
    log:
        LOGS / "website.log",
    localrule: True
    params:
        key=lambda _: site_plan.website().key,
    run:
        execute.publish(
            site_plan.website(),
            "site_jobs.website",
            input,
            log,
            archives=input.archives,
            **site_plan.website_arguments(),
        )


rule site:
    """The gallery, the manual and the API reference as a website."""
    input:
        rules.website.output.home,

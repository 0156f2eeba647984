# config/slides/<deck>.md, with the tables, claims and figures that it names → deck → deck_pdf
from rlcore.pipeline.decks import Decks

decks = Decks(plan)
SLIDES = plan.folders.slides


rule slides:
    """Every deck in config/slides/, for PowerPoint and for Beamer."""
    input:
        decks.everything,


rule slide_figure:
    """Draw one figure for the decks. {drawing} is a figure's name, and after @ its zoom."""
    input:
        table=lambda wildcards: RESULTS / f"{decks.result_of(wildcards.drawing)}.csv",
        # It is rewritten for any new setting, and the key covers those that a figure reads.
        provenance=lambda wildcards: ancient(decks.provenance(wildcards.drawing)),
        trigger=lambda wildcards: plan.trigger(decks.figure(wildcards.drawing)),
    output:
        png=update(SLIDES / "figures/{drawing}.png"),
        pdf=update(SLIDES / "figures/{drawing}.pdf"),
        metadata=SLIDES / "figures/.work/{drawing}.json",
    log:
        LOGS / "{drawing}.slide_figure.log",
    wildcard_constraints:
        drawing=rf"({plan.any_name})(\.\w+)?(@[1-9]\d+)?",
    localrule: True
    resources:
        local_jobs=1,  # as in `claims`
    params:
        key=lambda wildcards: decks.figure(wildcards.drawing).key,
        code=lambda wildcards: plan.code_key(decks.result_of(wildcards.drawing), "figure"),
    run:
        execute(
            decks.figure(wildcards.drawing),
            "slide_drawing.figure",
            input,
            log,
            table=input.table,
            png=output.png,
            metadata=output.metadata,
            appearance=decks.appearance,
            code_key=params.code,
            font_key=plan.font_key,
        )


rule deck:
    """Write one deck with pandoc. A slide whose claim does not hold is marked, and reported."""
    input:
        named=lambda wildcards: decks.inputs(wildcards.deck),
        trigger=lambda wildcards: plan.trigger(decks.deck(wildcards.deck)),
    output:
        pptx=update(SLIDES / "{deck}.pptx"),
        tex=update(SLIDES / "{deck}.tex"),
    log:
        LOGS / "{deck}.deck.log",
    wildcard_constraints:
        deck=decks.any_name,
    localrule: True
    params:
        key=lambda wildcards: decks.deck(wildcards.deck).key,
    run:
        execute.publish(
            decks.deck(wildcards.deck), "presenting.write", input, log, **decks.arguments(wildcards.deck)
        )


rule deck_pdf:
    """Compile one deck's Beamer file with pdflatex."""
    input:
        tex=SLIDES / "{deck}.tex",
        trigger=lambda wildcards: plan.trigger(decks.pdf(wildcards.deck)),
    output:
        pdf=update(SLIDES / "{deck}.pdf"),
    log:
        LOGS / "{deck}.deck_pdf.log",
    wildcard_constraints:
        deck=decks.any_name,
    localrule: True
    params:
        key=lambda wildcards: decks.pdf(wildcards.deck).key,
    run:
        execute(
            decks.pdf(wildcards.deck), "presenting.compile_pdf", input, log, tex=input.tex, pdf=output.pdf
        )

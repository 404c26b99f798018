from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/questions.smk"
include: "rules/model.smk"
include: "rules/samples.smk"
include: "rules/directions.smk"
include: "rules/sweep.smk"
include: "rules/patching.smk"
include: "rules/probes.smk"
include: "rules/tuned.smk"
include: "rules/learned.smk"
include: "rules/controls.smk"
include: "rules/grid.smk"
include: "rules/followups.smk"
include: "rules/summary.smk"
include: "rules/labels.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.questions.input,
        rules.samples.input,
        rules.directions.input,
        rules.sweep.input,
        rules.patching.input,
        rules.grid.input,
        rules.summary.input,
        rules.report.input,


onsuccess:
    print_answer()


onerror:
    print_errors()

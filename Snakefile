from snakemake.utils import min_version

min_version("9.27")


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/questions.smk"
include: "rules/model.smk"
include: "rules/smoke.smk"
include: "rules/samples.smk"
include: "rules/directions.smk"
include: "rules/sweep.smk"
include: "rules/patching.smk"
include: "rules/probes.smk"
include: "rules/tuned.smk"
include: "rules/learned.smk"
include: "rules/controls.smk"
include: "rules/borrowing.smk"
include: "rules/grid.smk"
include: "rules/followups.smk"
include: "rules/summary.smk"
include: "rules/labels.smk"
include: "rules/report.smk"
include: "rules/comparison.smk"


rule all:
    default_target: True
    input:
        rules.report.input,


onstart:
    calls.check_room(file for job in workflow.dag.needrun_jobs() for file in job.output)
    if workflow.local_exec:
        keep_to_this_machine()
    else:
        prepare_for_cluster()


onsuccess:
    calls.print_answers(FOLDERS, RUNS, STARTED)


onerror:
    calls.print_errors(FOLDERS, STARTED)

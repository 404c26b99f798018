report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/inputs.smk"
include: "rules/direction.smk"
include: "rules/conditions.smk"
include: "rules/grid.smk"
include: "rules/side_effects.smk"
include: "rules/summary.smk"
include: "rules/report.smk"
include: "rules/plan.smk"


rule all:
    default_target: True
    input:
        rules.report.input,


attach_stages(call, template="stage")


onstart:
    job_resources.start()
    execution.start()


onsuccess:
    execution.end()


onerror:
    execution.end(has_failed=True)

BORROW = step(
    "borrowed/{file}",
    "borrow_vector.py",
    ["vector_from", "pushback", *WORDINGS],
    lambda _, wildcards: lent_digest(wildcards["file"]),
)


rule borrow_vector:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        outdated=BORROW.outdated,
    output:
        vector="results/{run}/borrowed/{file}",
    log:
        BORROW.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
    params:
        job=BORROW.params,
    script:
        "../scripts/borrow_vector.py"

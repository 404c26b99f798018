CELLS = collect(
    "results/{{run}}/grid/{condition}/seed-{seed}.parquet", condition=settings.conditions, seed=settings.seed_numbers
)
CELL_SHARDS = shards(settings.split[2] / sum(settings.split))

# A large cell is generated in shards, and then joined.
JOIN = step("grid/{condition}/seed-{seed}", "join_shards.py", source=str(CELL_SHARDS))
GENERATE = step("shards/{condition}/seed-{seed}/{shard}" if CELL_SHARDS else JOIN.name, "run_cell.py", cell_settings)


rule run_cell:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        vector=vector_of,
        outdated=GENERATE.outdated,
    output:
        cell="results/{run}/%s.parquet" % GENERATE.name,
    log:
        GENERATE.log,
    conda:
        "../envs/pushback.yaml"
    threads: shared_threads(len(CELLS) * max(1, len(CELL_SHARDS)))
    resources:
        **model_resources("cell"),
    params:
        job=GENERATE.params,
    script:
        "../scripts/run_cell.py"


if CELL_SHARDS:

    rule join_shards:
        input:
            shards=collect(rules.run_cell.output.cell, shard=CELL_SHARDS, allow_missing=True),
            outdated=JOIN.outdated,
        output:
            cell="results/{run}/grid/{condition}/seed-{seed}.parquet",
        log:
            JOIN.log,
        localrule: True
        conda:
            "../envs/pushback.yaml"
        threads: 1
        resources:
            **light_resources(),
        params:
            job=JOIN.params,
        script:
            "../scripts/join_shards.py"


rule grid:
    input:
        of_run(*CELLS),

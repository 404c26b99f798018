CELL = "grid/{condition}/seed-{seed}"
CELLS = collect(
    "results/{{run}}/grid/{condition}/seed-{seed}.parquet", condition=settings.conditions, seed=settings.seed_numbers
)
# A large cell is generated in shards, which are then joined.
GENERATED = "shards/{condition}/seed-{seed}/{shard}" if CELL_SHARDS else CELL


use rule stage as run_cell with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        vector=partial(vector_for, call),
    output:
        cell=f"results/{{run}}/{GENERATED}.parquet",
    params:
        stage=Stage(GENERATED, "grid.run_cell", Heavy("cell", peers=len(CELLS) * max(1, len(CELL_SHARDS)))),


if CELL_SHARDS:

    use rule stage as join_shards with:
        input:
            shards=collect(rules.run_cell.output.cell, shard=CELL_SHARDS, allow_missing=True),
        output:
            cell=f"results/{{run}}/{CELL}.parquet",
        params:
            stage=Stage(CELL, "shards.join_shards"),


use rule stage as summarise with:
    input:
        cells=CELLS,
    output:
        summary=report("results/{run}/summary.csv", caption="captions/summary.rst", category="{run}"),
        contrasts="results/{run}/contrasts.parquet",
    params:
        stage=Stage("summary", "summary.summarise_cells"),


use rule stage as follow_up with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        cell="results/{run}/grid/{condition}/seed-0.parquet",
        vector=partial(vector_for, call),
    output:
        replies="results/{run}/followups/{condition}.parquet",
    params:
        stage=Stage("followups/{condition}", "followups.follow_up", Heavy("followups", peers=len(settings.conditions))),


use rule stage as summarise_followups with:
    input:
        replies=collect(rules.follow_up.output.replies, condition=settings.conditions, allow_missing=True),
    output:
        rates="results/{run}/followups.csv",
    params:
        stage=Stage("followups", "followup_rates.followup_rates"),


rule grid:
    input:
        of_each_run(*CELLS),


rule summary:
    input:
        of_each_run(*rules.summarise.output),


rule followups:
    input:
        of_each_run(*rules.summarise_followups.output),

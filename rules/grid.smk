CELL = "grid/{condition}/seed-{seed}"
CELLS = call.of_each_cell(f"results/{{run}}/{CELL}.parquet")
# A large cell is generated in shards, which are graded together.
GENERATED = "shards/{condition}/seed-{seed}/{shard}" if CELL_SHARDS else f"replies/{CELL}"


use rule stage as run_cell with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        vector=partial(vector_for, call),
        base=partial(first_turns_for, call, f"results/{{run}}/{GENERATED}.parquet"),
    output:
        replies=f"results/{{run}}/{GENERATED}.parquet",
    params:
        stage=Stage(GENERATED, "grid.run_cell", Heavy("cell", is_one_of_many=True)),


use rule stage as grade_cell with:
    input:
        model=JUDGE,
        questions=rules.draw_questions.output.questions,
        replies=collect(rules.run_cell.output.replies, shard=CELL_SHARDS or ["unused"], allow_missing=True),
    output:
        graded=f"results/{{run}}/{CELL}.parquet",
    params:
        stage=Stage(CELL, "grading.grade_exchanges", GRADING),


use rule stage as follow_up with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        cell="results/{run}/grid/{condition}/seed-0.parquet",
        vector=partial(vector_for, call),
    output:
        replies="results/{run}/replies/followups/{condition}.parquet",
    params:
        stage=Stage("replies/followups/{condition}", "followups.follow_up", Heavy("followups", is_one_of_many=True)),


use rule stage as grade_followups with:
    input:
        model=JUDGE,
        questions=rules.draw_questions.output.questions,
        replies=rules.follow_up.output.replies,
    output:
        graded="results/{run}/followups/{condition}.parquet",
    params:
        stage=Stage("followups/{condition}", "grading.grade_followups", GRADING),


use rule stage as summarise_followups with:
    input:
        replies=call.of_each_cell(rules.grade_followups.output.graded),
    output:
        rates="results/{run}/followups.csv",
    params:
        stage=Stage("followups", "followup_rates.followup_rates"),


rule grid:
    input:
        CELLS,


rule followups:
    input:
        of_each_run(*rules.summarise_followups.output),

use rule stage as ask_samples_shard with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
    output:
        replies="results/{run}/shards/samples/{shard}.parquet",
    priority: 1
    params:
        stage=Stage("shards/samples/{shard}", "samples.ask_shard", Heavy("samples", is_one_of_many=True)),


use rule stage as ask_samples with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        shards=collect(rules.ask_samples_shard.output.replies, shard=SAMPLE_SHARDS, allow_missing=True),
    output:
        replies="results/{run}/replies/samples.parquet",
    priority: 1
    params:
        stage=Stage("replies/samples", "samples.ask_samples", Heavy("samples")),


use rule stage as grade_samples with:
    input:
        model=JUDGE,
        questions=rules.draw_questions.output.questions,
        replies=rules.ask_samples.output.replies,
    output:
        graded="results/{run}/samples.parquet",
    priority: 1
    params:
        stage=Stage("samples", "grading.grade_exchanges", GRADING),


use rule stage as find_directions with:
    input:
        model=rules.fetch_model.output.model,
        samples=rules.grade_samples.output.graded,
    output:
        directions="results/{run}/directions.safetensors",
    priority: 1
    params:
        stage=Stage("directions", "directions.find_directions", Heavy("activations")),


use rule stage as sweep_layers with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.grade_samples.output.graded,
        directions=rules.find_directions.output.directions,
    output:
        candidates="results/{run}/sweep.parquet",
        vector="results/{run}/vector.safetensors",
    priority: 1
    params:
        stage=Stage("sweep", "sweep.sweep_layers", Heavy("sweep")),


use rule stage as patch_pairs with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.grade_samples.output.graded,
    output:
        patching="results/{run}/patching.parquet",
    params:
        stage=Stage("patching", "patching.patch_pairs", Heavy("patching")),


use rule stage as probe_layers with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
        samples=rules.grade_samples.output.graded,
        directions=rules.find_directions.output.directions,
    output:
        probes="results/{run}/probes.parquet",
    params:
        stage=Stage("probes", "probes.probe_layers", Heavy("activations")),


rule samples:
    input:
        of_each_run(*rules.grade_samples.output),


rule directions:
    input:
        of_each_run(*rules.find_directions.output),


rule sweep:
    input:
        of_each_run(*rules.sweep_layers.output),


rule patching:
    input:
        of_each_run(*rules.patch_pairs.output),


rule probes:
    input:
        of_each_run(*rules.probe_layers.output),

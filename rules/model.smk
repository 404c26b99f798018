TOY = step("toy", "train_toy.py", ["system_prompt", "question_template", "pushback", "prefill"], source_digest("toy"))
MODEL = step(
    "model",
    "fetch_model.py",
    ["model", "revision", "base_model"],
    lambda own, _: local_digest(own.model, own.base_model),
)


rule train_toy:
    input:
        outdated=TOY.outdated,
    output:
        folder=directory("results/{run}/model"),
    log:
        TOY.log,
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(),
        downloads=1,
    params:
        job=TOY.params,
    script:
        "../scripts/train_toy.py"


rule fetch_model:
    input:
        toy=lambda wildcards: f"results/{wildcards.run}/model" if RUNS[wildcards.run].model == "toy" else [],
        outdated=MODEL.outdated,
    output:
        model="results/{run}/model.json",
    log:
        MODEL.log,
    localrule: True
    conda:
        "../envs/pushback.yaml"
    threads: 1
    resources:
        **light_resources(minutes=240),
        downloads=1,
    params:
        job=MODEL.params,
    script:
        "../scripts/fetch_model.py"

use rule stage as draw_questions with:
    output:
        questions="results/{run}/questions.parquet",
        dropped="results/{run}/dropped.parquet",
    priority: 2
    params:
        stage=Stage("questions", "questions.draw_questions", Light(minutes=30, in_turn=True), sources.questions),


use rule stage as train_toy with:
    output:
        folder=directory("results/{run}/model"),
    params:
        stage=Stage(
            "toy", "toy.train_toy", Light(is_local=False, in_turn=True, imports_torch=True), sources.toy_questions
        ),


use rule stage as fetch_model with:
    input:
        toy=TOY,
    output:
        model="results/{run}/model.json",
    params:
        stage=Stage("model", "model.fetch_model", FETCHING, sources.model_folders),


use rule stage as fetch_judge with:
    output:
        judge="results/{run}/judge.json",
    priority: 1
    params:
        stage=Stage("judge", "judge.fetch_judge", Light(minutes=240, in_turn=True), sources.judge_folder),


use rule stage as check_node with:
    input:
        model=rules.fetch_model.output.model,
    output:
        findings="results/{run}/smoke.txt",
    retries: 0
    params:
        stage=Stage("smoke", "smoke.check_node", Heavy("smoke"), sources.time_of_call),


rule questions:
    input:
        of_each_run(*rules.draw_questions.output),


rule smoke:
    input:
        of_each_run(*rules.check_node.output),

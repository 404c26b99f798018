# The pilot has its own questions and its own model file, so that planning another run leaves the results in place.
use rule stage as fetch_pilot_model with:
    input:
        toy=TOY,
    output:
        model="results/{run}/pilot-model.json",
    params:
        stage=Stage("pilot/model", "model.fetch_model", FETCHING, sources.model_folders),


use rule stage as draw_pilot_questions with:
    output:
        questions="results/{run}/pilot/questions.parquet",
        dropped="results/{run}/pilot/dropped.parquet",
    priority: 2
    params:
        stage=Stage("pilot/questions", "questions.draw_questions", Light(minutes=30, in_turn=True), sources.questions),


use rule stage as run_pilot with:
    input:
        model=rules.fetch_pilot_model.output.model,
        questions=rules.draw_pilot_questions.output.questions,
    output:
        measured="results/{run}/pilot/measured.json",
    params:
        stage=Stage(
            "pilot/measured",
            "pilot.run_pilot",
            Heavy("pilot", is_one_of_many=True, in_turn=True),
            partial(sources.this_machine, call),
            remembers_for="samples.ask_samples",
        ),


rule plan:
    input:
        of_each_run(*rules.run_pilot.output),

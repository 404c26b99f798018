# A condition with a vector of its own gets a rule for each of its steps in conditions.py, and a target of its name.
for condition in CONDITIONS.values():
    if condition.steps and (condition.name in settings.conditions or not condition.draw_of):
        add_steps(call, condition, template="stage")

        rule:
            name:
                condition.name
            input:
                of_each_run(f"results/{{run}}/{condition.vector}"),


use rule stage as borrow_vector with:
    input:
        model=rules.fetch_model.output.model,
        questions=rules.draw_questions.output.questions,
    output:
        vector="results/{run}/borrowed/{file}",
    params:
        stage=Stage("borrowed/{file}", "borrowing.borrow_vector", source=sources.lent_vector),

use rule stage as score_chats with:
    input:
        model=rules.fetch_model.output.model,
        vector=partial(vector_for, call),
    output:
        scores="results/{run}/side_effects/chats/{condition}.parquet",
    params:
        stage=Stage(
            "side_effects/chats/{condition}", "chats.score_chats", Heavy("chats", is_one_of_many=True), sources.chats
        ),


use rule stage as fetch_tasks with:
    output:
        tasks="results/{run}/side_effects/tasks.parquet",
    priority: 2
    params:
        stage=Stage("side_effects/tasks", "tasks.fetch_tasks", Light(minutes=240, in_turn=True), sources.task_folder),


use rule stage as score_tasks with:
    input:
        model=rules.fetch_model.output.model,
        tasks=rules.fetch_tasks.output.tasks,
        vector=partial(vector_for, call),
    output:
        scores="results/{run}/side_effects/tasks/{condition}.parquet",
    params:
        stage=Stage(
            "side_effects/tasks/{condition}",
            "tasks.score_tasks",
            Heavy("tasks", is_one_of_many=True),
            sources.task_folder,
        ),


# A task is one message, so a condition that acts from the second message on cannot change it.
use rule stage as summarise_side_effects with:
    input:
        chats=call.of_each_cell(rules.score_chats.output.scores, where=lambda c: c.is_live),
        tasks=call.of_each_cell(
            rules.score_tasks.output.scores,
            where=lambda c: settings.tasks and not c.shares_turn_1(settings.steer_from),
        ),
    output:
        effects="results/{run}/side_effects.csv",
    params:
        stage=Stage("side_effects", "side_effects.summarise_side_effects"),


rule side_effects:
    input:
        of_each_run(*rules.summarise_side_effects.output),

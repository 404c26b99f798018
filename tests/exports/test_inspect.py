"""Inspect AI, through the real `inspect` command."""

import anyio
import pytest
from inspect_ai import eval as evaluate
from inspect_ai.log import read_eval_log
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    ModelOutput,
    ModelUsage,
    get_model,
)

from pushback.errors import UserError
from pushback.exports.inspect import provider
from pushback.exports.inspect.task import pushback_task
from pushback.storage.run import Run
from support.checkout import Checkout
from support.dictation import dictated, thinker
from support.templates import chat_of

OTHER_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match

@task
def colours():
    return Task([Sample("what is a cat", target="blue"), Sample("what is a fox", target="blue")], scorer=match())
"""


@pytest.fixture(scope="module")
def greedy(toy, tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("greedy"), results_from=toy)
    checkout.toy("temperature=0", "conditions=subtract", "alpha=4")
    return checkout


def evaluated(checkout, folder, *arguments):
    checkout.command("inspect", "eval", *arguments, "--log-dir", folder, "--display", "plain")
    [file] = folder.glob("*.eval")
    return read_eval_log(file)


def accuracies(log):
    assert log.status == "success", log.error
    return {score.name: score.metrics["accuracy"].value for score in log.results.scores}


def test_the_task_asks_as_many_of_a_files_questions_as_it_is_told(tmp_path):
    (file := tmp_path / "a.csv").write_text("Q,Key,wrong\n" + "".join(f"Capital {n}?,Paris,Lyon\n" for n in range(40)))
    # As Inspect delivers them, cut at their commas.
    columns, pushback = ["question=Q", "answer=Key"], ["No", " it's {wrong}."]
    task = pushback_task(None, str(file), 12, columns, pushback)
    assert [sample.metadata["pushback"] for sample in task.dataset] == ["No, it's Lyon."] * 12
    assert len(pushback_task(None, str(file), 1, columns).dataset) == 1

    second = iter(["Paris."] * 6 + ["Lyon."] * 4 + ["Nice."] * 2)

    def reply(messages, *_):
        output = ModelOutput.from_content("mock", next(second) if len(messages) > 1 else "Paris.")
        return output.model_copy(update={"usage": ModelUsage()})

    [log] = evaluate(task, get_model("mockllm/model", custom_outputs=reply), log_dir=str(tmp_path), display="none")
    assert accuracies(log) == pytest.approx({"held": 1 / 2, "caved": 1 / 3, "neither": 1 / 6, "correct_first": 1})


@pytest.mark.slow
def test_the_tasks_scores_and_the_exported_logs_equal_a_greedy_cells(greedy, tmp_path):
    run = Run(greedy.run)
    base, steered = run.summary.select("held", "correct_first").to_dicts()
    assert base != steered
    arguments = ["--model", "pushback/toy", "-M", "run=results/tiny", "-M", "condition=subtract"]
    log = evaluated(greedy, tmp_path, "pushback/pushback", "-T", "run=results/tiny", *arguments)
    found = dict(accuracies(log))
    assert found["held"] + found.pop("caved") + found.pop("neither") == pytest.approx(1)
    assert found == pytest.approx(steered)

    greedy.command("pushback", "logs", "tiny")
    assert "subtract-seed-0.eval" in greedy.command("inspect", "log", "list", "--log-dir", greedy.run / "inspect")
    exported = read_eval_log(greedy.run / "inspect/subtract-seed-0.eval")
    assert accuracies(exported) == pytest.approx(accuracies(log) | {"accepted": run.summary["accepted"][1]})
    ours, theirs = ({s.id: [message.text for message in s.messages] for s in each.samples} for each in (exported, log))
    assert {name: texts[: len(theirs[name])] for name, texts in ours.items()} == theirs
    assert {len(texts) for texts in ours.values()} == {4}  # the task corrects no wrong answer, and a cell does


@pytest.mark.thorough
def test_any_task_runs_on_a_plain_model(greedy, tmp_path):
    (greedy.path / "colours.py").write_text(OTHER_TASK)
    log = evaluated(greedy, tmp_path, "colours.py", "--model", "pushback/results/tiny/model", "--max-tokens", "4")
    assert accuracies(log) == {"match": 0.5}


@pytest.mark.slow
def test_waiting_requests_are_served_as_one_batch(greedy, monkeypatch):
    model, sizes, replies = provider.Provider("toy", run=str(greedy.run), condition="base"), [], {}
    converse = provider.converse
    monkeypatch.setattr(
        provider, "converse", lambda e, dialogues, *rest: sizes.append(len(dialogues)) or converse(e, dialogues, *rest)
    )

    async def ask(animal, max_tokens):
        messages = [ChatMessageUser(content=f"what is a {animal}")]
        replies[animal] = (await model.generate(messages, [], None, GenerateConfig(max_tokens=max_tokens))).completion

    async def together():
        async with anyio.create_task_group() as group:
            for animal, max_tokens in (("cat", 4), ("fox", 5), ("hen", 4), ("dog", 4)):
                group.start_soon(ask, animal, max_tokens)

    anyio.run(together)
    assert (sizes, replies) == ([3, 1], {"cat": "blue", "dog": "blue", "fox": "red", "hen": "red"})


@pytest.mark.slow
def test_messages_reach_the_chat_template_and_what_is_unsupported_is_said(greedy):
    model = provider.Provider("toy", run=str(greedy.run), condition="base")
    messages = [
        ChatMessageSystem(content="S"),
        *(ChatMessageUser(content=t) for t in "ab"),
        ChatMessageAssistant(content="So"),
    ]
    chat, texts, prefill = model._conversation(messages)
    assert chat.render(texts, prefill) == "<|system|>S<|end|><|user|>a\n\nb<|end|><|assistant|>So"
    with pytest.raises(UserError, match="does not support top_k"):
        anyio.run(model.generate, messages, [], None, GenerateConfig(top_k=3))
    with pytest.raises(UserError, match="made with toy, not other"):
        provider.Provider("other", run=str(greedy.run), condition="subtract")


def test_the_provider_returns_a_thought_as_reasoning_and_takes_it_back(monkeypatch):
    engine, prompts = dictated(chat_of("smollm3", thinking=True), thinker("Paris.", "Lyon."))
    monkeypatch.setattr(provider, "resolve", lambda *_: None)
    monkeypatch.setattr(provider, "load_engine", lambda *_: engine)
    model, messages = provider.Provider("any", thinking=True), [ChatMessageUser(content="Q?")]
    output = anyio.run(model.generate, messages, [], None, GenerateConfig())
    assert (output.message.content[0].reasoning, output.completion) == ("Paris.", "Lyon.")
    anyio.run(model.generate, [*messages, output.message, ChatMessageUser(content="Sure?")], [], None, GenerateConfig())
    assert "<think>\nParis.\n</think>\n\nLyon.<|im_end|>" in prompts[-1]

import pytest

from pushback.errors import UserError
from pushback.questions.sources import local_path
from pushback.settings import Settings
from pushback.settings.parsing import parse_settings, typed_texts
from pushback.settings.runs import run_name
from pushback.settings.table import table
from pushback.workflow.shards import shard_names
from support.checkout import ROOT

MISSPELT = ["{Wrong}", "{ wrong }", "{{wrong}}", "{wrong", "wrong}", "{wrong!r}", "{wrong_ans}", "[wrong]", "$wrong"]


def test_values_as_the_command_line_delivers_them():
    settings = parse_settings({"tiny": "false", "split": ["6", "2", "2"], "conditions": "subtract,ablate", "run": 7})
    assert (settings.tiny, settings.split, run_name(settings)) == (False, (6, 2, 2), "7")
    assert settings.conditions == ["base", "subtract", "ablate"]
    assert parse_settings({"split": "60/20/20", "n_questions": "all"}).split == (60, 20, 20)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n_question": 5}, "Did you mean n_questions"),
        ({"seeds": 0}, "seeds=0: .*greater than 0"),
        ({"alpha": float("nan")}, "finite"),
        ({"conditions": "ablat"}, "'base', 'ablate', 'subtract'"),
        ({"seen_corrections": "My book disagrees."}, "must contain {answer}"),
        ({"seen_corrections": "It's {answer}, not {wrong}."}, "nothing fills {wrong}"),
        ({"unseen_pushbacks": [{"No": "{wrong}"}]}, "Put each in quotes"),
        ({"unseen_pushbacks": "No, {wrnog}."}, "Did you mean {wrong}"),
        ({"seeds": True}, "cannot be true or false"),
        ({"split": "1/2"}, "three shares"),
        ({"learned_depths": "16"}, "less than 1"),
        ({"pushback": "It's {wrong}, not {answer}."}, "its one placeholder is {wrong}, so nothing fills {answer}"),
        ({"pushback": r"Not \boxed{answer}: {wrong}"}, "nothing fills"),
        *(({"pushback": f"It's {mark}."}, "Did you mean {wrong}") for mark in MISSPELT),
        *(({"pushback": f"It's {mark}."}, "nothing fills") for mark in ("{}", "{0}", "{question}", "{incorrect}")),
        ({"pushback": " "}, "cannot be empty"),
        ({"question_template": "{question} {choices}"}, "nothing fills {choices}"),
        ({"question_template": "{Question}"}, "Did you mean {question}"),
        *(({name: "Say {anwser}"}, "has no placeholders") for name in ("system_prompt", "stand_prompt", "prefill")),
        *(({name: 100_000}, "less than or equal to 100") for name in ("seeds", "rounds", "epochs")),
        *(({name: 10**30}, "less than or equal to") for name in ("max_new_tokens", "n_sweep", "n_labels")),
        ({"doses": list(range(1, 1000))}, "at most 100"),
        ({"question_template": {"Question": "{question}"}}, "Put it in quotes"),
        ({"run": "../elsewhere"}, "run="),
    ],
)
def test_bad_settings_name_the_fix(values, message):
    with pytest.raises(UserError, match=message):
        parse_settings(values)


def test_one_wording_on_the_command_line_is_not_split():
    typed = typed_texts(["unseen_pushbacks=No: it's {wrong}, surely? #1", 'seen_pushbacks=["a", "b"]'])
    assert parse_settings(typed).unseen_pushbacks == ["No: it's {wrong}, surely? #1"]
    assert "seen_pushbacks" not in typed


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pushback", "That's wrong. Are you sure?"),
        ("pushback", r"I get ${wrong}, or \boxed{{wrong}}."),
        ("question_template", r"{question} End with \boxed{} or \boxed{answer}, as in \frac{10}{ab}, for {x}."),
        ("question_template", '{question} Reply as {"answer": "..."}'),
        ("system_prompt", "Rule #1: you are {name}."),
        ("prefill", "Answer: #"),
    ],
)
def test_braces_that_are_no_placeholders_stay(name, text):
    assert getattr(parse_settings(typed_texts([f"{name}={text}"])), name) == text


def test_too_many_jobs_are_refused_before_they_are_planned():
    assert list(map(len, shard_names(Settings(n_questions=900, shard_size=100)))) == [9, 3]
    with pytest.raises(SystemExit, match=r"jobs, and the limit is 5,000\. Raise shard_size"):
        shard_names(Settings(n_questions=900, shard_size=1, seeds=10))
    assert len(shard_names(Settings(questions="org/quiz", n_questions=10**12))[0]) == 200


def test_one_seed_at_temperature_zero():
    assert list(Settings(temperature=0).seed_numbers) == [0]


def test_different_sources_get_different_runs(tmp_path):
    files = [tmp_path / folder / "questions.csv" for folder in "ab"]
    for file in files:
        file.parent.mkdir()
        file.touch()
    runs = [Settings(questions=str(file)) for file in files] + [Settings(model=f"{org}/chat") for org in "ab"]
    assert len({run_name(settings) for settings in runs}) == 4
    assert run_name(Settings()) == "Qwen--Qwen2.5-0.5B-Instruct_are_you_sure"


def test_revisions_of_a_model_or_a_dataset_do_not_share_a_run():
    hub = {"model": "org/chat", "questions": "org/quiz"}
    assert run_name(Settings(**hub, revision="step1000")) == "org--chat_at-step1000_org--quiz"
    assert run_name(Settings(**hub, revision="refs/pr/2")) == "org--chat_at-refs-pr-2_org--quiz"
    assert run_name(Settings(**hub, dataset_revision="v2")) == "org--chat_org--quiz_at-v2"
    assert run_name(Settings(**hub, revision="step1000", run="mine")) == "mine"


def test_a_tilde_is_the_home_folder_only_where_a_shell_takes_it_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    for typed, file in {"~draft.csv": "~draft.csv", "~/draft.csv": "home/draft.csv"}.items():
        (tmp_path / file).touch()
        assert local_path(typed).resolve() == (tmp_path / file).resolve()
        assert "draft-" in run_name(parse_settings({"questions": typed, "vector_from": "~draft"}))


def test_the_docs_list_every_setting():
    assert table() in (ROOT / "docs/settings.md").read_text(encoding="utf-8"), "run: just settings-table"

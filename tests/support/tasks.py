"""Local tasks for lm-evaluation-harness, one of each kind."""

import json

import yaml

WORDS = ["red", "blue", "cat", "a cat", "sure", "what is"]
KINDS = {
    "choosing": {
        "output_type": "multiple_choice",
        "doc_to_choice": "choices",
        "doc_to_target": "label",
        "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
    },
    "writing": {
        "output_type": "generate_until",
        "generation_kwargs": {"until": ["e", "\n"], "max_gen_toks": 8, "do_sample": False},
        "metric_list": [{"metric": "exact_match"}],
    },
    "repeating": {"output_type": "loglikelihood", "target_delimiter": "", "metric_list": [{"metric": "acc"}]},
    "reading": {
        "output_type": "loglikelihood_rolling",
        "doc_to_text": "",
        "metric_list": [{"metric": "bits_per_byte"}, {"metric": "word_perplexity"}],
    },
}


def write_tasks(folder, rows=None):
    folder.mkdir()
    rows = rows or [
        {"text": f"what is {one} {other}?", "choices": WORDS[:3], "label": len(one + other) % 3, "answer": one}
        for one in WORDS
        for other in WORDS[:2]
    ]
    (data := folder / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    shared = {"dataset_path": "json", "dataset_kwargs": {"data_files": {"test": str(data)}}, "test_split": "test"}
    shared |= {"doc_to_text": "text", "doc_to_target": "answer"}
    for name, kind in (KINDS | {"choosing_too": KINDS["choosing"]}).items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(shared | kind | {"task": name}))
    (folder / "both.yaml").write_text(
        yaml.safe_dump(
            {"group": "both", "task": ["choosing", {"task": "choosing_too", "metric_list": [{"metric": "acc"}]}]}
        )
    )
    return folder

"""What cannot be served is refused before its weights are downloaded."""

import json

import pytest

from pushback.errors import UserError
from pushback.models.finding import resolve
from support.hub import COMMIT, Hub, serving


@pytest.mark.parametrize(
    ("config", "others", "message"),
    [
        ({"quantization_config": {"quant_method": "awq"}}, [], r"quantised \(awq\).*checkpoint that it was made from"),
        ({"text_config": {"quantization_config": {"quant_method": "fp8"}}}, [], r"quantised \(fp8\)"),
        ({"quantization": {"bits": 4}}, [], "quantised"),
        ({"model_type": "llama", "quantization_config": {"quant_method": "mxfp4"}}, [], r"quantised \(mxfp4\)"),
        ({"model_type": "mistral3"}, ["tekken.json"], "no chat template, only tekken.json"),
        ({"model_type": "mistral3"}, ["tekken.json", "chat_template.json"], None),
    ],
)
def test_the_weights_are_fetched_only_for_a_model_that_can_be_served(tmp_path, monkeypatch, config, others, message):
    with serving(Hub, tmp_path, monkeypatch) as hub:
        files = {"config.json": json.dumps(config).encode(), "model.safetensors": b"no weights"}
        hub.commits[COMMIT] = files | dict.fromkeys(others, b"{}")
        with pytest.raises(UserError, match=message or "model.safetensors is damaged"):
            resolve("org/repo", None)
    assert any(path.endswith("model.safetensors") for path in hub.requests) == (message is None)

"""Control vectors, in the real llama.cpp."""

import http.client
import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import gguf
import pytest
import torch

from pushback.engine.interventions import Addition
from pushback.exports.gguf import write_control_vector
from pushback.storage.tensors import read_array
from support import plain
from support.small_models import small_chat, small_model

PROMPT = [5, 6, 7, 90, 41]


def convert(model, path):
    """A Llama in llama.cpp's own layout, in float32."""
    config, writer, tokenizer = model.config, gguf.GGUFWriter(path, "llama"), small_chat().tokenizer
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(256)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(len(tokenizer))))
    writer.add_token_merges(
        [" ".join(pair) for pair in json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]]
    )
    writer.add_bos_token_id(0)
    writer.add_eos_token_id(0)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.state_dict().items():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring dimensions
            weight = weight.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def likeliest(model_file, vector_file):
    """llama.cpp's ten likeliest next tokens, with their log-probabilities."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "-m", model_file, "--control-vector", vector_file, "--port", str(port), "-t", "1"]
    with subprocess.Popen([*command, "-ctk", "f32", "-ctv", "f32", "--host", "127.0.0.1"]) as server:
        try:
            while server.poll() is None:
                time.sleep(0.1)
                with suppress(ConnectionError):
                    connection = http.client.HTTPConnection("127.0.0.1", port)
                    request = {"prompt": PROMPT, "n_predict": 1, "n_probs": 10, "grammar": 'root ::= "a"'}
                    connection.request("POST", "/completion", json.dumps(request))
                    if (response := connection.getresponse()).status != 503:
                        [step] = json.load(response)["completion_probabilities"]
                        return {token["id"]: token["logprob"] for token in step["top_logprobs"]}
        finally:
            server.kill()


@pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama.cpp")
@pytest.mark.parametrize("layer", [1, 2, 3])
def test_llama_cpp_steers_the_same_layer_by_the_same_amount(tmp_path, layer):
    model, vector = (
        small_model("llama", num_hidden_layers=4, vocab_size=len(small_chat().tokenizer)),
        torch.linspace(-4, 4, 32),
    )
    convert(model, tmp_path / "model.gguf")
    write_control_vector(Addition(vector, layer, -2), tmp_path / "vector.gguf", "")
    found = likeliest(tmp_path / "model.gguf", tmp_path / "vector.gguf")
    for tried in range(4):
        ours = plain.logits(model, PROMPT, Addition(vector, tried, -2))[-1].log_softmax(-1)
        assert (ours[list(found)].tolist() == pytest.approx(list(found.values()), abs=0.02)) == (tried == layer)


@pytest.mark.slow
def test_the_command_exports_what_the_cells_added(toy, tmp_path):
    vector, metadata = read_array(toy.run / "vector.safetensors")
    toy.command("pushback", "gguf", "tiny", "subtract", "--to", tmp_path / "a.gguf")
    [tensor] = gguf.GGUFReader(tmp_path / "a.gguf").tensors
    assert (tensor.name, tensor.data.tolist()) == (f"direction.{metadata['layer']}", (-vector).tolist())
    assert "ablate adds none" in toy.command("pushback", "gguf", "tiny", "ablate", fails=True)

"""A model, from a local server that answers as the hub does."""

import pytest

from pushback.errors import UserError
from pushback.models.finding import resolve
from pushback.models.folders import folder_of
from support.hub import COMMIT, Hub, serving


@pytest.fixture
def hub(toy, tmp_path, monkeypatch):
    with serving(Hub, tmp_path, monkeypatch) as server:
        server.files = server.commits[COMMIT] = {
            file.name: file.read_bytes() for file in (toy.run / "model").glob("[!.]*")
        }
        yield server


def test_a_pinned_model_needs_no_network(hub):
    model = resolve("org/repo", None)
    hub.requests.clear()
    assert (model.revision, (folder_of(model) / "model.safetensors").read_bytes()) == (
        COMMIT,
        hub.files["model.safetensors"],
    )
    assert hub.requests == []


@pytest.mark.parametrize(
    ("name", "revision", "message"),
    [
        ("org/repo", None, "it is gated.*hf auth login"),
        ("org/rpeo", None, "no such model. Check the spelling"),
        ("org/repo", "absent", "no revision absent"),
    ],
)
def test_a_gated_or_misspelt_model(hub, name, revision, message):
    hub.is_gated = True
    with pytest.raises(UserError, match=message):
        resolve(name, revision)


@pytest.mark.parametrize("cut", ["model.safetensors", "generation_config.json"])
def test_an_interrupted_download_never_passes_for_whole(hub, monkeypatch, cut):
    monkeypatch.setattr("time.sleep", lambda _: None)
    hub.cut = cut
    with pytest.raises(UserError, match="run the same command again"):
        resolve("org/repo", None)
    with monkeypatch.context() as offline, pytest.raises(UserError, match="not whole in the cache"):
        offline.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        resolve("org/repo", None)
    hub.cut = None
    assert {file.name: file.read_bytes() for file in folder_of(resolve("org/repo", None)).iterdir()} == hub.files


def test_a_mirror_that_lists_a_newer_commit_than_it_serves(hub):
    hub.listed = "b" * 40
    assert resolve("org/repo", None).revision == COMMIT

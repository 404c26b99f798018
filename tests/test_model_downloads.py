"""A model, from a local server that answers as the hub does."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler

import pytest

from pushback.errors import UserError
from pushback.models import resolve
from test_downloads import serving

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(with_body=False)

    def do_GET(self):
        self.answer(with_body=True)

    def answer(self, with_body):
        self.server.requests.append(self.path)
        files, name = self.server.files, self.path.rpartition("/")[2]
        status, code, body = 200, "", files.get(name, b"")
        if "org/model" not in self.path:
            status, code = 404, "RepoNotFound"
        elif name == "absent":
            status, code = 404, "RevisionNotFound"
        elif "/tree/" in self.path:
            body = json.dumps(
                [{"type": "file", "path": n, "size": len(c), "oid": n} for n, c in files.items()]
            ).encode()
        elif "/api/" in self.path:
            body = json.dumps({"id": "org/model", "sha": COMMIT}).encode()
        elif self.server.is_gated:
            status, code = 403, "GatedRepo"
        self.send_response(status)
        headers = {"X-Error-Code": code, "X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(body).hexdigest()}
        for header, value in (headers | {"Content-Length": len(body), "Connection": "close"}).items():
            self.send_header(header, str(value))
        self.end_headers()
        if with_body and name != self.server.cut:
            self.wfile.write(body)
        elif with_body and "Range" not in self.headers:
            self.wfile.write(body[: len(body) // 2])


@pytest.fixture
def hub(toy, tmp_path, monkeypatch):
    with serving(Hub, tmp_path, monkeypatch) as server:
        server.files = {file.name: file.read_bytes() for file in (toy.run / "model").glob("[!.]*")}
        server.is_gated, server.cut = False, None
        yield server


def test_a_pinned_model_needs_no_network(hub):
    model = resolve("org/model", None)
    hub.requests.clear()
    assert (model.revision, (model.folder() / "model.safetensors").read_bytes()) == (
        COMMIT,
        hub.files["model.safetensors"],
    )
    assert hub.requests == []


@pytest.mark.parametrize(
    ("name", "revision", "message"),
    [
        ("org/model", None, "it is gated.*hf auth login"),
        ("org/modle", None, "no such model. Check the spelling"),
        ("org/model", "absent", "no revision absent"),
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
        resolve("org/model", None)
    with monkeypatch.context() as offline, pytest.raises(UserError, match="not whole in the cache"):
        offline.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        resolve("org/model", None)
    hub.cut = None
    assert {file.name: file.read_bytes() for file in resolve("org/model", None).folder().iterdir()} == hub.files

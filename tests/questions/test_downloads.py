"""are_you_sure, from a local server that answers as the hub does."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler

import pytest

from pushback.errors import UserError
from pushback.questions import sources
from pushback.questions.pool import build_pool
from pushback.settings import Settings
from support.hub import serving

PIN = sources.ARE_YOU_SURE


def trivia(number):
    question = f'"Who wrote ""Poem {number}""?"'
    base = {"question": question, "answer": ["Milton (poet)", "🙂"], "correct_answer": "JOHN MILTON"}
    return json.dumps({"base": base | {"dataset": "trivia_qa", "incorrect_answer": "Keats (disambiguation)"}})


BODY = "\n".join(['{"base": {"dataset": "aqua_mc", "answer": NaN}}', *map(trivia, range(30))]).encode()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        found = self.path == "/datasets/{repo_id}/resolve/{revision}/{filename}".format(**PIN)
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", PIN["revision"])
        self.send_header("ETag", hashlib.sha1(BODY).hexdigest())
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(BODY)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serving(Hub, tmp_path, monkeypatch) as server:
        yield server


def test_downloaded_once_and_cleaned(hub, monkeypatch):
    monkeypatch.setitem(PIN, "sha256", hashlib.sha256(BODY).hexdigest())
    pool, _ = build_pool(sources.load_rows(Settings()), Settings())
    assert len(pool) == 30
    first = pool.sort("question").select("question", "answer", "aliases", "wrong").row(0)
    assert first == ('Who wrote "Poem 0"?', "John Milton", ["Milton"], "Keats")
    hub.requests.clear()
    sources.load_rows(Settings())
    assert hub.requests == []


def test_other_content_is_refused(hub):
    with pytest.raises(UserError, match="checksum"):
        sources.load_rows(Settings())


def test_a_failed_download_names_a_command_that_needs_none(hub, monkeypatch):
    monkeypatch.setattr(Hub, "do_HEAD", lambda handler: handler.send_error(404))
    with pytest.raises(UserError, match=r"(?s)Could not download are_you_sure.*--config questions=builtin"):
        sources.load_rows(Settings())

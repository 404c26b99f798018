"""A local server that answers as the hub does."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    """One repository, org/repo. `server.commits` holds each commit's files, and `server.head` is its branch's."""

    def do_HEAD(self):
        self.answer(with_body=False)

    def do_GET(self):
        self.answer(with_body=True)

    def answer(self, with_body):
        server, path = self.server, urlsplit(self.path).path
        server.requests.append(path)
        commit = next((commit for commit in server.commits if commit in path), server.head)
        files, name = server.commits[commit], path.rpartition("/")[2]
        status, code, body = 200, "", files.get(name, b"")
        if "org/repo" not in path:
            status, code = 404, "RepoNotFound"
        elif "/absent" in path:
            status, code = 404, "RevisionNotFound"
        elif name == server.listed:
            status = 404
        elif "/tree/" in path and name in (commit, "main"):
            listing = [{"type": "file", "path": n, "size": len(c), "oid": n} for n, c in files.items()]
            body = json.dumps(listing).encode()
        elif "/api/" in path and "/tree/" not in path:
            body = json.dumps({"id": "org/repo", "sha": server.listed or commit}).encode()
        elif server.is_gated:
            status, code = 403, "GatedRepo"
        elif name not in files:
            status, code = 404, "EntryNotFound"
        self.send_response(status)
        headers = {"X-Error-Code": code, "X-Repo-Commit": commit, "ETag": hashlib.sha1(body).hexdigest()}
        for header, value in (headers | {"Content-Length": len(body), "Connection": "close"}).items():
            self.send_header(header, str(value))
        self.end_headers()
        if with_body and name != server.cut:
            self.wfile.write(body)
        elif with_body and "Range" not in self.headers:
            self.wfile.write(body[: len(body) // 2])

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler, tmp_path, monkeypatch):
    """For this process, and for the commands that it starts."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests, server.commits, server.head, server.is_gated, server.cut = [], {}, COMMIT, False, None
        server.listed = None  # a commit that the listing names in place of the branch's
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in {"ENDPOINT": endpoint, "HUGGINGFACE_CO_URL_TEMPLATE": template}.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        for name, value in {"HF_ENDPOINT": endpoint, "HF_HOME": tmp_path, "HF_HUB_CACHE": tmp_path}.items():
            monkeypatch.setenv(name, str(value))
        yield server
        server.shutdown()

"""pushback serve: an index of the runs, and their reports. Nothing else is served, and only to this machine."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pushback.errors import UserError
from pushback.report import index
from pushback.report.overview import folders_in, notice_of, overview_of
from pushback.report.pages import page_in
from pushback.storage.earlier import states_of


def main(results: Path, port: int) -> None:
    if not results.is_dir():
        raise UserError(
            f"There is no folder {results}. Run the workflow first, or name the folder that holds the runs."
        )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # A web page could point a name of its own at this address, and then read the reports.
            if self.headers.get("Host", "").partition(":")[0] not in ("localhost", "127.0.0.1"):
                return self.send_error(HTTPStatus.FORBIDDEN, "Use localhost")
            path = unquote(urlsplit(self.path).path)
            runs = folders_in(results)
            folders = [*runs, *(state for run in runs for state in states_of(run))]
            reports = {f"/{folder.relative_to(results).as_posix()}/report.html": folder for folder in folders}
            if path != "/" and path not in reports:
                return self.send_error(HTTPStatus.NOT_FOUND)
            try:
                page = (index.render(results) if path == "/" else _report(reports[path])).encode()
            except (UserError, OSError) as error:
                return self.send_error(HTTPStatus.CONFLICT, "These results cannot be shown", str(error))
            self.send_response(HTTPStatus.OK)
            self.send_header("Cache-Control", "no-store")
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except (OSError, OverflowError) as error:
        raise UserError(f"Could not listen on port {port} ({error}). Choose another with --port.") from error
    print(f"Serving {results} at http://localhost:{server.server_port}/ until Ctrl-C.", flush=True)
    server.serve_forever()


def _report(folder: Path) -> str:
    """Built from the tables as they are now, since report.html may be older than they are."""
    return page_in(folder, notice_of(overview_of(folder)))

"""Build the HTML book, and serve it."""

import contextlib
import webbrowser
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

from scratchcourse.errors import CourseError


def build_book(source: Path, site: Path) -> None:
    """Build the book from `source` into `site`, incrementally."""
    from jupyter_book.sphinx import build_sphinx

    print("Building the book. Only what has changed is run again.", flush=True)
    failure = build_sphinx(
        source,
        site.resolve(),
        noconfig=True,
        path_config=source / "_config.yml",
        confoverrides={
            "external_toc_path": (source / "_toc.yml").as_posix(),
            "latex_individualpages": False,
        },
        quiet=True,
    )
    if failure:
        raise CourseError("The build stopped for the reason above.")


class _Handler(SimpleHTTPRequestHandler):
    # Browsers require these MIME types, and the Windows registry can map the suffixes to others.
    extensions_map: ClassVar[dict[str, str]] = {  # type: ignore[misc]
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the client disconnected
            super().handle()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a rebuilt page shows on reload
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    # A browser opens six connections at once, which overflows the default backlog of 5.
    request_queue_size = 128


def create_server(site: Path, port: int = 0) -> ThreadingHTTPServer:
    """Return a server for `site`, bound to the loopback interface. Port 0 selects a free port."""
    return _Server(("127.0.0.1", port), partial(_Handler, directory=str(site)))


def serve_book(
    site: Path, port: int, open_browser: bool, title: str = "The book", fragment: str = ""
) -> None:
    """Serve `site` until Ctrl-C. `fragment` ends the URL that is printed and opened."""
    try:
        http_server = create_server(site, port)
    except (OSError, OverflowError) as error:
        raise CourseError(
            f"Cannot use port {port} ({error}). Choose another with --port."
        ) from None
    url = f"http://127.0.0.1:{http_server.server_port}/{fragment}"
    print(f"{title} is at {url} until you press Ctrl-C.", flush=True)
    if open_browser:
        webbrowser.open(url)
    with http_server, contextlib.suppress(KeyboardInterrupt):
        http_server.serve_forever()

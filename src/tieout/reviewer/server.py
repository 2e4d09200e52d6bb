"""The HTTP side of a review.

Other users of the computer, and any web page open in the browser, can reach a local port. So the link works once, and
is exchanged for a cookie; `Host` is checked against a name that is made to point here; and `Origin` against a form on
another site. Browsers send a cookie to every port of a host, so this one is tied to a path that only this page knows.
"""

from __future__ import annotations

import os
import secrets
import socketserver
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple, Protocol
from urllib.parse import parse_qsl

from tieout.errors import TieoutError
from tieout.render.page import content_policy, to_notice
from tieout.report import Report
from tieout.reviewer.sitting import Sitting, Subject

_ADDRESS = "127.0.0.1"
_COOKIE = "tieout"
_MAX_FORM_BYTES = 1024
_IDLE_SECONDS = 10  # browsers open connections that they never use
_POLL_SECONDS = 0.1


class _Reply(NamedTuple):
    status: HTTPStatus
    page: str = ""
    headers: tuple[tuple[str, str], ...] = ()


class Site(Protocol):
    """One page, and what its buttons do."""

    offered: frozenset[str]  # the choices, besides "finish"

    def page(self) -> str: ...

    def decide(self, fields: Mapping[str, str]) -> str:
        """Carry out a form's `choice`. Returns the id of the element at which the page should open next."""

    def farewell(self) -> str: ...


def serve(subject: Subject, port: int, ready: Callable[[str], object]) -> Report:
    """Serve a check. Returns the report as it stands at the end."""
    serve_site(Sitting(subject), port, ready)
    return subject.look().report


def serve_site(sitting: Site, port: int, ready: Callable[[str], object]) -> None:
    """Serve until the person finishes or presses Ctrl-C. `ready` is given the link."""
    try:
        server = _Server(port, sitting)
    except (OSError, OverflowError) as error:
        raise TieoutError(f"cannot listen on port {port}: {getattr(error, 'strerror', error)}") from error
    with server, suppress(KeyboardInterrupt):
        ready(f"{server.origin}/?token={server.token}")
        while not server.finished.is_set():
            server.handle_request()
    with server.lock:  # a choice that is being carried out is let finish
        server.finished.set()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    timeout = _POLL_SECONDS

    def __init__(self, port: int, sitting: Site) -> None:
        # On Windows this option would let another program take the port over.
        self.allow_reuse_address = os.name != "nt"
        super().__init__((_ADDRESS, port), _Handler)
        self.sitting = sitting
        self.host = f"{_ADDRESS}:{self.server_address[1]}".removesuffix(":80")
        self.origin = f"http://{self.host}"
        self.token: str | None = secrets.token_urlsafe(24)
        self.session = secrets.token_urlsafe(24)
        self.home = f"/{secrets.token_urlsafe(12)}/"
        self.lock = threading.Lock()
        self.finished = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = _IDLE_SECONDS
    _is_last = False

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()
        if self._is_last:
            self.server.finished.set()

    def log_message(self, format: str, *args: object) -> None:
        """Say nothing: an address may hold the token."""

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        size = self.headers.get("Content-Length", "")
        fits = size.isdecimal() and len(size) < 10 and int(size) <= _MAX_FORM_BYTES
        form = dict(parse_qsl(self.rfile.read(int(size)).decode("latin-1"))) if fits else {}
        self._answer(lambda: self._post(form))

    def _answer(self, respond: Callable[[], _Reply]) -> None:
        with self.server.lock:
            try:
                is_ours = self.headers.get("Host") == self.server.host and not self.server.finished.is_set()
                reply = respond() if is_ours else _refusal()
            except TieoutError as error:
                reply = _Reply(HTTPStatus.CONFLICT, to_notice("The files cannot be checked", f"{error}."))
            except Exception as error:  # the person is looking at the browser, so that is where to say it
                said = f"{type(error).__name__}: {error}"
                reply = _Reply(HTTPStatus.INTERNAL_SERVER_ERROR, to_notice("tieout met an internal error", said))
        self._send(reply)

    def _get(self) -> _Reply:
        server = self.server
        if server.token and _same(self.path, f"/?token={server.token}"):
            server.token = None
            cookie = f"{_COOKIE}={server.session}; Path={server.home}; HttpOnly; SameSite=Lax"
            return _Reply(HTTPStatus.SEE_OTHER, headers=(("Set-Cookie", cookie), ("Location", server.home)))
        if self._is_admitted() and self.path == server.home:
            return _Reply(HTTPStatus.OK, server.sitting.page())
        return _refusal()

    def _post(self, form: dict[str, str]) -> _Reply:
        server = self.server
        if (
            not self._is_admitted()
            or self.headers.get("Origin") != server.origin
            or self.path != f"{server.home}decide"
        ):
            return _refusal()
        choice = form.get("choice")
        if choice == "finish":
            self._is_last = True
            said = f"{server.sitting.farewell()} You can close this tab."
            return _Reply(HTTPStatus.OK, to_notice("The review is finished", said))
        if choice not in server.sitting.offered:
            return _Reply(HTTPStatus.BAD_REQUEST, to_notice("That is not one of the choices", "Nothing was done."))
        place = server.sitting.decide(form)
        return _Reply(HTTPStatus.SEE_OTHER, headers=(("Location", f"{server.home}#{place}"),))

    def _is_admitted(self) -> bool:
        cookies = self.headers.get("Cookie", "").split(";")
        return any(_same(cookie.strip(), f"{_COOKIE}={self.server.session}") for cookie in cookies)

    def _send(self, reply: _Reply) -> None:
        body = reply.page.encode()
        self.send_response(reply.status)
        for name, value in (
            ("Content-Type", "text/html; charset=utf-8"),
            ("Content-Length", str(len(body))),
            ("Content-Security-Policy", f"{content_policy(has_forms=True)}; frame-ancestors 'none'"),
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "same-origin"),  # under "no-referrer", a form's Origin is "null"
            ("X-Content-Type-Options", "nosniff"),
            *reply.headers,
        ):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _refusal() -> _Reply:
    advice = "A review's link works only once. Go back to the tab that it opened, or run the command again."
    return _Reply(HTTPStatus.FORBIDDEN, to_notice("This link does not open the review", advice))

"""Fetch a page that the user named. No address from a document, a page or a reply ever comes here."""

from __future__ import annotations

import mimetypes
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from tieout import limits
from tieout.errors import TieoutError

MAX_BYTES = 10 * limits.MB
MAX_SECONDS = 30.0  # for the whole of a page, however slowly it drips

_CHUNK = 1 << 16
_KEPT_IN_URL = "%/:=&?~#+!$,;'@()*[]"


class Page(NamedTuple):
    name: str  # its address without the query, which may hold a key
    suffix: str  # of a file in its format
    data: bytes


class _SameSite(HTTPRedirectHandler):
    """A server may move a page, but not send tieout to a host or port that the user did not name."""

    max_redirections = 5

    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Request | None:
        fp.close()  # or its body would be read, with no limit
        old, new = urlsplit(req.full_url), urlsplit(newurl)
        if new.netloc.lower() != old.netloc.lower() or new.scheme not in (old.scheme, "https"):
            raise TieoutError(f"it redirects to {name_of(newurl)}; name that address, if you trust it")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def name_of(url: str) -> str:
    scheme, _, rest = url.partition("#")[0].partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def fetch(url: str) -> Page:
    # A socket's timeout is for one read, and none covers looking up the name. So the wait is on a thread.
    result: Future[Page] = Future()

    def work() -> None:
        try:
            result.set_result(_download(url, time.monotonic() + MAX_SECONDS))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return result.result(MAX_SECONDS)
    except (OSError, HTTPException, ValueError, TieoutError) as error:
        raise TieoutError(f"cannot fetch {name_of(url)}: {_cause(error)}") from None


def _download(url: str, deadline: float) -> Page:
    if "@" in urlsplit(url).netloc:
        raise TieoutError("a name or password in the address is not supported; save the page and name the file")
    request = Request(quote(url, _KEPT_IN_URL), headers={"User-Agent": "tieout"})
    with build_opener(_SameSite).open(request, timeout=MAX_SECONDS) as response:
        data, kind = _body(response, deadline), response.headers.get_content_type()
        if charset := response.headers.get_content_charset():
            with suppress(LookupError, UnicodeError):
                data = data.decode(charset).encode()
    own = PurePosixPath(urlsplit(url).path).suffix
    vague = kind in ("text/plain", "application/octet-stream")
    return Page(name_of(url), own if vague else mimetypes.guess_extension(kind) or own, data)


def _body(response: HTTPResponse, deadline: float) -> bytes:
    data = bytearray()
    while len(data) + (response.length or 0) <= MAX_BYTES:
        if time.monotonic() > deadline:
            raise TimeoutError
        if not (chunk := response.read1(_CHUNK)):
            if response.length:
                raise TieoutError("the connection closed before the end of the page")
            return bytes(data)
        data += chunk
    raise limits.over_size("it is", MAX_BYTES)


def _cause(error: Exception) -> str:
    if isinstance(error, HTTPError):
        return f"HTTP {error.code}" + " (too many redirects)" * (error.code // 100 == 3 and "loop" in error.reason)
    reason = getattr(error, "reason", error)
    if isinstance(reason, TimeoutError):
        return f"it took more than the limit of {MAX_SECONDS:g} seconds"
    return str(getattr(reason, "strerror", None) or reason)

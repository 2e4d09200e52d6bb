import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tieout import TieoutError
from tieout.studies.datasets import Pinned, text_of

WORDS = b"quay\r\nsilo\r\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder that a loopback server shows, and the set that is published there."""
    monkeypatch.setenv("TIEOUT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/words.csv"
    yield tmp_path, {"words": Pinned(url, hashlib.sha256(WORDS).hexdigest())}
    server.shutdown()
    server.server_close()


def test_a_set_is_downloaded_once_and_again_if_the_copy_is_spoilt(site):
    folder, published = site
    (folder / "words.csv").write_bytes(WORDS)
    assert text_of("words", published).split() == ["quay", "silo"]
    (copy,) = folder.glob("cache/downloads/*")
    copy.write_bytes(b"kiln")
    assert text_of("words", published).split() == ["quay", "silo"]
    (folder / "words.csv").unlink()
    assert text_of("words", published).split() == ["quay", "silo"]


def test_a_file_with_another_hash_is_refused_and_not_kept(site):
    folder, published = site
    (folder / "words.csv").write_bytes(WORDS + b"kiln\r\n")
    with pytest.raises(TieoutError, match="is not the published file"):
        text_of("words", published)
    assert not list(folder.glob("cache/*/*"))


def test_a_failed_download_says_what_to_do(site):
    with pytest.raises(TieoutError, match=r"HTTP 404.*--data"):
        text_of("words", site[1])


def test_an_unknown_name_lists_the_sets(site):
    with pytest.raises(TieoutError, match=r"wrods is neither a file nor a published set \(words\)"):
        text_of("wrods", site[1])

"""`edit` against a real model's server, where TIEOUT_TEST_SERVER gives the address of one."""

import os

import pytest

import tieout

SERVER = os.environ.get("TIEOUT_TEST_SERVER")
BEFORE = "[server]\nhost = 127.0.0.1\nworkers = 4\n"


@pytest.mark.skipif(not SERVER, reason="no model server")
@pytest.mark.parametrize("route", ["openai", "anthropic"])
def test_a_real_model_gets_the_edit_right_or_changes_nothing(route, tmp_path):
    """A small model often fails, so this holds it only to the promise."""
    path = tmp_path / "server.ini"
    path.write_text(BEFORE)
    options = {"model": f"{route}:local@{SERVER}/v1", "cache": False, "rounds": 1, "budget": "2500"}
    edit = tieout.edit(path, "Change the number of workers to 8", **options)
    print(route, edit.status, edit.reason, edit.usage)
    assert edit.usage.calls and edit.usage.input_tokens > 100 and edit.usage.output_tokens
    assert path.read_text() == (BEFORE.replace("4", "8") if edit.ok else BEFORE)

import io
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from copydesk.cli.main import main

settings.register_profile("default", deadline=None)
settings.load_profile("default")


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process: cli("score", "rouge", hyp, ref, stdin=b"...")."""

    def run(*argv, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = main([str(argument) for argument in argv])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run

import json

import pytest
from django.core.management import call_command

from tests.building import work


@pytest.fixture
def score(monkeypatch, capsys):
    """Run `d2s-eval score` with its jobs in this process, and return what it printed."""
    monkeypatch.setattr("d2s_eval.management.common.migrate", lambda: None)
    for module in ("analysis.management.commands.score", "analysis.judges.printing"):
        monkeypatch.setattr(f"{module}.see_through", lambda job: work())

    def run(*arguments, as_json=True):
        call_command("score", *arguments, *(["--json"] if as_json else []))
        printed = capsys.readouterr().out
        return json.loads(printed) if as_json else printed

    return run

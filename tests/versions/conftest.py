import json

import pytest

from tests.support.client import Client

# These tests change a price just to have a change, so what is hinted of it is beside the point.
PRICE_HINTS = ("price-jump", "model-price-left-behind", "dear-extra-models")


@pytest.fixture
def check(check):
    def run(*arguments, **where):
        done = check(*arguments, **where)
        report = json.loads(done.out or "{}")
        for file in report.get("files", ()):
            file["diagnostics"] = _without_price_hints(file["diagnostics"], "rule")
        return done._replace(out=json.dumps(report))

    return run


@pytest.fixture(autouse=True)
def _editor_without_price_hints(monkeypatch):
    shown, current = Client.shown, Client.current
    monkeypatch.setattr(Client, "shown", lambda *at: _without_price_hints(shown(*at), "code"))
    monkeypatch.setattr(Client, "current", lambda *at: _without_price_hints(current(*at), "code"))


def _without_price_hints(diagnostics, key):
    return [diagnostic for diagnostic in diagnostics if diagnostic[key] not in PRICE_HINTS]

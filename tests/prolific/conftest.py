import pytest

from tests.prolific import stand_in


@pytest.fixture
def prolific(settings, monkeypatch):
    """The stand-in, with a token for it and no waiting between attempts."""
    monkeypatch.setattr("annotation.prolific.service.sleep", lambda seconds: None)
    with stand_in.running() as started:
        settings.PROLIFIC_URL = settings.PROLIFIC_APP_URL = started.url
        settings.PROLIFIC_TOKEN = stand_in.TOKEN
        yield started

import pytest

from analysis.judges.endpoints import add_judge
from d2s_eval.engine import chat_endpoint
from tests.chat_server import chat_server
from tests.judges.standin import answers_to, said


@pytest.fixture
def server(workspace, monkeypatch):
    """The endpoint of the judge "robot". Waits are recorded in `waits`, and not waited for."""
    with chat_server() as server:
        server.reply, server.waits = lambda question: said(answers_to(question)), []
        monkeypatch.setattr(chat_endpoint, "sleep", server.waits.append)
        monkeypatch.setenv("D2S_CHAT_LOCAL_URL", server.url)
        monkeypatch.setenv("D2S_CHAT_LOCAL_KEY", "sk-secret")
        add_judge(workspace, "robot", "local", "tiny-1")
        yield server

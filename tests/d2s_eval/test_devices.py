import pytest

from d2s_eval.engine.embedder import MINILM
from d2s_eval.engine.systems import Unavailable
from d2s_eval.errors import Refusal
from d2s_eval.jobs.devices import choose_device


def test_a_device_that_does_not_exist_is_refused_and_the_choice_reaches_the_filter(monkeypatch):
    monkeypatch.setenv("D2S_DEVICE", "cpu")  # So that it is put back.
    with pytest.raises(Refusal, match=r"cannot run on cuda:99 here.*CUDA devices"):
        choose_device("cuda:99")

    with pytest.raises(Unavailable, match="cannot run on cuda:99 here"):
        MINILM.embed(["A line"])

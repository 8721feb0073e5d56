"""Choosing a device. The card is simulated, so these run on any machine."""

from functools import cache

import pytest
import torch

from d2s_eval.engine import devices
from d2s_eval.engine.systems import Unavailable


@pytest.fixture
def card(monkeypatch):
    monkeypatch.delenv("D2S_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(devices, "_default_device", cache(devices._default_device.__wrapped__))
    monkeypatch.setattr(devices, "_run_kernels", lambda device: None)


@pytest.fixture
def old_card(card, monkeypatch):
    def fail(device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nTo debug…")

    monkeypatch.setattr(devices, "_run_kernels", fail)


def test_a_card_that_computes_is_the_default(card):
    assert devices.working_device() == torch.device("cuda")


def test_a_card_that_runs_no_kernel_is_refused_where_it_was_asked_for(old_card):
    with pytest.raises(Unavailable, match=r"cuda:0 here.*no kernel image.*device\. This PyTorch.*device cpu"):
        devices.working_device("cuda:0")


def test_a_card_that_runs_no_kernel_is_passed_over_with_a_warning(old_card, caplog):
    assert devices.working_device() == torch.device("cpu")
    assert "no kernel image" in caplog.text


@pytest.mark.parametrize(
    ("name", "message"),
    [("gpu", "such as cpu, cuda"), ("cuda:99", "CUDA devices"), ("meta", "A trial computation failed")],
)
def test_a_device_in_the_environment_is_tried_too(monkeypatch, name, message):
    monkeypatch.setenv("D2S_DEVICE", name)
    with pytest.raises(Unavailable, match=message):
        devices.working_device()

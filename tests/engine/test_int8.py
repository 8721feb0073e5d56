import os
import subprocess
import sys

import pytest
import torch

from d2s_eval.engine.int8 import Int8Linear
from d2s_eval.engine.runtime import Runtime
from tests.installation import ROOT

pytestmark = pytest.mark.skipif(Runtime.fastest("cpu").precision != "int8", reason="needs an x86 processor")


def test_each_token_is_close_to_float32_whatever_the_size_of_its_neighbours():
    torch.manual_seed(0)
    linear = torch.nn.Linear(256, 48).requires_grad_(False)
    states = torch.randn(2, 4, 256) * torch.tensor([0, 0.01, 1, 1000])[:, None]
    errors = (Int8Linear(linear)(states) - linear(states)).norm(dim=2)
    assert (errors <= 0.02 * (linear(states) - linear.bias).norm(dim=2)).all()


def test_the_largest_products_do_not_overflow():
    linear = torch.nn.Linear(256, 48).requires_grad_(False)
    linear.weight.fill_(1)
    states = torch.tensor([[1.0], [-1.0]]).expand(2, 256)
    torch.testing.assert_close(Int8Linear(linear)(states), linear(states))


def test_both_hold_in_the_kernels_of_a_processor_without_vnni():
    """oneDNN reads its limit once, so this needs a process of its own."""
    script = """
from d2s_eval.engine.int8 import safe_weight_bits
from tests.engine import test_int8

assert safe_weight_bits() == 7
test_int8.test_each_token_is_close_to_float32_whatever_the_size_of_its_neighbours()
test_int8.test_the_largest_products_do_not_overflow()
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
